"""The latest sessions of a project, or of this machine: to tell how often a thing comes up."""

from __future__ import annotations

import os

from rainman_core.project import state_files
from rainman_core.system import files
from rainman_core.system.untyped import as_dict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from rainman_core.project.environment import Environment

KEPT = 40
_VERSION = 1


def recent_sessions(env: Environment, *, everywhere: bool = False) -> dict[str, float]:
    """When each began, by its id."""
    saved = as_dict(files.read_json(_path(env, everywhere)))
    return as_dict(saved.get("sessions")) if saved.get("version") == _VERSION else {}


def latest(sessions: dict[str, float], count: int) -> list[str]:
    """The ids of those that began last, the oldest first."""
    return sorted(sessions, key=sessions.__getitem__)[-count:]


def change(env: Environment, begun: dict[str, float], dropped: Collection[str] = ()) -> None:
    from rainman_core.system.lock import locked

    env.state_dir()
    for everywhere in (False, True):
        with locked(_path(env, everywhere)):
            known = begun | recent_sessions(env, everywhere=everywhere)
            kept = latest({name: at for name, at in known.items() if name not in dropped}, KEPT)
            saved = {"version": _VERSION, "sessions": {name: known[name] for name in kept}}
            files.write_json(_path(env, everywhere), saved)


def _path(env: Environment, everywhere: bool) -> str:
    folder = env.dirs.data if everywhere else state_files.path(env)
    return os.path.join(folder, state_files.RECENT_SESSIONS)
