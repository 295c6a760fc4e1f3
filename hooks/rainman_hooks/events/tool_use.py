"""After a tool call: a returning error's fix, a file's warnings, and learning."""

from __future__ import annotations

import os

from rainman_core.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_hooks.call import Call

_CALLS_BETWEEN_READINGS = 20


def handle(call: Call) -> None:
    if call.hook.shell:
        _after_command(call)
    elif (path := call.hook.path) and call.may_push("file"):
        from rainman_hooks.push.file_warnings import warnings_for
        from rainman_hooks.push.rules import folder_rules

        warnings = [*folder_rules(call.engine, path), *warnings_for(call.engine, path, call.hook)]
        call.push("file", call.unseen(warnings), "About this file:")
    if not call.has_transcript() or _count_call(call) >= _CALLS_BETWEEN_READINGS:
        call.learn()
    if call.jobs:
        files.remove(call.log.path(".calls"))


def _after_command(call: Call) -> None:
    from rainman_core.shell.verdict import has_failed, reports_failure

    hook = call.hook
    if hook.interrupted:
        return
    shell, command, output = hook.shell, hook.command, hook.output
    failing = call.log.path(".failing")
    # rainman-memory had no hook for failures, so its callers send those here, with no exit status.
    if hook.legacy and reports_failure(command, output, shell):
        hook.failed = True
    if has_failed(command, output, hook.failed, shell):
        call.learn()
        if call.may_push("error"):
            from rainman_hooks.push.error_push import known_fixes

            fix = call.best(known_fixes(call.engine, output, command))
            call.push("error", fix, "This error has been seen before.")
        call.engine.state_dir()
        files.append_line(failing, "")
    elif os.path.exists(failing):
        from rainman_core.shell.runs import parse

        if any(run.role not in ("look", "scratch") for run in parse(command, shell)):
            files.remove(failing)
            call.learn()  # perhaps the fix


def _count_call(call: Call) -> int:
    """One byte for each call since the transcript was last read."""
    call.engine.state_dir()
    return files.append_line(call.log.path(".calls"), "")
