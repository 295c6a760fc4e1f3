"""Which guards the user has turned on: a file each, in `guards/<project id or "global">/`.

They are apart from the memories, which an agent, an import, a team or a repository can write. A
folder exists only while it holds one, so the launcher can tell without Python whether any is on.
"""

from __future__ import annotations

import os

from rainman_core.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from rainman_core.project.environment import Environment

FOLDER = "guards"
_EVERYWHERE = "global"


class Activation:
    def __init__(self, memory_id: str, layer: str, check: str, seal: str) -> None:
        self.memory_id = memory_id
        self.layer = layer
        self.check = check
        self.seal = seal  # a checksum of the rule that the user saw

    @property
    def is_global(self) -> bool:
        return self.layer == "global"


def load(env: Environment) -> list[Activation]:
    return [activation for _, activation in _files(env)]


def save(env: Environment, activation: Activation) -> None:
    remove(env, activation.memory_id)
    scope = _EVERYWHERE if activation.is_global else env.project_id(create=True)
    path = os.path.join(env.dirs.data, FOLDER, scope, f"{os.urandom(6).hex()}.json")
    files.write_json(path, {"version": 1, **vars(activation)})


def remove(env: Environment, memory_id: str) -> bool:
    """Whether it was on."""
    paths = [path for path, activation in _files(env) if activation.memory_id == memory_id]
    return _remove(env, paths)


def remove_where(env: Environment, is_unwanted: Callable[[str], bool]) -> None:
    """By their checks, in every project."""
    scopes = map(os.path.basename, files.list_folder(os.path.join(env.dirs.data, FOLDER)))
    _remove(env, [path for path, each in _files(env, list(scopes)) if is_unwanted(each.check)])


def _remove(env: Environment, paths: list[str]) -> bool:
    for path in paths:
        files.remove(path)
        try:
            os.rmdir(os.path.dirname(path))
            os.rmdir(os.path.join(env.dirs.data, FOLDER))
        except OSError:
            continue  # another guard is on
    return bool(paths)


def _files(env: Environment, scopes: Sequence[str] = ()) -> list[tuple[str, Activation]]:
    found = []
    for scope in scopes or filter(None, (env.project_id(), _EVERYWHERE)):
        for path in files.list_folder(os.path.join(env.dirs.data, FOLDER, scope)):
            saved = files.read_json(path) if path.endswith(".json") else None
            if isinstance(saved, dict):
                fields = [saved.get(name) for name in ("memory_id", "layer", "check", "seal")]
                if all(isinstance(field, str) for field in fields):
                    found.append((path, Activation(*map(str, fields))))
    return found
