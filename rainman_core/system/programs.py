"""Running other programs, and never one that a repository has brought along."""

from __future__ import annotations

import os

KEY_VARIABLE = "RAINMAN_KEY"
# Git sets these for its hooks. They would point our calls at a commit still in the making.
_OF_THE_CALLING_GIT = frozenset(
    f"GIT_{name}"
    for name in (
        *("DIR", "WORK_TREE", "INDEX_FILE", "PREFIX", "COMMON_DIR", "NAMESPACE", "SHALLOW_FILE"),
        *("GRAFT_FILE", "QUARANTINE_PATH", "OBJECT_DIRECTORY", "ALTERNATE_OBJECT_DIRECTORIES"),
    )
)


def environment_for_git() -> dict[str, str]:
    withheld = _OF_THE_CALLING_GIT | {KEY_VARIABLE}
    return {name: value for name, value in os.environ.items() if name not in withheld}


def find_program(name: str) -> str | None:
    """Its full path. Given a bare name, Windows would look in the working directory first."""
    file = f"{name}.exe" if os.name == "nt" else name
    paths = (os.path.join(folder, file) for folder in os.get_exec_path() if os.path.isabs(folder))
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)


def command_off_path() -> str:
    """What a plugin's user must type for `rainman`; empty if that name works."""
    shim = os.environ.get("RAINMAN_SHIM")
    names = ("rainman", "rainman.exe")
    paths = (os.path.join(folder, name) for folder in os.get_exec_path() for name in names)
    return f'"{shim}"'.replace(os.sep, "/") if shim and not any(map(os.path.exists, paths)) else ""


def runnable(message: str) -> str:
    """With each `rainman ...` as the user can type it: the plugin puts no such command on PATH."""
    if "rainman " not in message or not (command := command_off_path()):
        return message
    import re

    return re.sub(r"(?:(?<=[`('])|(?<=: ))rainman(?= [a-z-])", lambda _: command, message)
