"""The remotes that this user has added on this machine. A repository's files cannot add one."""

from __future__ import annotations

import os
from dataclasses import asdict, dataclass, field
from typing import Any

from rainman_core.project.environment import Environment
from rainman_core.system import files
from rainman_core.system.errors import SyncError

VERSION = 1
SCOPES = ("team", "personal")


@dataclass
class Remote:
    scope: str
    kind: str
    url: str
    workspace: str
    keys: dict[str, dict[str, Any]] = field(default_factory=dict)  # by layer, if encrypted

    @property
    def layers(self) -> tuple[str, ...]:
        return ("project",) if self.scope == "team" else ("global", "local")

    def place(self, layer: str) -> str:
        """Where a layer's log is, below the URL. All of a user's projects share the global one."""
        places = {"project": "team/{}", "local": "personal/projects/{}"}
        return places.get(layer, "personal/global").format(self.workspace)


def sync_folder(project_folder: str) -> str:
    return os.path.join(project_folder, "sync")


def load_remotes(env: Environment) -> list[Remote]:
    return remotes_in(env.project_folder()) if env.project_id() else []


def remotes_in(project_folder: str) -> list[Remote]:
    paths = [_path(project_folder, scope) for scope in SCOPES]
    return [_read(path) for path in paths if os.path.exists(path)]


def save_remote(env: Environment, remote: Remote) -> None:
    folder = env.project_folder(create=True)
    files.write_json(_path(folder, remote.scope), {"version": VERSION, "remote": asdict(remote)})


def delete_remote(env: Environment, scope: str) -> bool:
    path = _path(env.project_folder(), scope)
    existed = os.path.exists(path)
    files.remove(path)
    return existed


def _path(project_folder: str, scope: str) -> str:
    return os.path.join(sync_folder(project_folder), f"{scope}.json")


def _read(path: str) -> Remote:
    stored = files.read_json(path)
    try:
        if stored["version"] == VERSION:
            known = Remote.__dataclass_fields__
            return Remote(**{name: v for name, v in stored["remote"].items() if name in known})
    except (TypeError, KeyError, AttributeError):
        pass
    raise SyncError(
        f"{path} is damaged or from a newer Rainman; remove the remote and add it again"
    )
