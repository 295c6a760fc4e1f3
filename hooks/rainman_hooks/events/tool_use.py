"""PostToolUse and PostToolUseFailure: a returning error's fix, a file's warnings, and learning."""

from __future__ import annotations

import os

from rainman_core.system import files
from rainman_core.system.untyped import as_dict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_hooks.call import Call

_SHELLS = ("Bash", "PowerShell")
_CALLS_BETWEEN_READINGS = 20
_MOST_PUSHED = 3


def handle(call: Call) -> None:
    given = as_dict(call.payload.get("tool_input"))
    path = given.get("file_path") or given.get("notebook_path")
    if call.text("tool_name") in _SHELLS:
        _after_command(call, str(given.get("command", "")))
    elif isinstance(path, str) and call.may_push("file"):
        from rainman_hooks.push.file_warnings import warnings_for

        call.push("file", call.unseen(warnings_for(call.engine, path)), "About this file:")
    if not call.has_transcript() or _count_call(call) >= _CALLS_BETWEEN_READINGS:
        call.learn()
    if call.jobs:
        files.remove(call.log.path(".calls"))


def _after_command(call: Call, command: str) -> None:
    from rainman_core.shell.verdict import has_failed, reports_failure

    if call.payload.get("is_interrupt"):
        return
    shell, output = call.text("tool_name"), _output(call)
    failing = call.log.path(".failing")
    # rainman-memory had no hook for failures, so its callers send those here, with no exit status.
    if call.as_peer and reports_failure(command, output, shell):
        call.payload["hook_event_name"] = "PostToolUseFailure"
    if has_failed(command, output, call.text("hook_event_name") == "PostToolUseFailure", shell):
        call.learn()
        if call.may_push("error"):
            from rainman_hooks.push.error_push import known_fixes

            fixes = call.unseen(known_fixes(call.engine, output, command), own_too=True)
            call.push("error", fixes[:_MOST_PUSHED], "This error has been seen before.")
        call.engine.state_dir()
        files.append_line(failing, "")
    elif os.path.exists(failing):
        from rainman_core.shell.runs import parse

        if any(run.role not in ("look", "scratch") for run in parse(command, shell)):
            files.remove(failing)
            call.learn()  # perhaps the fix


def _output(call: Call) -> str:
    response = call.payload.get("tool_response", call.payload.get("tool_output"))
    parts = [call.text("error"), response, *map(as_dict(response).get, ("stdout", "stderr"))]
    return "\n".join(part for part in parts if part and isinstance(part, str))


def _count_call(call: Call) -> int:
    """One byte for each call since the transcript was last read."""
    call.engine.state_dir()
    return files.append_line(call.log.path(".calls"), "")
