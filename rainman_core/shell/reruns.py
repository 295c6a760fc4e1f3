"""Whether a run is another go at one that failed, and how the two differ."""

from __future__ import annotations

from rainman_core.shell.error_kinds import named_words
from rainman_core.shell.programs import RUNNERS
from rainman_core.shell.runs import Run

# Options that change what is printed or when to stop, and not whether a run passes.
_COSMETIC = frozenset(
    {"-v", "-vv", "-vvv", "-q", "-qq", "-x", "-s", "-l", "--", "-ra", "-rf", "-count"}
    | {"--verbose", "--quiet", "--silent", "--no-header", "--color", "--no-color", "--reporter"}
    | {"--nocapture", "--maxfail", "--bail", "--stacktrace", "--info"}
    | {"--tb", "short", "long", "line"}
)
# Of those, the ones that mean nothing else to any common checker.
_ONLY_PRINT = ("-v", "-vv", "--verbose", "--no-header", "--no-color", "--tb", "--reporter")
_ALIKE = 0.7
_LONGEST_HEAD = 12  # words
_TIME_LIMITS = ("timeout", "gtimeout", "time")


def repeats(run: Run, failed: Run) -> bool:
    """The same thing was run, perhaps in another form."""
    return run.covers(failed) or (run.key, run.selection) == (failed.key, failed.selection)


def narrows(run: Run, failed: Run, target: str, test: str) -> bool:
    """Of all that a failed run took in, just the `target` or the `test` at fault was run."""
    picks = [option.partition(" ")[2] for option in run.selection]
    if run.name != failed.name or not all(pick and pick in test for pick in picks):
        return False
    at_fault = Run(failed.program, failed.arguments, failed.text, failed.folder)
    at_fault.subcommand = failed.subcommand
    at_fault.selection, at_fault.targets = run.selection, [target] if target else failed.targets
    return run.covers(at_fault) or bool(test and run.targets == [test])


def replaces(run: Run, failed: Run) -> bool:
    """Another program or script for the same job: `pnpm test` for `npm test`."""
    if run.name == failed.name:
        return False
    if failed.arguments[:1] == run.text.split()[:1] and run.subcommand in ("", *failed.arguments):
        return True  # a wrapper that we do not know was dropped
    if failed.program in run.arguments[:1] and run.role == "other":
        return True  # or added
    if run.role in ("look", "scratch", "change") and run.role != failed.role:
        return False
    if run.task or failed.task:
        return run.task == failed.task and (not run.targets or run.targets == failed.targets)
    if run.program in RUNNERS and failed.program in RUNNERS:
        return run.subcommand == failed.subcommand
    return bool(failed.arguments) and run.arguments[-len(failed.arguments) :] == failed.arguments


def extends(run: Run, failed: Run) -> bool:
    """The same check, told where to look: `npm test -w web` for `npm test`."""
    is_same = run.name == failed.name and run.role == "check" and not failed.targets
    return is_same and set(failed.arguments) < set(run.arguments) and "--if-present" not in run.text


def is_relaunch(run: Run, failed: Run) -> bool:
    """The same program from another place, or behind another wrapper or variable."""
    return run.name == failed.name and _launcher(run) != _launcher(failed)


def _launcher(run: Run) -> list[str]:
    words = head(run)
    return words[: len(words) - len(run.subcommand.split())][: len(run.launch) + 1]


def rejected_words(run: Run, message: str) -> list[str]:
    """The words of a run that its error points at."""
    named = named_words(message)
    words = [*run.launch, *run.arguments]
    return [word for word in words if word in named or word.partition("=")[0] in named]


def respells(run: Run, failed: Run, message: str) -> bool:
    """The option that was rejected is gone, or a word like the rejected one stands in its place."""
    rejected = [word for word in rejected_words(failed, message) if word not in run.arguments]
    if run.program != failed.program or not rejected:
        return False
    if rejected[0].startswith("-"):
        rest = [word for word in failed.arguments if not word.startswith("-")]
        return run.name == failed.name and (not rest or rest[0] in run.arguments or bool(run.task))
    new = [word for word in run.arguments if word not in failed.arguments]
    is_another_job = bool(run.task and failed.task) and run.task != failed.task
    return bool(alike(new, rejected[0])) and not is_another_job


def alike(words: list[str], other: str) -> list[str]:
    from difflib import SequenceMatcher

    def likeness(word: str) -> float:
        return 1.0 if other in word else SequenceMatcher(None, word[:80], other[:80]).ratio()

    return [word for word in words if likeness(word) >= _ALIKE]


def head(run: Run) -> list[str]:
    """How a run is started, up to its subcommand: `CI=1 uv run pytest`, `npm run lint`."""
    words = run.text.replace("\\\n", " ").split()
    end = min(len(run.launch) + 1, len(words))
    for part in run.name.split():
        later = (
            at
            for at, word in enumerate(words[:_LONGEST_HEAD], 1)
            if word.rstrip("\"'").endswith(part)
        )
        end = max(end, next(later, 0))
    timed = words[:1] and words[0] in _TIME_LIMITS
    return words[1 + (words[0] != "time") if timed else 0 : end]


def differs_in_form(run: Run, failed: Run) -> bool:
    """Another launcher, variable or option, which can be what makes it work."""
    return _form(run) != _form(failed)


def without_cosmetics(text: str) -> str:
    """A command without the options that only change what it prints."""
    words = text.split()
    kept = [
        word
        for before, word in zip(["", *words], words, strict=False)
        if word.partition("=")[0] not in _ONLY_PRINT and before not in ("--tb", "--reporter")
    ]
    return " ".join(kept).removesuffix(" --")


def _form(run: Run) -> set[str]:
    words = run.text.split() if run.name != "git commit" else [*run.launch, run.name]
    targets = {target.rpartition("/")[2] for target in run.targets}
    picks = {word for option in run.selection for word in option.split()}
    return {
        word
        for word in (word.strip("'\"") for word in words)
        if word.partition("=")[0] not in _COSMETIC
        and word not in (*_TIME_LIMITS, *picks, "run", ".", "./...", "\\")
        and not word.rstrip("sm").isdigit()
        and word.replace("\\", "/").removesuffix("...").rstrip("/").rpartition("/")[2]
        not in targets
    }
