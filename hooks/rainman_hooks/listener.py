"""Answers a session's hooks inside its MCP server, which spares each the start of a Python.

The other end is scripts/launcher/ask-server.sh. This is no MCP tool, so the model cannot call it,
and a caller must be able to create files in the data folder. Each file's name starts with the id
of the process that it belongs to:

    SERVER.HOST.calls   a pipe, on which each hook gives its id
    SERVER.stalled      a hook has waited in vain, so the next need not
    HOOK.request        a pipe with the payload. Whoever removes it owns the event
    HOOK.reply          a pipe for one line

Claude Code's own `mcp_tool` hooks are not used: without a server each shows an error and loses its
event, and the model could call the tool. If the server dies with an event, the hook runs it itself.
If it hangs, the hook says nothing, and the memory comes at its next cue. This needs CLAUDE_PID,
which Claude Code 2.1.220 gives to hooks and 2.1.170 does not.
"""

from __future__ import annotations

import os
import sys
import threading
import time
from contextlib import suppress
from functools import partial

from rainman_core.system import faults, files
from rainman_hooks import main
from rainman_ingest.hosts.claude_code import SHARED_VARIABLES

_ADDRESS_VARIABLE = "RAINMAN_HOOK_PIPES"  # FOLDER/HOST, from the launcher
_DECLINED = "declined"
_DEADLINE_SECONDS = 1.4  # the launcher waits 1.5 s or more for an event that was taken
# While a tool computes, a hook waits this long after each of its many system calls.
_SWITCH_SECONDS = 0.0002


def start() -> None:
    """Listen for as long as the process lives, if the launcher has asked for that."""
    if address := os.environ.pop(_ADDRESS_VARIABLE, ""):
        sys.setswitchinterval(_SWITCH_SECONDS)
        threading.Thread(target=_listen, args=os.path.split(address), daemon=True).start()


def _listen(pipes: str, host: str) -> None:
    if sys.platform == "win32":
        return
    own = os.path.join(pipes, str(os.getpid()))
    # Where there can be no pipe, as on a read-only disk, hooks start a Python of their own.
    with suppress(OSError):
        _remove_abandoned(files.make_folder(pipes))
        os.mkfifo(calls := f"{own}.{host}.calls", files.PRIVATE)
        with open(os.open(calls, os.O_RDWR), "rb") as callers:
            for caller in map(bytes.strip, callers):
                with suppress(FileNotFoundError):
                    os.remove(f"{own}.stalled")
                if caller.isdigit():
                    _take(os.path.join(pipes, caller.decode()))


def _take(caller: str) -> None:
    request, send = f"{caller}.request", partial(_send, f"{caller}.reply")
    try:
        with open(request, "rb", opener=_open_pipe) as pipe:
            variables, _, raw = pipe.read(main.MAX_PAYLOAD_BYTES + 1).partition(b"\0")
        if variables != os.fsencode(
            "|".join(os.environ.get(name, "") for name in SHARED_VARIABLES)
        ):
            send(_DECLINED)
            return
        # Fails if the host has ended the hook, whose payload may then be cut short.
        open(f"{caller}.reply", "wb", opener=_open_pipe).close()
        os.remove(request)
    except OSError:
        return
    try:
        main.run(raw, send, deadline=time.monotonic() + _DEADLINE_SECONDS)
    except Exception as error:
        faults.log("listener", error)


def _send(reply: str, text: str) -> None:
    # Opened only now: while it is open, the launcher's wait has no timeout.
    with suppress(OSError):
        with open(reply, "wb", opener=_open_pipe) as pipe:
            pipe.write(text.encode() + b"\n")
        os.remove(reply)


def _open_pipe(path: str, flags: int) -> int:
    """Neither waits for the other end, nor creates a file."""
    if sys.platform == "win32":
        raise NotImplementedError
    descriptor = os.open(path, flags & ~(os.O_CREAT | os.O_TRUNC) | os.O_NONBLOCK)
    os.set_blocking(descriptor, True)
    return descriptor


def _remove_abandoned(pipes: str) -> None:
    """A host ends its servers with a signal, so none tidies up after itself."""
    for path in files.list_folder(pipes):
        try:
            owner = int(os.path.basename(path).partition(".")[0])
            os.kill(owner, 0)
        except (OSError, ValueError, OverflowError):
            owner = os.getpid()
        if owner == os.getpid():  # ids are used again
            files.remove(path)
