"""Putting the plugin's `rainman` on the user's PATH."""

import os
import shlex
import sys
from pathlib import Path

from rainman.setup.changes import Change, read

_MARK = "Added by `rainman setup`"
_POSIX_LINE = f'export PATH="$PATH:$HOME/.local/bin"  # {_MARK}\n'
_FISH_LINE = f"set -gx PATH $PATH $HOME/.local/bin  # {_MARK}\n"


def folder() -> Path:
    """Claude Code's own installer uses this folder on every system, so it is usually on PATH."""
    return Path.home() / ".local" / "bin"


def is_on_path() -> bool:
    return folder() in map(Path, os.get_exec_path())


def is_ours(name: str = "rainman") -> bool:
    return _MARK in (read(folder() / name) or "")


def plan(shim: str, *, remove: bool = False) -> list[Change]:
    start = f'exec sh {shlex.quote(Path(shim).as_posix())} "$@"'
    scripts = {"rainman": f"#!/bin/sh\n# {_MARK}\n{start}\n"}
    if os.name == "nt":
        # cmd reads a script in the console's code page, so the user's name stays out of it.
        batch = str(Path(f"{shim}.cmd")).replace(str(Path.home()), "%USERPROFILE%")
        scripts["rainman.cmd"] = f'@rem {_MARK}\r\n@"{batch}" %*\r\n'
    changes = []
    for name, text in scripts.items():
        path = folder() / name
        if is_ours(name) or not os.path.lexists(path):
            changes.append(Change(path, read(path), None if remove else text, mode=0o755))
    if remove:
        changes += [_profile_change(path, "") for path in _profiles().values()]
    elif changes and not is_on_path():
        shell = Path(os.environ.get("SHELL", "")).stem
        profile = _profiles().get(shell, _profiles()["sh"])
        changes.append(_profile_change(profile, _FISH_LINE if shell == "fish" else _POSIX_LINE))
    return changes


def _profiles() -> dict[str, Path]:
    home = Path.home()
    config = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
    # A Mac's terminals start login shells, which read only the first of these that exists.
    login = (home / name for name in (".bash_profile", ".bash_login") if (home / name).exists())
    return {
        "bash": next(login, home / ".profile") if sys.platform == "darwin" else home / ".bashrc",
        "zsh": Path(os.environ.get("ZDOTDIR") or home) / ".zshrc",
        "fish": config / "fish" / "conf.d" / "rainman.fish",
        "sh": home / ".profile",
    }


def _profile_change(path: Path, line: str) -> Change:
    before = read(path)
    lines = (before or "").splitlines(keepends=True)
    kept = "".join(each for each in lines if _MARK not in each)
    if line in lines or (not line and kept == (before or "")):
        return Change(path, before, before)
    separator = "\n" if line and kept and not kept.endswith("\n") else ""
    after = kept + separator + line
    return Change(path, before, after if after or path.is_symlink() else None)
