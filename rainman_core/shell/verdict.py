"""Did a command pass or fail? Its exit status often does not say."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.shell.errors import ErrorLine
    from rainman_core.shell.runs import Run

PASSED, FAILED, UNKNOWN = "passed", "failed", "unknown"

# Output with none of these hides no failure. That is the usual case, and needs no pattern.
_SIGNS = (
    "rror",
    "ERR",
    "FAIL",
    "fail",
    "Fail",
    "fatal",
    "panic",
    "xception",
    "Traceback",
    ": line ",
    "denied",
    "not found",
    "not recognized",
    "no matches found",
    ".go:",
    "CONFLICT",
    "rejected]",
    "*** ",
    "** (",
)
_UNFINISHED = (
    "Command timed out",
    "Command running in background",
    "Command did not complete within",
    "Command was manually backgrounded",
    "[Request interrupted",
    "The user doesn't want to",
    "<tool_use_error>",
    "Permission to use ",
    "Permission for this ",
    "This command requires approval",
    "Exit code 124",
    "Exit code 143",
    "Exit code 130",
)
_NOT_RUN = "auto mode cannot determine"
_ECHOED_STATUS = (
    r"(?im)^[\w =-]{0,30}?(?:exit|rc|status)(?:[ _]?(?:code|status))?[ :=]{1,3}(\d{1,3})\b"
)


class Verdict:
    def __init__(self, status: str, runs: list[Run], errors: list[ErrorLine]) -> None:
        self.status = status
        self.runs = runs
        self.errors = errors  # empty unless it failed, and maybe even then
        self.run = _subject(runs, errors)  # the run that the status is about


def has_failed(command: str, output: str, is_error: bool = False, shell: str = "Bash") -> bool:
    """The quick form of `judge`, for a hook that asks after every command."""
    can_hide = "|" in command or ";" in command or "\n" in command
    suspect = can_hide and (_echoes_status(command) or any(sign in output for sign in _SIGNS))
    if not (is_error or suspect):
        return False
    from rainman_core.shell.runs import parse

    return _status(parse(command, shell), command, output, is_error) == FAILED


def reports_failure(command: str, output: str, shell: str = "Bash") -> bool:
    """For a caller that has no exit status to give: whether the output itself says so."""
    if not any(sign in output for sign in _SIGNS):
        return False
    from rainman_core.shell.runs import parse

    runs = parse(command, shell)
    acting = [run for run in runs if _can_report(run)]
    return bool(acting) and _read_status(acting, runs, command, output) == FAILED


def sums_up_a_failure(output: str) -> bool:
    """The tool itself says that its run failed, unlike a line that only looks like an error."""
    from rainman_core.shell.fingerprint import output_lines
    from rainman_core.shell.summaries import read_summaries

    return read_summaries(output_lines(output))[0]


def judge(
    command: str, output: str, is_error: bool = False, shell: str = "Bash", finished: bool = True
) -> Verdict:
    """How `command` went. `finished` is false if it timed out, was stopped or still runs."""
    from rainman_core.shell.errors import find_errors
    from rainman_core.shell.runs import parse

    runs = parse(command, shell)
    status = _status(runs, command, output, is_error) if finished else UNKNOWN
    return Verdict(status, runs, find_errors(output) if status == FAILED else [])


def _subject(runs: list[Run], errors: list[ErrorLine]) -> Run | None:
    """The main run, unless the error fits another better, as in `mypy . && pytest`."""
    from rainman_core.shell.runs import main_run

    words = errors[0].message.replace("'", "").lower().split()[:4] if errors else []
    named = [run for run in runs if f"{run.program}:" in words[:1] or [run.program] == words[3:]]
    if errors and not named:
        named = _named_by(errors[0], runs)
    if named or not errors:
        return main_run(named or runs)
    checks = [run for run in runs if run.role == "check"]
    error = errors[0]
    is_diagnostic = error.file and not error.test and "test" not in error.file.rpartition("/")[2]
    suspects = [run for run in checks if run.task != "test"][:1] if is_diagnostic else []
    if checks and not (error.file or error.test):  # what was built may then have been run
        after = runs[runs.index(checks[-1]) :] if checks[-1].task == "build" else []
        suspects = [run for run in after if run.role == "other"]
    if not (error.file or error.test):
        suspects += [run for run in runs if run.role == "scratch"]
    if not checks and "rejected]" not in errors[0].message:
        suspects = suspects or [run for run in runs if run.name == "git commit"]
    return main_run(suspects or runs)


def _named_by(error: ErrorLine, runs: list[Run]) -> list[Run]:
    """The first run that holds the option or the word which the error rejects."""
    from rainman_core.shell import error_kinds
    from rainman_core.shell.reruns import rejected_words

    if path := re.search(r"pathspec '(.{1,300})' did not match", error.text):
        return [run for run in runs if run.program == "git" and path[1] in run.text][:1]
    if len(runs) < 2 or error.file or error.test or not error_kinds.is_wrong_form(error.message):
        return []
    return [run for run in runs if rejected_words(run, error.message)][:1]


def _can_report(run: Run) -> bool:
    """A linter run with `--fix` changes files, and still lists what it could not mend."""
    return run.role not in ("look", "change") or run.task == "format"


def _echoes_status(command: str) -> bool:
    return "$?" in command or "EXITCODE" in command


def _status(runs: list[Run], command: str, output: str, is_error: bool) -> str:
    opening = output[:200].splitlines()[:2]
    if any(line.startswith(_UNFINISHED) for line in opening) or _NOT_RUN in output[:200]:
        return UNKNOWN
    if is_error:
        return FAILED
    masked = [run for run in runs if run.masked and _can_report(run)]
    return _read_status(masked, runs, command, output) if masked else PASSED


def _read_status(masked: list[Run], runs: list[Run], command: str, output: str) -> str:
    """The exit status was lost, so the output has to tell."""
    from rainman_core.shell.fingerprint import output_lines
    from rainman_core.shell.summaries import read_summaries

    lines = output_lines(output)
    failing, passing = read_summaries(lines)
    checks = [run for run in masked if run.role == "check"]
    shows_files = any(
        run.role == "look" and not run.piped_into and run.targets and run.program != "echo"
        for run in runs
    )
    if (checks or not shows_files) and failing:
        return FAILED
    echoed = re.findall(_ECHOED_STATUS, "\n".join(lines)) if _echoes_status(command) else []
    if any(code != "0" for code in echoed):
        return UNKNOWN if "124" in echoed or (not checks and shows_files) else FAILED
    if passing or (echoed and "|" not in command):
        return PASSED
    from rainman_core.shell.errors import find_errors
    from rainman_core.shell.shapes import STATED

    if find_errors(output, STATED):
        return UNKNOWN if shows_files else FAILED
    # Test runners always say how it went; compilers and linters are silent when all is well.
    return UNKNOWN if any(run.filtered or run.task == "test" for run in masked) else PASSED
