"""The words of a lesson about a mistake: what to do first, and then why."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import takewhile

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
_SCRIPT = "<script>"
_VERB = pattern(r"[a-z][a-z-]{0,30}")
# Any other word may be a folder.
_TIDYING = ("check", "fix", "fmt", "format", "lint", "--fix", "--write", "-w")


def remedy(session: Session, failure: Failure, run: Run) -> str:
    """Empty if nothing is known to work."""
    error = _error(failure.message)
    if works := failure.working_run:
        text = _instead(session, failure, run, works)
        return "" if "…`" in text else text  # nobody can run half a command
    if failure.fix and all(step.kind != changes.EDIT for step in failure.fix):
        steps = (parse_main(step.text.removeprefix("ran ").strip("`")) for step in failure.fix[:2])
        # Without its arguments, another use of the program that failed says nothing.
        told = (step for step in steps if step and (step.name, step.role) != (run.name, "other"))
        done = " and ".join(f"`{_step(session, step)}`" for step in told)
        return done and f"Run {done} when `{_short(session, run)}` fails with: {error}"
    return ""


def warning(session: Session, failure: Failure, run: Run) -> str:
    """Empty for a throw-away script, and for what failed on another machine."""
    if (missing := error_kinds.missing_program(failure.message)) in [
        *run.launch,
        *reruns.head(run),
    ]:
        return f"`{missing}` is not on the PATH here."
    if run.program in programs.REMOTE:
        return ""
    rejected = reruns.rejected_words(run, failure.message)
    wrong = _short(session, run, [*_verbs(run), *rejected])
    return "" if _SCRIPT in wrong else f"`{wrong}` does not work here: {_error(failure.message)}"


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


def fixer(failure: Failure) -> str:
    """The formatter that alone made a lint error go."""
    is_tidying = failure.fix and all(step.kind == changes.TIDY for step in failure.fix)
    run = parse_main(failure.fix[-1].text.removeprefix("ran ").strip("`")) if is_tidying else None
    if run is None:
        return ""
    start = reruns.head(run)
    rest = run.text.split()[len(start) :]
    linter = rest[:1] if rest[1:] and rest[0].isalpha() and rest[1] in _TIDYING else []
    kept = list(dict.fromkeys([*linter, *(word for word in rest if word in _TIDYING)]))
    had_files = any(word not in kept and not word.startswith("-") for word in rest)
    return " ".join([*start, *kept, *["<files>"] * had_files])


def tidying(error: Error, fixer: str) -> str:
    return (
        fixer and f"Run `{fixer}` first. Lint often rejects new work for: {_error(error.message)}"
    )


def lint_rules(session: Session, failure: Failure, run: Run, messages: list[str]) -> str:
    is_named = len(failure.texts) == 1 and run.task == "lint"
    checker = f"`{_short(session, run)}`" if is_named else "Lint"
    return f"{checker} often rejects new work for: {'; '.join(map(_rule, messages))}"


def _rule(message: str) -> str:
    """A rule's name stands last, and must outlast the cut."""
    words, _, last = message.partition(" [Context: ")[0].rpartition(" ")
    return f"{shorten(words, _LONGEST_RULE)} {shorten(last, _LONGEST_RULE)}".strip()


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
        wrong, right = _short(session, run, verbs), _short(session, works, verbs)
        if any("=" in word for word in set(works.launch) - set(run.launch)):
            return f"Use `{right}`. Without that variable it fails: {error}"
    else:
        added = reruns.alike(new, rejected[0])[:1] if rejected else _options(works, new)
        wrong = _short(session, run, [*verbs, *rejected])
        right = _short(session, works, [*verbs, *added])
    # A script that one package lacks may well exist in another.
    folder = session.folder(failure.folder) if run.program in programs.SCRIPT_RUNNERS else ""
    place = f" in {folder}/" if folder else ""
    return f"Use `{right}`{place}, not `{wrong}`, which fails: {error}" if wrong != right else ""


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


def _step(session: Session, run: Run) -> str:
    is_brief = run.role != "other" and len(run.text) <= _LONGEST_COMMAND
    return changes.quote(session.root, run.text) if is_brief else _short(session, run, _verbs(run))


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
    rest = [word for word in dict.fromkeys(rest) if word not in start][: _MOST_WORDS + 1]
    return changes.quote(session.root, " ".join([*start, *rest]), _LONGEST_COMMAND)


def _error(message: str) -> str:
    return shorten(message.removeprefix("Error: "), _LONGEST_ERROR)
