"""Cases that a failed command opens, and a later run closes."""

from __future__ import annotations

from rainman_core.language.reactions import is_short_answer
from rainman_core.shell import shapes
from rainman_core.shell.errors import ErrorLine, failing_target
from rainman_core.shell.runs import Run
from rainman_core.system.patterns import pattern
from rainman_ingest.events import Prompt, ShellRun
from rainman_ingest.extractors.cards import card as status
from rainman_ingest.extractors.cards import changes, rerun, slips
from rainman_ingest.extractors.cards.case import Case
from rainman_ingest.extractors.cards.ledger import Ledger
from rainman_ingest.paths import resolve
from rainman_ingest.timeline.verdicts import verdict_of

_ASKS_FOR_FIX = pattern(r"(?i)\b(?:fix|fail|error|brok|still|again|try|continue|pass|green)")
_LONGEST_LINE = 1_000
_FEW_FILES = 3
_PATIENCE = 8  # tool calls within which another command counts as a replacement


def failed(
    ledger: Ledger, event: ShellRun, run: Run, errors: list[ErrorLine], on_purpose: bool
) -> None:
    if run.role in ("look", "scratch", "change") and run.task != "format":
        return
    if errors and slips.is_misstep(errors[0].message, run.program):
        return
    errors = [error for error in errors if error.rank > shapes.VERDICT]
    followed = [_failed_again(ledger, case, run, errors) for case in list(ledger.open)]
    if any(followed) or not errors:
        return
    case = ledger.start(event, errors)
    case.line = changes.quote(ledger.session, run.text, _LONGEST_LINE)
    case.shell, case.folder = event.shell, resolve(event.cwd, run.folder)
    case.target = changes.quote(ledger.session, failing_target(event.output), _LONGEST_LINE)
    case.located = bool(errors[0].file or errors[0].test)
    beside = (changes.of_run(ledger.session, event, other) for other in verdict_of(event).runs)
    case.alongside = [change.text for change in beside if change and change.text][:_FEW_FILES]
    case.excused = on_purpose or slips.is_on_purpose(event.command) or _stashed(ledger)
    card = case.card
    if not case.inherited or not card.run:
        card.command, card.run = changes.quote_run(ledger.session, run), run.name
    if case.excused and case.inherited:
        ledger.drop(case)
    # That `npm test` fails again only confirms "run `pnpm test` instead".
    elif card.status == status.VERIFIED and card.instead in ("", case.line):
        card.status = status.RETURNED
        ledger.write(case)


def passed(ledger: Ledger, event: ShellRun, run: Run) -> None:
    """Close the cases that this run settles."""
    settled = [
        (case, before)
        for case in ledger.open
        if (before := case.run) and _settles(run, case, before)
    ]
    for case, before in settled:
        _settle(ledger, case, event, run, before)
    ledger.untested_work &= run.task != "test"
    if not settled and run.role == "check" and not run.bypass:
        _close_earlier(ledger, event, run)


def prompted(ledger: Ledger, prompt: Prompt) -> None:
    """A failure outlives its exchange only if the next request is about it."""
    text = prompt.own_words[:1_000]
    ledger.asked_for_fix = _ASKS_FOR_FIX.search(text) is not None or is_short_answer(text)
    for case in ledger.open:
        if case.line and not (ledger.asked_for_fix and case.idle <= _PATIENCE):
            ledger.drop(case)


def pause(ledger: Ledger, ended: bool) -> None:
    """The agent stopped: keep what is known of the problems that it leaves."""
    for case in ledger.open:
        card = case.card
        if not case.line or case.excused:
            continue
        files = {step.file for step in case.steps} - {""}
        if case.gone or (files and not case.bypassed):
            if not (case.inherited and card.fix):
                case.take_fix()
                card.status = status.UNVERIFIED
        elif not (card.tried or card.bypass or (ended and _stands_alone(case))):
            continue
        if case.saved or slips.teaches(case):
            ledger.write(case)


def _stands_alone(case: Case) -> bool:
    """A check that failed before the agent touched anything is the project's own trouble."""
    run = case.run
    return bool(run and run.role == "check" and not case.edited_before and not case.changes)


def _failed_again(ledger: Ledger, case: Case, run: Run, errors: list[ErrorLine]) -> bool:
    """Follow a case through another failure. Returns whether that failure is this case's."""
    card, before = case.card, case.run
    now = [error.fingerprint for error in errors]
    same_run = before is not None and (rerun.repeats(run, before) or rerun.repeats(before, run))
    if card.fingerprints[:1] and card.fingerprints[0] in now:
        if before is None:  # the agent reproduced what the user pasted
            case.line = changes.quote(ledger.session, run.text, _LONGEST_LINE)
            card.command, card.run = changes.quote_run(ledger.session, run), run.name
        elif not case.steps and rerun.is_new_attempt(run, before):
            card.note_dead_end(f"`{changes.quote_run(ledger.session, run)}`")
        remaining = [known for known in card.fingerprints if known in now]
        if same_run and remaining != card.fingerprints and not case.inherited:
            card.fingerprints, case.changes = remaining, []  # progress, not a dead end
        case.failed_again()
        case.idle = 0
        return True
    if before is None or not same_run or case.gone:
        return False
    if not case.changes and not rerun.differs_in_form(run, before):
        # The same failure, seen through another filter.
        if (
            errors
            and not case.inherited
            and (card.error.endswith("...") or not errors[0].cut_short)
        ):
            ledger.set_errors(card, errors)
        return not case.inherited
    if errors and rerun.repeats(run, before):
        # Where the command's form changed too, a program run in between is only half the story.
        sure = [s for s in case.steps if s.kind != changes.COMMAND or run.launch == before.launch]
        # A linter lists every fault at once, so one missing from a piped list may just be cut off.
        is_excerpt = run.masked and run.task in ("lint", "format")
        case.gone = bool(sure) and not is_excerpt
        if not case.gone:
            ledger.drop(case)
    return False


def _settles(run: Run, case: Case, before: Run) -> bool:
    if rerun.repeats(run, before) or (run.bypass and run.name == before.name):
        return True
    if case.steps and rerun.narrows(run, before, case.target, case.card.test):
        return True
    same_script = bool(run.subcommand) and run.subcommand == before.subcommand
    if case.located and not same_script:
        return False  # another checker may simply not look there
    untouched = not any(change.kind == changes.EDIT for change in case.changes)
    return untouched and case.idle <= _PATIENCE and rerun.replaces(run, before)


def _settle(ledger: Ledger, case: Case, event: ShellRun, run: Run, before: Run) -> None:
    card, text = case.card, changes.quote_run(ledger.session, run)
    if (run.bypass and not before.bypass) or case.bypassed:
        skips = [change for change in case.changes if change.kind == changes.BYPASS]
        card.bypass = changes.describe(skips) or f"`{text}`"
        return
    steps = case.steps
    new_form = rerun.differs_in_form(run, before) and not rerun.corrects_typo(run, before)
    if new_form and all(step.kind == changes.COMMAND for step in steps):
        case.changes = []
        case.take_fix(instead=text)
    elif steps:
        needs_both = run.launch != before.launch and not any(step.file for step in steps)
        case.take_fix(instead=text if new_form and needs_both else "")
    elif _is_flaky(case, event, run, before):
        card.status = status.FLAKY if not card.fix else card.status
        ledger.close(case)
        return
    elif not (case.saved and card.fix):
        _give_up(ledger, case, text)
        return
    card.status, card.proof = status.VERIFIED, "it then passed"
    if case.inherited or slips.teaches(case):
        ledger.close(case)
    else:
        _give_up(ledger, case, text)


def _give_up(ledger: Ledger, case: Case, passing: str) -> None:
    """It passes, and there is nothing to learn. An open card must not go on saying otherwise."""
    ledger.drop(case)
    if case.saved:
        case.card.proof = f"`{passing}` passed"
        case.withdrawn = not case.card.tried
        ledger.write(case)


def _is_flaky(case: Case, event: ShellRun, run: Run, before: Run) -> bool:
    return (
        run.task == "test"
        and not (case.changes or case.attempts or case.excused)
        and not rerun.differs_in_form(run, before)
        and case.folder in ("", resolve(event.cwd, run.folder))
    )


def _close_earlier(ledger: Ledger, event: ShellRun, run: Run) -> None:
    """A check passes that an earlier session left failing, or left with a fix that it never ran."""
    followed = {case.id for case in ledger.open}
    for card_id, card in ledger.cards(f"run:{run.name}", event):
        case = Case(card_id, card, line=card.command, changes=list(ledger.recent), saved=True)
        before = case.run
        waiting = card.status in (status.OPEN, status.UNVERIFIED) and not card.proof
        if card_id in followed or not waiting or card.bypass or case.bypassed:
            continue
        if before is None or not rerun.repeats(run, before):
            continue
        aimed = ledger.asked_for_fix or any(step.file in card.text() for step in case.steps)
        if not card.fix and aimed and len(changes.subjects(case.steps)) <= _FEW_FILES:
            case.take_fix()
        if card.fix:
            card.status, card.proof = status.VERIFIED, "it then passed"
            ledger.close(case)
        else:
            _give_up(ledger, case, changes.quote_run(ledger.session, run))


def _stashed(ledger: Ledger) -> bool:
    """The agent put its work aside, to see how things stand without it."""
    last = ledger.recent[-1].text if ledger.recent else ""
    return "git stash" in last and "pop" not in last
