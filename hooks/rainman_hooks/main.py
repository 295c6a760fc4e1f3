"""Every hook's way in: payload on stdin, reply on stdout, and exit 0 in time whatever happens."""

from __future__ import annotations

import _thread
import gc
import json
import os
import sys
import time

from rainman_hooks import FOREGROUND_VARIABLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

    from rainman_core.engine import Engine

DEADLINE_SECONDS = 1.8  # with Python's own start, under two
# Nobody waits for the hooks that only learn, and a session that they all miss is never learned.
_ASYNC_DEADLINE_SECONDS = 20
_LOGGING_SECONDS = 0.5
MAX_PAYLOAD_BYTES = 64 << 20
_OBJECTS_BEFORE_COLLECTING = 100_000  # more than a hook usually makes before it exits
_PAUSED = "Rainman is paused; `rainman resume` ends the pause."
_AFTER_A_COMPACTION = ("UserPromptSubmit", "PostToolUse", "PostToolUseFailure")
_MODULES = {
    "SessionStart": "session_start",
    "UserPromptSubmit": "prompt",
    "PostToolUse": "tool_use",
    "PostToolUseFailure": "tool_use",
    "SubagentStart": "subagent_start",
    "PreCompact": "pre_compact",
    "PostCompact": "post_compact",
    "Stop": "stop",
    "SubagentStop": "stop",
    "SessionEnd": "stop",
}


def main(default_event: str = "", *, as_peer: bool = False) -> NoReturn:
    """`as_peer`: it was started under the name of one of rainman-memory's hooks."""
    where = ["hook"]
    gc.set_threshold(_OBJECTS_BEFORE_COLLECTING)
    try:
        # A thread, unlike a signal, also ends a wait inside SQLite, and works on Windows.
        if not os.environ.get(FOREGROUND_VARIABLE):
            _thread.start_new_thread(_watch_deadline, (where,))
        raw = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
        # Some releases of Claude Code exit before they have written an asynchronous hook's input.
        payload = _parse(raw) if raw else {}
        event = payload["hook_event_name"] = payload.get("hook_event_name") or default_event
        if event in _MODULES:
            where[0] = event
            reply = _answer(payload, raw, as_peer)
            if reply:
                sys.stdout.buffer.write(reply.encode() + b"\n")
                sys.stdout.flush()
    except BaseException as error:
        _log_fault(where[0], error)
    finally:
        os._exit(0)  # the agent need not wait for the interpreter to tidy up


def _parse(raw: bytes) -> dict[str, Any]:
    """Raises OSError, since the log keeps the words of those: they quote nobody."""
    if len(raw) > MAX_PAYLOAD_BYTES:
        raise OSError(0, "a payload may be 64 MB at most")
    try:
        payload = json.loads(raw)
    except RecursionError:
        raise OSError(0, "the payload is nested too deeply") from None
    if not isinstance(payload, dict):
        raise OSError(0, "the payload is not a JSON object")
    return payload


def _answer(payload: dict[str, Any], raw: bytes, as_peer: bool) -> str:
    from rainman_core.engine import Engine
    from rainman_hooks.duplicate_hooks import is_second_copy

    folder = os.environ.get("CLAUDE_PROJECT_DIR") or payload.get("cwd") or os.getcwd()
    engine = Engine(folder, blocking=False)
    if is_second_copy(raw, engine.dirs.cache):
        return ""
    return handle(engine, payload, as_peer=as_peer)


def handle(engine: Engine, payload: dict[str, Any], *, as_peer: bool = False) -> str:
    """The reply to one event; empty if there is nothing to say."""
    from rainman_core.project.pause import is_paused, note_switches
    from rainman_core.system.errors import SettingsError
    from rainman_hooks import heartbeat
    from rainman_hooks.call import Call
    from rainman_hooks.recovery.delivery import give_if_owed

    starting = payload["hook_event_name"] == "SessionStart" and payload.get("source") != "compact"
    try:
        call = Call(engine, payload, as_peer=as_peer)
    except SettingsError as error:  # a teammate's typo must not switch Rainman off unnoticed
        _log_fault(payload["hook_event_name"], error)
        return json.dumps({"systemMessage": f"Rainman is off: {error}"}) if starting else ""
    try:
        note_switches(engine.env)
    except OSError as error:  # a store that cannot be written can still speak
        _log_fault(call.event, error)
    if not call.settings["enabled"]:
        return ""
    if is_paused(engine.env):
        return json.dumps({"systemMessage": _PAUSED}) if starting else ""
    module = __import__(f"rainman_hooks.events.{_MODULES[call.event]}", fromlist=["handle"])
    try:
        module.handle(call)
        if call.event in _AFTER_A_COMPACTION and not call.has_spoken():
            give_if_owed(call)
        heartbeat.beat(engine.dirs.data, call.event)
    except Exception as error:  # what is ready to be said or started still is
        _log_fault(call.event, error)
    if call.needs_worker():
        from rainman_hooks.worker.spawn import start_worker

        start_worker(call)
    return call.finish()


def _watch_deadline(where: list[str]) -> None:
    time.sleep(seconds := DEADLINE_SECONDS)
    if _MODULES.get(where[0]) == "stop":
        time.sleep((seconds := _ASYNC_DEADLINE_SECONDS) - DEADLINE_SECONDS)
    try:
        # A disk that hangs may be why the hook is late, and would hold up the log too.
        _thread.start_new_thread(_exit_after, (_LOGGING_SECONDS,))
        _log_fault(where[0], TimeoutError(0, f"stopped after {seconds} s"))
    finally:
        os._exit(0)


def _exit_after(seconds: float) -> None:
    time.sleep(seconds)
    os._exit(0)


def _log_fault(where: str, error: BaseException) -> None:
    from rainman_core.system import faults

    faults.log(where, error)
