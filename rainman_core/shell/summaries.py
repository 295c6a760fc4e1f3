"""What a tool's closing lines say of its run. No patterns here: compiling one costs a hook more
than all the rest of its answer.
"""

from __future__ import annotations

from itertools import pairwise

_FAILING = (
    "FAILED ",
    "FAIL ",
    "--- FAIL:",
    "Failed! ",
    "Build FAILED",
    "BUILD FAILED",
    "[INFO] BUILD FAILURE",
    "npm error ",
    "npm ERR! ",
    "ELIFECYCLE ",
    "test result: FAILED",
    "error: could not compile",
    "make: *** ",
)
_PASSING = (
    "ok ",
    "OK ",
    "PASS ",
    "Passed! ",
    "Success: no",
    "All checks passed",
    "test result: ok",
    "BUILD SUCCESS",
    "[INFO] BUILD SUCCESS",
    "Build succeeded",
    "[SUCCESS]",
)
_BEFORE_COUNTS = ("Test", "Found ", "✖ ")
_BAD = ("fail", "failed", "failing", "failure", "failures", "error", "errors")
_GOOD = ("pass", "passed", "passing")
_LONGEST_COUNT = 120


def read_summaries(lines: list[str]) -> tuple[bool, bool]:
    """Whether any line reports a failed run, and whether any reports a good one."""
    failing = passing = False
    for line in lines:
        text = line.strip("= ").replace("\t", " ") + " "
        failing |= text.startswith(_FAILING)
        passing |= text.startswith(_PASSING)
        for count, word in _counts(text):
            failing |= word in _BAD and count > 0 and " 0 remaining" not in text
            passing |= word in _GOOD or (word in _BAD and count == 0)
    return failing, passing


def _counts(text: str) -> list[tuple[int, str]]:
    """From "1 failed, 2 passed", and from "# fail 1" as Node prints it."""
    if len(text) > _LONGEST_COUNT:
        return []
    if text.startswith(("# ", "ℹ ")):
        words = text.split()[:0:-1]
    elif text.partition(" ")[0].isdecimal() or text.startswith(_BEFORE_COUNTS):
        words = [word.strip("(),.") for word in text.split()]
    else:
        return []
    return [(int(count), word) for count, word in pairwise(words) if count.isdecimal()]
