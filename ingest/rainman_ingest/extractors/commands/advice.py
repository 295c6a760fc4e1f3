"""The words of a lesson about a mistake: what to do first, and then why."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import takewhile

from rainman_core.language.sentences import shorten
from rainman_core.shell import error_kinds, programs, reruns
from rainman_core.shell.runs import Run, parse_main
from rainman_ingest.extractors.base import Session
from rainman_ingest.timeline import changes
from rainman_ingest.timeline.failures import Error, Failure
from rainman_ingest.timeline.standalone import is_temporary

_LONGEST_ERROR = 170
_LONGEST_COMMAND = 100
_MOST_WORDS = 4
_TIDY_VERBS = ("check", "fix", "fmt", "format", "lint")  # any other word may be a folder


def remedy(session: Session, failure: Failure, run: Run) -> str:
    """Empty if nothing is known to work."""
    error = _error(failure.message)
    if quirk := error_kinds.quirk_advice(failure.message):
        return quirk
    if works := parse_main(failure.works, failure.shell):
        return _instead(session, failure, run, works)
    if failure.fix and all(step.kind != changes.EDIT for step in failure.fix):
        steps = (parse_main(step.text.removeprefix("ran ").strip("`")) for step in failure.fix[:2])
        # Without its arguments, another use of the program that failed says nothing.
        told = (step for step in steps if step and (step.name, step.role) != (run.name, "other"))
        done = " and ".join(f"`{_step(session, step)}`" for step in told)
        return done and f"Run {done} when `{_short(session, run)}` fails with: {error}"
    return ""


def warning(session: Session, failure: Failure, run: Run) -> str:
    """Empty for a throw-away script, which no later session will run."""
    if (missing := error_kinds.missing_program(failure.message)) in reruns.head(run):
        return f"`{missing}` is not on the PATH here."
    rejected = reruns.rejected_words(run, failure.message)
    wrong = _short(session, run, [*_verbs(run), *rejected])
    return "" if is_temporary(wrong) else f"`{wrong}` does not work here: {_error(failure.message)}"


def left_failing(session: Session, failure: Failure, run: Run, error: Error) -> str:
    command = f"`{_short(session, run)}`" if len(failure.texts) < 2 else "A check"
    if error.file or error.test:
        where = "in code that earlier sessions did not change"
        return f"{command} already fails, {where}: {_error(error.text)}"
    return f"{command} keeps failing: {_error(error.text)}"


def fixer(failure: Failure) -> str:
    """The formatter that alone made a lint error go."""
    is_tidying = failure.fix and all(step.kind == changes.TIDY for step in failure.fix)
    run = parse_main(failure.fix[-1].text.removeprefix("ran ").strip("`")) if is_tidying else None
    if run is None:
        return ""
    options = [word for word in run.arguments if word in ("--fix", "--write", "-w")]
    start = reruns.head(run)
    verbs = [word for word in run.arguments[:1] if word in _TIDY_VERBS and word not in start]
    return " ".join([*start, *verbs, *options])


def lint_rule(session: Session, failure: Failure, run: Run, error: Error, fixer: str) -> str:
    is_named = len(failure.texts) == 1 and run.name != "git commit"
    checker = f"`{_short(session, run)}`" if is_named else "Lint"
    text = f"{checker} often rejects new work for: {_error(error.message)}"
    return f"Run `{fixer}` first. {text}" if fixer else text


def _instead(session: Session, failure: Failure, run: Run, works: Run) -> str:
    """The two commands, cut down to where they differ."""
    error, rejected = _error(failure.message), reruns.rejected_words(run, failure.message)
    new = [word for word in works.arguments if word not in run.arguments]
    verbs = [word for word in _verbs(run) if word in works.arguments]
    if error_kinds.is_wrong_place(failure.message) and works.name == run.name:
        folder = session.folder(failure.works_in)
        if failure.works_in == failure.folder or folder is None or not run.task:
            return ""
        if error_kinds.is_failed_cd(failure.message):  # the command itself never ran elsewhere
            return ""
        place = f"{folder}/" if folder else "the repository's root"
        return f"Run `{_short(session, works)}` in {place}. Elsewhere it fails: {error}"
    if run.arguments[:1] == works.text.split()[:1]:  # without a wrapper
        right = _short(session, works)
        wrong = f"{run.text.split()[0]} {right}"
    elif works.program != run.program and run.program in works.arguments[:1]:  # with one
        wrong = _short(session, run, rejected)
        right = _short(session, works, works.arguments[:2])
    elif rejected and rejected[0].startswith("-") and rejected[0] not in works.arguments:
        respelt = reruns.alike([word for word in new if word.startswith("-")], rejected[0])
        right = _short(session, works, [*verbs, *respelt])
        if not respelt:
            return f"Leave `{rejected[0]}` out of `{right}`, where it fails: {error}"
        wrong = _short(session, run, [*verbs, *rejected])
    elif error_kinds.missing_program(failure.message) == run.text.split()[0] and (
        works.text.split()[1:] == run.text.split()[1:]
    ):
        wrong, right = run.text.split()[0], changes.quote(session.root, works.text.split()[0])
    elif reruns.is_relaunch(works, run):
        wrong, right = _short(session, run, verbs), _short(session, works, verbs)
    else:
        added = reruns.alike(new, rejected[0])[:1] if rejected else _options(works, new)
        wrong = _short(session, run, [*verbs, *rejected])
        right = _short(session, works, [*verbs, *added])
    # A script that one package lacks may well exist in another.
    folder = session.folder(failure.folder) if run.program in programs.SCRIPT_RUNNERS else ""
    place = f" in {folder}/" if folder else ""
    return f"Use `{right}`{place}, not `{wrong}`, which fails: {error}" if wrong != right else ""


def _options(run: Run, new: list[str]) -> list[str]:
    """The new options, each with its value."""
    pairs = zip(["", *run.arguments], run.arguments, strict=False)
    kept = [w for before, w in pairs if w in new and "-" in (w[:1], before[:1] * (before in new))]
    return reruns.without_cosmetics(" ".join(kept)).split()


def _verbs(run: Run) -> list[str]:
    """Subcommands beyond the first, as in `cargo insta accept`."""
    return list(takewhile(str.isalpha, run.arguments[:2]))


def _step(session: Session, run: Run) -> str:
    is_brief = run.role != "other" and len(run.text) <= _LONGEST_COMMAND
    return changes.quote(session.root, run.text) if is_brief else _short(session, run, _verbs(run))


def _short(session: Session, run: Run, words: Iterable[str] = ()) -> str:
    """Its start, and then only these of its words."""
    start = reruns.head(run)
    wanted = set(words)
    pairs = zip(run.arguments, [*run.arguments[1:], ""], strict=False)
    # A value comes with its option.
    rest = [
        word
        for word, following in pairs
        if word in wanted or (following in wanted and word in programs.VALUE_OPTIONS)
    ]
    rest = [word for word in dict.fromkeys(rest) if word not in start][:_MOST_WORDS]
    return changes.quote(session.root, " ".join([*start, *rest]), _LONGEST_COMMAND)


def _error(message: str) -> str:
    return shorten(message.removeprefix("Error: "), _LONGEST_ERROR)
