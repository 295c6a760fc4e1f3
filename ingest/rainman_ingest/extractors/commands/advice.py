"""The words of a lesson about a mistake: what to do first, and then why."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import groupby, pairwise, takewhile

from rainman_core.language.sentences import shorten
from rainman_core.shell import error_kinds, programs, reruns
from rainman_core.shell.runs import Run, parse_main
from rainman_core.system.patterns import pattern
from rainman_core.text.subject_terms import subject_terms
from rainman_ingest.extractors.base import Session
from rainman_ingest.timeline import changes
from rainman_ingest.timeline.failures import Error, Failure
from rainman_ingest.timeline.standalone import is_temporary

_LONGEST_ERROR = 170
_LONGEST_COMMAND = 100
_LONGEST_RULE = 80
_MOST_WORDS = 4
_MOST_STEPS = 3
_SCRIPT = "<script>"
_VERB = pattern(r"[a-z][a-z-]{0,30}")
_PATH = pattern(r"(?!-).{0,300}(?:\w\.\w{1,8}|/[\w*\]]{1,80}/?|…)[\"']?")


def remedy(session: Session, failure: Failure, run: Run) -> str:
    """Empty if nothing is known to work."""
    error = _error(failure.message)
    if works := failure.working_run:
        text = _at_project(session, failure, run, works)
        text = _instead(session, failure, run, works) if text is None else text
        return "" if "…`" in text else text  # nobody can run half a command
    if failure.fix and all(step.kind != changes.EDIT for step in failure.fix):
        steps = [_step(session, failure, run, step) for step in failure.fix]
        if all(steps) and len(steps) <= _MOST_STEPS:
            return f"Run {' and '.join(steps)} when `{_short(session, run)}` fails with: {error}"
    return ""


def without_wrong_form(text: str) -> str:
    """The part of a remedy whose commands are meant to be run."""
    return text.partition(", not `")[0]


def warning(session: Session, failure: Failure, run: Run) -> str:
    """Empty for a throw-away script, and for what failed on another machine."""
    if (missing := error_kinds.missing_program(failure.message)) in [
        *run.launch,
        *reruns.head(run),
    ]:
        # A Windows machine often has a second shell, which does know it.
        where = "known to PowerShell" if failure.shell == "PowerShell" else "on the PATH"
        return f"`{missing}` is not {where} here."
    if run.program in programs.REMOTE:
        return ""
    rejected = reruns.rejected_words(run, failure.message)
    wrong = _short(session, run, [*_verbs(run), *rejected])
    place = _in_package(session, failure, run) or " here"
    return "" if _SCRIPT in wrong else f"`{wrong}` does not work{place}: {_error(failure.message)}"


def left_failing(session: Session, failure: Failure, run: Run, error: str) -> str:
    command = f"`{_short(session, run)}`" if len(failure.texts) < 2 else "A check"
    if failure.is_located:
        where = "in code that earlier sessions did not change"
        return f"{command} already fails, {where}: {_error(error)}"
    return f"{command} keeps failing: {_error(error)}"


def sandboxed(session: Session, failure: Failure, run: Run) -> str:
    command = _short(session, run)
    return f"`{command}` fails in the sandbox, and has worked outside it: {_error(failure.message)}"


def companion(session: Session, failure: Failure, run: Run, edits: list[changes.Change]) -> str:
    """It names the work that called for it, if a word ties the two together."""
    about = subject_terms(f"{failure.message} {edits[-1].text}")
    cause = max(failure.edited_before, key=lambda path: len(subject_terms(path) & about))
    after = f"After a change to {cause}, " if len(subject_terms(cause) & about) > 1 else ""
    return (
        f"{after}`{_short(session, run)}` has failed until {edits[0].file} was updated too:"
        f" {_error(failure.message)}\nLast time: {changes.describe(edits)}"
    )


def fixer(session: Session, failure: Failure) -> str:
    """The formatter that alone made a lint error go, with its options and without its files."""
    is_tidying = failure.fix and all(step.kind == changes.TIDY for step in failure.fix)
    run = parse_main(failure.fix[-1].command) if is_tidying else None
    if run is None or run.task != "format":  # its `--fix` may have been cut off
        return ""
    start = reruns.head(run)
    words = run.text.split()
    rest = [
        "<files>" if _PATH.fullmatch(word) and before not in programs.VALUE_OPTIONS else word
        for before, word in list(pairwise(words))[len(start) - 1 :]
    ]
    text = " ".join([*start, *(word for word, _ in groupby(rest))])
    return f"`{text}`{_elsewhere(session, failure, failure.fix[-1])}"


def tidying(error: Error, fixer: str) -> str:
    return fixer and f"Run {fixer} first. Lint often rejects new work for: {_error(error.message)}"


def lint_rules(session: Session, failure: Failure, run: Run, messages: list[str]) -> str:
    is_named = len(failure.texts) == 1 and run.task == "lint"
    checker = f"`{_short(session, run)}`" if is_named else "Lint"
    return f"{checker} often rejects new work for: {'; '.join(map(_rule, messages))}"


def _rule(message: str) -> str:
    """A rule's name stands last, and must outlast the cut."""
    words, _, last = message.partition(" [Context: ")[0].rpartition(" ")
    return f"{shorten(words, _LONGEST_RULE)} {shorten(last, _LONGEST_RULE)}".strip()


def _at_project(session: Session, failure: Failure, run: Run, works: Run) -> str | None:
    """Where to run it, or how to point it there. None if the place was not the trouble."""
    error, is_here = _error(failure.message), failure.works_in == failure.folder
    if is_here and error_kinds.lacks_project(failure.message) and reruns.extends(works, run):
        right = _short(session, works, set(works.arguments) - set(run.arguments))
        return f"Use `{right}`, not `{_short(session, run)}`, which fails: {error}"
    is_moved = failure.may_be_misplaced and not (is_here or reruns.is_relaunch(works, run))
    if not ((is_moved or error_kinds.is_wrong_place(failure.message)) and works.name == run.name):
        return None
    folder = session.folder(failure.works_in)
    if is_here or folder is None or not run.task:
        return ""
    if error_kinds.is_failed_cd(failure.message):  # the command itself never ran elsewhere
        return ""
    return f"Run `{_short(session, works)}` in {_place(folder)}. Elsewhere it fails: {error}"


def _instead(session: Session, failure: Failure, run: Run, works: Run) -> str:
    """The two commands, cut down to where they differ."""
    error, rejected = _error(failure.message), reruns.rejected_words(run, failure.message)
    new = [word for word in works.arguments if word not in run.arguments]
    verbs = [word for word in _verbs(run) if word in works.arguments]
    if run.arguments[:1] == works.text.split()[:1]:  # without a wrapper
        right = _short(session, works)
        wrong = f"{run.text.split()[0]} {right}"
    elif works.program != run.program and run.program in works.arguments[:1]:  # with one
        if not set(rejected) <= set(works.arguments):
            return ""  # it was not the wrapper that helped
        wrong = _short(session, run, rejected)
        right = _short(session, works, works.arguments[:2])
    elif rejected and rejected[0].startswith("-") and rejected[0] not in works.arguments:
        options = [word for word in new if word.startswith("-")]
        heirs = [
            word for word in options if _value(works, word) == (_value(run, rejected[0]) or "-")
        ]
        respelt = heirs or reruns.alike(options, rejected[0])
        right = _short(session, works, [*verbs, *respelt])
        if not respelt:
            return f"Leave `{rejected[0]}` out of `{right}`, where it fails: {error}"
        wrong = _short(session, run, [*verbs, *rejected])
    elif error_kinds.missing_program(failure.message) == run.text.split()[0] and (
        works.text.split()[1:] == run.text.split()[1:]
    ):
        wrong, right = run.text.split()[0], changes.quote(session.root, works.text.split()[0])
    elif reruns.is_relaunch(works, run):
        kept = [*verbs, *(word for word in rejected if word in works.arguments)]
        wrong, right = _short(session, run, kept), _short(session, works, kept)
        if any("=" in word for word in set(works.launch) - set(run.launch)):
            return f"Use `{right}`. Without that variable it fails: {error}"
    else:
        added = reruns.alike(new, rejected[0])[:1] if rejected else _options(works, new)
        wrong = _short(session, run, [*verbs, *rejected])
        right = _short(session, works, [*verbs, *added])
    place = _in_package(session, failure, run)
    return f"Use `{right}`{place}, not `{wrong}`, which fails: {error}" if wrong != right else ""


def _in_package(session: Session, failure: Failure, run: Run) -> str:
    """A script that one package lacks may well exist in another."""
    folder = session.folder(failure.folder) if run.program in programs.SCRIPT_RUNNERS else ""
    return f" in {folder}/" if folder else ""


def _value(run: Run, option: str) -> str:
    following = run.arguments[run.arguments.index(option) + 1 :] if option in run.arguments else []
    return "" if not following or following[0].startswith("-") else following[0]


def _options(run: Run, new: list[str]) -> list[str]:
    """The new options, each with its value."""
    pairs = zip(["", *run.arguments], run.arguments, strict=False)
    kept = [w for before, w in pairs if w in new and "-" in (w[:1], before[:1] * (before in new))]
    return reruns.without_cosmetics(" ".join(kept)).split()


def _verbs(run: Run) -> list[str]:
    """Subcommands beyond the first, as in `cargo insta accept`."""
    return list(takewhile(_VERB.fullmatch, run.arguments[:_MOST_WORDS]))


def _step(session: Session, failure: Failure, run: Run, step: changes.Change) -> str:
    """Whole or not at all: without one of its arguments, a command may do something else."""
    done = parse_main(step.command)
    if done is None or done.text.endswith("…") or is_temporary(done.text):
        return ""
    if (done.name, done.role) == (run.name, "other"):  # another use of the program that failed
        return ""
    return f"`{done.text}`{_elsewhere(session, failure, step)}"


def _elsewhere(session: Session, failure: Failure, step: changes.Change) -> str:
    """Where a step was run, unless the failed command was run there too."""
    folder = session.folder(step.folder) if step.folder not in ("", failure.folder) else None
    return "" if folder is None else f" in {_place(folder)}"


def _place(folder: str) -> str:
    return f"{folder}/" if folder else "the repository's root"


def _short(session: Session, run: Run, words: Iterable[str] = ()) -> str:
    """Its start, and then only these of its words."""
    start = reruns.head(run)
    if start and is_temporary(start[-1]):  # the script is gone, and how it was started is not
        start[-1] = _SCRIPT
    wanted = set(words)
    pairs = zip(run.arguments, [*run.arguments[1:], ""], strict=False)
    # A value comes with its option.
    rest = [
        word
        for word, following in pairs
        if word in wanted or (following in wanted and word in programs.VALUE_OPTIONS)
    ]
    rest = [word for word in rest if word not in start]
    handed_on = run.arguments[run.arguments.index("--") :] if "--" in run.arguments else []
    if "--" not in rest and (first := next((w for w in rest if w in handed_on), None)):
        rest.insert(rest.index(first), "--")  # or the runner takes the option for its own
    if len(rest) > 2 * _MOST_WORDS:
        rest[2 * _MOST_WORDS :] = ["…"]
    return changes.quote(session.root, " ".join([*start, *rest]), _LONGEST_COMMAND)


def _error(message: str) -> str:
    return shorten(message.removeprefix("Error: "), _LONGEST_ERROR)
