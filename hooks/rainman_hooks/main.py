"""Every hook's way in: payload on stdin, reply on stdout, and exit 0 in time whatever happens."""

from __future__ import annotations

import _thread
import gc
import json
import os
import sys
import time

from rainman_hooks import FOREGROUND_VARIABLE, NO_DEADLINE
from rainman_ingest import hosts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

    from rainman_core.engine import Engine
    from rainman_hooks.call import Call
    from rainman_ingest.hosts import HookEvent

DEADLINE_SECONDS = 1.8  # with Python's own start, under two
# Nobody waits for the hooks that only learn, and a session that they all miss is never learned.
_ASYNC_DEADLINE_SECONDS = 20
_LEARNING_KEY_SECONDS = 15
_LOGGING_SECONDS = 0.5
MAX_PAYLOAD_BYTES = 64 << 20
_OBJECTS_BEFORE_COLLECTING = 100_000  # more than a hook usually makes before it exits
_PAUSED = "Rainman is paused; `rainman resume` ends the pause."
_LEARNING_KINDS = ("stop", "subagent_stop", "session_end")


def main(legacy_name: str = "") -> NoReturn:
    """`legacy_name`: it was started under the name of this one of rainman-memory's hooks."""
    taken: list[HookEvent] = []
    gc.set_threshold(_OBJECTS_BEFORE_COLLECTING)
    try:
        # A thread, unlike a signal, also ends a wait inside SQLite, and works on Windows.
        if not os.environ.get(FOREGROUND_VARIABLE):
            _thread.start_new_thread(_watch_deadline, (taken,))
        raw = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
        run(raw, _print_and_exit, legacy_name, taken=taken.append)
    except BaseException as error:
        _log_fault(taken[0] if taken else None, error)
    finally:
        os._exit(0)


def _print_and_exit(reply: str) -> NoReturn:
    if reply:
        sys.stdout.buffer.write(reply.encode() + b"\n")
        sys.stdout.flush()
    os._exit(0)  # the agent need not wait for the interpreter to tidy up


def run(
    raw: bytes,
    send: Callable[[str], object],
    legacy_name: str = "",
    *,
    taken: Callable[[HookEvent], object] = id,
    deadline: float = NO_DEADLINE,
) -> None:
    """One event, in a process of its own or in the MCP server. `send` gets one reply, or ""."""
    hook, engine, reply, outcome, started = None, None, "", "", time.perf_counter()
    try:
        # Some releases of Claude Code exit before they have written an asynchronous hook's input.
        payload = _parse(raw) if raw else {}
        if hook := hosts.parse_hook(payload, legacy_name):
            from rainman_hooks.duplicate_hooks import is_second_copy

            taken(hook)
            engine = _engine_for(hook)
            if not is_second_copy(raw, hook.installation, engine.dirs.cache):
                reply = respond(engine, hook, deadline)
                outcome = "spoke" if reply else "silent"
        elif hosts.is_stranger(payload):
            _note_stranger()
    except Exception as error:
        _log_fault(hook, error)
        outcome = "error"
    if hook and outcome:
        _measure(hook, started, outcome, "own" if deadline == NO_DEADLINE else "server")
    send(reply)
    if engine:
        engine.close()


def _measure(hook: HookEvent, started: float, outcome: str, process: str = "own") -> None:
    from rainman_core.system import metrics

    metrics.record(
        "hook", started, event=hook.kind, host=hook.host, outcome=outcome, process=process
    )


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


def _note_stranger() -> None:
    from rainman_core.system.dirs import Dirs
    from rainman_hooks import heartbeat

    heartbeat.beat(Dirs().data, "hook", hosts.UNKNOWN)


def _engine_for(hook: HookEvent) -> Engine:
    from rainman_core.engine import Engine
    from rainman_core.project.project import working_folder

    folder = working_folder(hosts.named(hook.host).project_folder(), hook.cwd) or os.getcwd()
    return Engine(folder, blocking=False)


def handle(engine: Engine, payload: dict[str, Any]) -> str:
    """The reply to one payload; empty if there is nothing to say."""
    hook = hosts.parse_hook(payload)
    return respond(engine, hook) if hook else ""


def respond(engine: Engine, hook: HookEvent, deadline: float = NO_DEADLINE) -> str:
    from rainman_core.project.pause import is_paused, note_session, note_switches
    from rainman_core.system import vault
    from rainman_core.system.errors import Locked, SettingsError
    from rainman_hooks import heartbeat
    from rainman_hooks.call import Call, for_the_user
    from rainman_hooks.outages import is_news
    from rainman_hooks.visits import visit

    try:
        if (home := vault.of_home(engine.dirs.data)).key_id:
            from rainman_core.system.keys import HOOK_SECONDS

            home.unlock(_LEARNING_KEY_SECONDS if hook.kind in _LEARNING_KINDS else HOOK_SECONDS)
    except Locked as error:
        from rainman_hooks import locked_out

        return locked_out.answer(engine.dirs.data, hook, error)
    host = hosts.named(hook.host)
    starting = hook.kind == "session_start" and hook.start != "compact"
    try:
        call = Call(engine, hook, deadline)
    except SettingsError as error:  # a teammate's typo must not switch Rainman off unnoticed
        _log_fault(hook, error)
        notice = f"Rainman is off: {error}. It resumes once that file is mended."
        is_first = hook.shows_notices and is_news(engine.dirs.data, hook.session_id + notice)
        return host.render(hook, notice=notice) if starting or is_first else ""
    try:
        note_switches(engine.env)
        note_session(engine.env, hook.session_id)
    except OSError as error:  # a store that cannot be written can still speak
        _log_fault(hook, error)
    if not call.settings["enabled"]:
        return ""
    if is_paused(engine.env):
        return host.render(hook, notice=for_the_user(_PAUSED)) if starting else ""
    name = "stop" if hook.kind in _LEARNING_KINDS else hook.kind
    module = __import__(f"rainman_hooks.events.{name}", fromlist=["handle"])
    try:
        if host.compaction_marks:
            _handle_with_late_start(call, module.handle)
        else:
            module.handle(call)
        if hook.kind in ("prompt", "tool_use") and call.may_give_pending_brief():
            from rainman_hooks.recovery.delivery import give_pending

            give_pending(call)
        visit(call)
        heartbeat.beat(engine.dirs.data, hook.name, hook.host)
    except Exception as error:  # what is ready to be said or started still is
        _log_fault(hook, error)
    if call.needs_worker():
        from rainman_hooks.worker.spawn import start_worker

        start_worker(call)
    if call.is_late():
        raise TimeoutError(0, "the MCP server missed a hook's deadline")
    return call.finish()


def _handle_with_late_start(call: Call, handle_event: Callable[[Call], None]) -> None:
    from rainman_hooks import late_start

    try:
        start = late_start.missed(call)
    except OSError as error:  # a store that cannot be written can still speak
        _log_fault(call.hook, error)
        start = None
    if start:
        from rainman_hooks.events.session_start import open_context

        open_context(call, start)
    handle_event(call)


def _watch_deadline(taken: list[HookEvent]) -> None:
    started = time.perf_counter()
    time.sleep(seconds := DEADLINE_SECONDS)
    if taken and taken[0].kind in _LEARNING_KINDS:
        time.sleep((seconds := _ASYNC_DEADLINE_SECONDS) - DEADLINE_SECONDS)
    try:
        # A disk that hangs may be why the hook is late, and would hold up the log too.
        _thread.start_new_thread(_exit_after, (_LOGGING_SECONDS,))
        _log_fault(taken[0] if taken else None, TimeoutError(0, f"stopped after {seconds} s"))
        if taken:
            _measure(taken[0], started, "error")
    finally:
        os._exit(0)


def _exit_after(seconds: float) -> None:
    time.sleep(seconds)
    os._exit(0)


def _log_fault(hook: HookEvent | None, error: BaseException) -> None:
    from rainman_core.system import faults
    from rainman_hooks.outages import stage_of

    faults.log(hook.name if hook else "hook", error, stage_of(hook) if hook else "")
