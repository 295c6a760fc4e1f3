"""Fetching an encrypted home's key: from the environment, else from its file or its command."""

from __future__ import annotations

import os
import sys
import time

from rainman_core.system.errors import Locked
from rainman_core.system.programs import KEY_VARIABLE
from rainman_core.system.streams import is_terminal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

TOO_SLOW = "the key command takes over a second, and hooks do not wait so long"
IF_TOO_SLOW = f"unlock your password manager first, or start the agent with {KEY_VARIABLE} set"
HOOK_SECONDS = 1.0
_PATIENT_SECONDS = 120.0
_LONGEST = 4_096
_SLOW_MARKER = "key-command-slow"
_LEFT_ALONE_SECONDS = 300


def origin(source: Mapping[str, str]) -> str:
    """Where `fetch` looks, in words."""
    if not os.environ.get(KEY_VARIABLE):
        if source.get("key_file"):
            return source["key_file"]
        if source.get("key_command"):
            return "the key command"  # its words may hold an account's name
    return KEY_VARIABLE


def fetch(
    source: Mapping[str, str],
    data: str,
    seconds: float | None = None,
    *,
    ignore_variable: bool = False,
) -> bytes:
    """The first line, as password managers print notes below it."""
    if (given := os.environ.get(KEY_VARIABLE)) and not ignore_variable:
        text = os.fsencode(given)
    elif path := source.get("key_file"):
        try:
            with open(path, "rb") as stream:
                text = stream.read(_LONGEST)
        except OSError as error:
            raise Locked(f"the key file {path} cannot be read ({error.strerror})") from None
    elif command := source.get("key_command"):
        text = _ask(command, data, seconds or _PATIENT_SECONDS)
    else:
        raise Locked(f"{KEY_VARIABLE} is not set")
    if text.startswith((b"\xff\xfe", b"\xfe\xff")):  # as PowerShell's `>` saves it
        text = text.decode("utf-16", "replace").encode()
    key = text.removeprefix(b"\xef\xbb\xbf").strip().partition(b"\n")[0].strip()
    if not key:
        raise Locked(f"{origin(source)} gave no key")
    return key


def is_slow(source: Mapping[str, str], data: str) -> bool:
    """Whether the key command is too slow for a hook, tried now."""
    command = source.get("key_command")
    return bool(
        command and origin(source) != KEY_VARIABLE and not _run(command, data, HOOK_SECONDS)
    )


def _ask(command: str, data: str, seconds: float) -> bytes:
    """It may open a dialog each time, so after no answer hooks leave it alone for a while."""
    marker = os.path.join(data, _SLOW_MARKER)
    was_slow = os.path.exists(marker)
    resting = was_slow and abs(time.time() - os.path.getmtime(marker)) < _LEFT_ALONE_SECONDS
    is_asked = seconds > HOOK_SECONDS or not resting
    printed = _run(command, data, seconds) if is_asked else None
    try:
        if is_asked and printed is None:
            os.close(os.open(marker, os.O_WRONLY | os.O_CREAT, 0o600))
            os.utime(marker)
        elif was_slow and printed:
            os.remove(marker)
    except OSError:
        pass  # then it is only asked again
    if printed is None:
        raise Locked(f"the key command gave no answer in {seconds:g} s, and may be waiting for you")
    return printed


def _run(command: str, folder: str, seconds: float) -> bytes | None:
    """It may prompt only at a terminal, and never runs in a repository or reads our input."""
    import signal
    import subprocess
    from contextlib import suppress

    may_prompt = seconds > HOOK_SECONDS and is_terminal(sys.stderr)
    process = subprocess.Popen(
        command,
        shell=True,
        cwd=folder,
        stdin=None if may_prompt and is_terminal(sys.stdin) else subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=None if may_prompt else subprocess.DEVNULL,
        start_new_session=not may_prompt,
        creationflags=0 if may_prompt else getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    try:
        printed = process.communicate(timeout=seconds)[0]
    except subprocess.TimeoutExpired:
        if sys.platform != "win32" and not may_prompt:
            with suppress(OSError):  # it has ended just now
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()
        return None
    if process.returncode:
        raise Locked(f"the key command failed with exit code {process.returncode}")
    return printed
