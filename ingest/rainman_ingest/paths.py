"""Paths as transcripts spell them: one Windows session mixes `D:\\repo` and `/d/repo`."""

from __future__ import annotations

import posixpath

from rainman_core.system.patterns import pattern

_DRIVE = pattern(r"([A-Za-z]):(?:/|$)|/([A-Za-z])(?:/|$)")
_WORKTREE = pattern(r"(?:\.claude/worktrees|\.worktrees)/[^/]+/")


def portable(path: str) -> str:
    """With forward slashes and a drive as `D:/`, which Bash and PowerShell both accept."""
    path = path.replace("\\", "/")
    if drive := _DRIVE.match(path):
        path = f"{(drive[1] or drive[2]).upper()}:/{path[drive.end() :]}"
    return posixpath.normpath(path) if path else ""


def is_absolute(path: str) -> bool:
    return path.startswith(("/", "\\")) or path[1:2] == ":"


def resolve(cwd: str, folder: str) -> str:
    """Where `cd folder` leads. A folder that the shell would expand is left as it is."""
    if folder.startswith(("~", "$")):
        return folder
    return portable(folder if is_absolute(folder) else f"{cwd or '.'}/{folder}")


def below(folder: str, path: str) -> str | None:
    """`path` from `folder`, or None if it is not inside."""
    prefix, path = portable(folder).rstrip("/") + "/", portable(path)
    head = path[: len(prefix)]
    same = head.lower() == prefix.lower() if prefix[1:2] == ":" else head == prefix
    return path[len(prefix) :] if folder and same else None


def relative_to(root: str, path: str) -> str | None:
    """As `below`, but a file in a nested worktree gets the name that it has in the repository."""
    inside = below(root, path)
    worktree = _WORKTREE.match(inside) if inside else None
    return inside[worktree.end() :] if inside and worktree else inside
