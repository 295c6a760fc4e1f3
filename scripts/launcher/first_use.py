"""What the launcher does until its environment exists: `first_use.py ENVIRONMENT ACTION`."""

import json
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import missed_hooks
import stand_in
from environment import START, Environment, InstallError
from shim import point_shim_here

# From an async hook a message would go to the model instead of the user.
_EVENTS_THAT_REACH_THE_USER = ("SessionStart", "UserPromptSubmit", "PostToolUse")
_INSTALLING = (
    "Rainman is installing its dependencies in the background, which takes up to a minute. "
    "Carry on: it will catch up with this session."
)
_RETRY_SECONDS = 600
# An install that ends within this time needs no stand-in, so the server's instructions arrive.
_SERVE_PATIENCE_SECONDS = 5


def install(environment: Environment) -> int:
    if not environment.is_installed():
        print(f"rainman: first use; installing into {environment.folder}", file=sys.stderr)
    environment.install()
    missed_hooks.learn(environment)
    return 0


def encryption(environment: Environment) -> int:
    environment.add_encryption()
    return 0


def shim(environment: Environment) -> int:
    point_shim_here(environment.data)
    return 0


def background(environment: Environment) -> int:
    environment.install()
    point_shim_here(environment.data)
    missed_hooks.learn(environment)
    return 0


def hook(environment: Environment) -> int:
    try:
        payload = dict(json.loads(sys.stdin.buffer.read()))
    except (ValueError, TypeError):
        return 0
    if environment.is_installed():
        reply = missed_hooks.answer_with_pending_brief(environment, payload)
        sys.stdout.buffer.write(reply.encode())
        return 0
    event = payload.get("hook_event_name")
    missed_hooks.note(environment, payload)
    if event in _EVENTS_THAT_REACH_THE_USER:
        _tell_user_once(environment)
    is_due = event == "SessionStart" or not _failed_recently(environment)
    if is_due and not environment.is_installing():
        _install_in_background(environment)
    return 0


def serve(environment: Environment) -> int:
    installer = _install_in_background(environment)
    with suppress(subprocess.TimeoutExpired):
        installer.wait(_SERVE_PATIENCE_SECONDS)

    def is_installing() -> bool:
        has_ended = installer.poll() is not None
        if environment.is_installed():
            return False
        if has_ended:
            raise InstallError(_failure(environment) or "the install was interrupted")
        return True

    return stand_in.serve([environment.python, "-I", START, "serve"], is_installing)


def _failure(environment: Environment) -> str:
    try:
        return environment.failure.read_text("utf-8", "replace")
    except FileNotFoundError:
        return ""


def _failed_recently(environment: Environment) -> bool:
    try:
        return 0 <= time.time() + 1 - environment.failure.stat().st_mtime < _RETRY_SECONDS
    except FileNotFoundError:
        return False


def _tell_user_once(environment: Environment) -> None:
    failure = _failure(environment)
    with suppress(FileExistsError):
        (environment.folder / ("told-failed" if failure else "told")).touch(exist_ok=False)
        print(json.dumps({"systemMessage": failure or _INSTALLING}))


def _install_in_background(environment: Environment) -> "subprocess.Popen[bytes]":
    """Start an installer that outlives this process, and the session too."""
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    return subprocess.Popen(
        [sys.executable, "-E", "-s", __file__, environment.folder, "background"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=flags,
    )


def main(folder: str, name: str) -> int:
    actions = {a.__name__: a for a in (install, encryption, shim, background, hook, serve)}
    try:
        return actions[name](Environment(Path(folder)))
    except InstallError as error:
        print(error, file=sys.stderr)
    except OSError as error:
        message = f"Rainman cannot install itself ({error}). Set RAINMAN_HOME to a writable folder."
        if name != "hook":
            print(message, file=sys.stderr)
        elif b'"SessionStart"' in sys.stdin.buffer.read():  # there is nowhere to note "told"
            print(json.dumps({"systemMessage": message}))
    return 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
