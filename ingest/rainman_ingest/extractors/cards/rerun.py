"""Whether a run is another go at one that failed, and how the two differ."""

from __future__ import annotations

from copy import copy

from rapidfuzz.distance import OSA

from rainman_core.shell.programs import SCRIPT_RUNNERS, TASK_RUNNERS
from rainman_core.shell.runs import Run

# Options that change what is printed or when to stop, and not whether a run passes.
_COSMETIC = frozenset(
    {"-v", "-vv", "-vvv", "-q", "-qq", "-x", "-s", "-l", "--", "-ra", "-rf", "-count"}
    | {"--verbose", "--quiet", "--silent", "--no-header", "--color", "--no-color", "--reporter"}
    | {"--nocapture", "--maxfail", "--bail", "--stacktrace", "--info"}
    | {"--tb", "short", "long", "line"}
)
_TIME_LIMITS = ("timeout", "gtimeout", "time")


def repeats(run: Run, failed: Run) -> bool:
    """The same thing was run, perhaps in another form."""
    return run.covers(failed) or (run.key, run.selection) == (failed.key, failed.selection)


def narrows(run: Run, failed: Run, target: str, test: str) -> bool:
    """Of all that a failed run took in, just the `target` or the `test` at fault was run."""
    picks = [option.partition(" ")[2] for option in run.selection]
    if run.name != failed.name or not all(pick and pick in test for pick in picks):
        return False
    at_fault = copy(failed)
    at_fault.selection, at_fault.targets = run.selection, [target] if target else failed.targets
    return run.covers(at_fault) or bool(test and run.targets == [test])


def replaces(run: Run, failed: Run) -> bool:
    """Another program or script for the same job: `pnpm test` for `npm test`."""
    if run.name == failed.name or run.role in ("look", "scratch"):
        return False
    if failed.text.endswith(f" {run.text}"):
        return True  # a wrapper that we do not know was dropped
    if run.task or failed.task:
        return run.task == failed.task and (not run.targets or run.targets == failed.targets)
    runners = SCRIPT_RUNNERS | TASK_RUNNERS
    if run.program in runners and failed.program in runners:
        return run.subcommand == failed.subcommand
    return bool(failed.arguments) and run.arguments[-len(failed.arguments) :] == failed.arguments


def differs_in_form(run: Run, failed: Run) -> bool:
    """Another launcher, variable or option, which can be what makes it work."""
    return _form(run) != _form(failed)


def is_new_attempt(run: Run, failed: Run) -> bool:
    return (repeats(run, failed) or replaces(run, failed)) and differs_in_form(run, failed)


def corrects_typo(run: Run, failed: Run) -> bool:
    """One word was respelled, or an option dropped. `pnpm` for `npm` is no respelling."""
    before, after = _form(failed), _form(run)
    gone, new = before - after, after - before
    if not new:
        return all(word.startswith("-") for word in gone)
    if len(gone) != 1 or len(new) != 1:
        return False
    wrong, right = gone.pop(), new.pop()
    is_a_tool = failed.program in SCRIPT_RUNNERS and wrong == failed.program
    is_a_variant = right.endswith(wrong) or right.rstrip("0123456789.w") == wrong
    return not is_a_tool and not is_a_variant and OSA.distance(wrong, right) <= 1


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
