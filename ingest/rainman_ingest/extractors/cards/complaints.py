"""Cases that the user opens, and what the user says of a fix."""

from __future__ import annotations

from rainman_core.language import reactions
from rainman_core.language.words import topic_words
from rainman_core.shell.errors import pasted_errors
from rainman_core.shell.runs import Run
from rainman_ingest.events import Prompt
from rainman_ingest.extractors.cards import card as status
from rainman_ingest.extractors.cards import changes, slips
from rainman_ingest.extractors.cards.case import Case
from rainman_ingest.extractors.cards.ledger import Ledger
from rainman_ingest.extractors.cards.remarks import explanation

_COMPLAINT_LENGTH = 200
_FRESH = 12  # tool calls after a fix within which a bare "no" is about that fix


def prompted(ledger: Ledger, prompt: Prompt) -> None:
    errors = pasted_errors(prompt.text)
    pasted = {error.fingerprint for error in errors}
    reopened = _react(ledger, prompt, pasted)
    complaint = reactions.complaint(prompt.text)
    carries_on = reactions.is_short_answer(prompt.text) or reactions.is_pushback(prompt.text)
    for case in ledger.open:
        if pasted & set(case.card.fingerprints) or (not case.line and carries_on):
            reopened = True
            if not case.card.error:
                ledger.set_errors(case.card, errors)
        elif not case.line and not (prompt.mid_turn or case.card.status == status.DISPUTED):
            ledger.drop(case)  # the talk moved on, and later edits are not its fix
    if reopened or prompt.private or not (complaint or errors):
        return
    case = ledger.start(prompt, errors)
    if not case.inherited:
        case.card.complaint = changes.quote(ledger.session, complaint, _COMPLAINT_LENGTH)
    elif case.card.status == status.VERIFIED and not case.card.instead:
        case.card.status = status.RETURNED
        ledger.write(case)


def checked(ledger: Ledger, run: Run, passed: bool) -> None:
    """Tests that pass after the last edit count for a complaint's fix."""
    for case in ledger.open:
        if not case.line and run.task == "test" and not run.bypass:
            text = changes.quote_run(ledger.session, run)
            case.checked_by = f"`{text}` then passed" if passed else ""


def turn_ended(ledger: Ledger, reply: str) -> None:
    for case in ledger.open:
        card = case.card
        if case.line or case.bypassed or all(step.kind == changes.COMMAND for step in case.steps):
            continue
        if card.status == status.DISPUTED:
            card.note_dead_end(card.fix)
            card.fix, card.cause = "", card.cause if case.diagnosed else ""
        case.take_fix()
        card.cause = card.cause or changes.quote(ledger.session, explanation(reply)[0], 300)
        card.proof = case.checked_by
        card.status = status.VERIFIED if card.proof else status.UNVERIFIED
        if case.saved or slips.teaches(case):
            ledger.close(case)
        else:
            ledger.drop(case)


def _react(ledger: Ledger, prompt: Prompt, pasted: set[str]) -> bool:
    """Take the prompt as a reply to the fixes just made. Returns whether it reopens one."""
    closed, ledger.closed = ledger.closed, []
    works, objects = reactions.says_it_works(prompt.text), reactions.is_pushback(prompt.text)
    troubled = bool(pasted or reactions.complaint(prompt.text) or reactions.disputes(prompt.text))
    reopened = False
    for case in closed:
        card = case.card
        returned = bool(pasted & set(card.fingerprints))
        if not card.fix or not (returned or _is_about(case, prompt, case is closed[-1])):
            continue
        if returned or objects or (troubled and _is_doubted(case, prompt)):
            card.status, card.proof = (
                status.RETURNED if case.line and returned else status.DISPUTED,
                "",
            )
            case.changes, case.checked_by, case.diagnosed, case.gone = [], "", False, False
            ledger.write(case)
            if returned or reactions.says_still_broken(prompt.text):
                ledger.open.append(case)
                reopened = True
        elif works and card.status != status.VERIFIED:
            card.status, card.proof = status.VERIFIED, "the user confirmed it"
            ledger.write(case)
    return reopened


def _is_doubted(case: Case, prompt: Prompt) -> bool:
    """More trouble with the same thing, straight after a fix that nothing has verified."""
    shared = topic_words(prompt.text[:1_000]) & topic_words(case.card.complaint)
    return case.card.status == status.UNVERIFIED and len(shared) > 1


def _is_about(case: Case, prompt: Prompt, is_latest: bool) -> bool:
    if is_latest and case.idle <= _FRESH:
        return True
    return len(topic_words(prompt.own_words[:1_000]) & topic_words(case.card.text())) > 2
