"""Starting the worker: detached, so that neither the agent nor the session's end waits for it."""

from __future__ import annotations

import _thread
import os
import sys
import time

from rainman_core.system import files, vault
from rainman_core.system.interpreter import python_running
from rainman_hooks import FOREGROUND_VARIABLE
from rainman_hooks.worker import Message

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from rainman_hooks.call import Call

# Claude Code kills a SessionEnd hook after 1.5 s, and its children with it.
_WAIT_SECONDS = 1.0
_REINDEX_EVERY_SECONDS = 15
_PIPE_BYTES = 4_000  # what any system's pipe holds with no reader
_NICENESS = 10


def start_worker(call: Call) -> None:
    if not call.jobs and not _reindex_is_due(call.engine.dirs.cache):
        return
    # Where there is a transcript, the worker learns from that.
    message = Message(call.engine.project.start, call.jobs, call.hook).encode(
        with_payload=not call.has_transcript()
    )
    if os.environ.get(FOREGROUND_VARIABLE):
        from rainman_hooks.worker.worker import run

        run(Message.decode(message))
        return
    env = os.environ | vault.of_home(call.engine.dirs.data).key_for_child()
    reading, writing = os.pipe()
    os.write(writing, message[:_PIPE_BYTES])  # usually all, in case the deadline comes next
    wait = _spawn(python_running("rainman_hooks.worker.worker"), reading, env)
    os.close(reading)
    with open(writing, "wb") as pipe:
        pipe.write(message[_PIPE_BYTES:])

    # Always waited for, since under the MCP server it would otherwise stay as a zombie.
    def reap() -> None:
        wait()
        running.release()

    running = _thread.allocate_lock()
    running.acquire()
    _thread.start_new_thread(reap, ())
    if call.waits_for_worker:
        running.acquire(timeout=_WAIT_SECONDS)


def _spawn(command: list[str], stdin: int, env: dict[str, str]) -> Callable[[], object]:
    if sys.platform != "win32":
        try:
            # Importing subprocess would cost the agent more than all the rest of most hooks.
            actions = [
                (os.POSIX_SPAWN_DUP2, stdin, 0),
                (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
                (os.POSIX_SPAWN_DUP2, 1, 2),
            ]
            pid = os.posix_spawn(command[0], command, env, file_actions=actions, setsid=True)
            _lower_priority(pid)
            return lambda: os.waitpid(pid, 0)
        except NotImplementedError:
            pass  # this platform's posix_spawn cannot start a session
    import subprocess

    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        flags |= subprocess.BELOW_NORMAL_PRIORITY_CLASS
    process = subprocess.Popen(
        command,
        env=env,
        stdin=stdin,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=flags,
    )
    _lower_priority(process.pid)
    return process.wait


def _lower_priority(pid: int) -> None:
    """So that many workers do not starve the hooks that an agent is waiting for."""
    if sys.platform != "win32":
        try:
            os.setpriority(os.PRIO_PROCESS, pid, os.getpriority(os.PRIO_PROCESS, 0) + _NICENESS)
            # Linux shares the processor out by session first, and the worker has one of its own.
            with open(f"/proc/{pid}/autogroup", "wb", buffering=0) as group:
                group.write(b"%d" % _NICENESS)
        except OSError:
            return


def _reindex_is_due(cache: str) -> bool:
    """During a long rebuild every hook finds the index behind, and one worker is enough."""
    marker = os.path.join(cache, "reindex-started")
    try:
        if os.path.exists(marker):
            if abs(time.time() - os.path.getmtime(marker)) < _REINDEX_EVERY_SECONDS:
                return False
            os.remove(marker)
        files.append_line(marker, "")
    except OSError:
        return False
    return True
