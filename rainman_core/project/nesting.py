"""Repositories inside a project's folder: clones side by side, submodules and vendored code.

A recall in a plain folder also searches these, unless the folder is the user's home.
"""

from __future__ import annotations

import json
import os

from rainman_core.project import state_files
from rainman_core.project.project import Project
from rainman_core.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.project.environment import Environment

_DEPTH = 2
_MOST_FOLDERS = 500


def inner_repository(outer: Project, path: str) -> Project | None:
    """The innermost repository that holds `path`, if that is another one, inside `outer`."""
    if not os.path.isabs(path) or "\0" in path:
        return None
    inner = Project(path)
    is_other = inner.common_dir and inner.common_dir != outer.common_dir
    return inner if is_other and outer.relative(inner.root) else None


def repositories_below(project: Project) -> list[str]:
    """The nearest ones, for a folder that is no repository itself, nor home or above it."""
    home = os.path.join(os.path.realpath(os.path.expanduser("~")), "")
    if project.common_dir or home.startswith(os.path.join(project.root, "")):
        return []
    found, level = [], [project.root]
    for _ in range(_DEPTH):
        listed = [path for folder in level for path in files.list_folder(folder)]
        folders = [path for path in listed[:_MOST_FOLDERS] if not os.path.islink(path)]
        found += [path for path in folders if os.path.exists(os.path.join(path, ".git"))]
        level = [path for path in folders if path not in found]
    return found


def related(env: Environment) -> list[str]:
    """The projects that have learned from one of this project's sessions, or the reverse."""
    entries = files.read_json_lines(state_files.path(env, state_files.RELATED))
    return list(dict.fromkeys(str(entry.get("root")) for entry in entries))


def relate(env: Environment, root: str) -> None:
    if root not in related(env):
        path = state_files.path(env, state_files.RELATED, create=True)
        files.append_line(path, json.dumps({"root": root}))
