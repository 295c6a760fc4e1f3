"""Which project and which device this is.

A repository's id lives in `<git common dir>/rainman-id`. The registry maps origins and plain
folders to ids, which reconnects a fresh clone and lets `git init` adopt a folder's memories. It is
an append-only log in which the first claim of a name wins, so racing processes need no lock.

Clones share an id until their origins name different repositories, as those of two apps do that
began as one starter. The one whose origin is the newer then goes on with a copy.
"""

from __future__ import annotations

import json
import os

from rainman_core.memory import Memory, derive_id, new_id
from rainman_core.project.project import Project, first_line, spellings
from rainman_core.system import files

_ID_FILE = "rainman-id"


class Registry:
    def __init__(self, data_dir: str) -> None:
        self._path = os.path.join(data_dir, "registry.jsonl")

    def names(self) -> dict[str, str]:
        names: dict[str, str] = {}
        for entry in files.read_json_lines(self._path):
            name, claimed = str(entry.get("name")), _valid(entry.get("id"))
            if claimed:
                names.setdefault(name, claimed)
            else:
                names.pop(name, None)
        return names

    def folders(self) -> dict[str, str]:
        """Where each project was when it got its id."""
        entries = files.read_json_lines(self._path)
        named = [(str(entry.get("name")), _valid(entry.get("id"))) for entry in entries]
        return {id: name[7:] for name, id in named if id and name.startswith("folder:")}

    def clones(self, project_id: str) -> list[Project]:
        """The repositories that bear this id and are still where they were last written in."""
        entries = files.read_json_lines(self._path)
        names = [str(e.get("name")).partition(":") for e in entries if e.get("id") == project_id]
        folders = {folder for kind, _, folder in names if kind in ("folder", "clone")}
        found = (Project(folder) for folder in folders if os.path.isdir(folder))
        return [project for project in found if _written_id(project) == project_id]

    def reassign(self, name: str, project_id: str) -> None:
        if self.names().get(name, project_id) != project_id:
            self.release(name)
        self.claim(name, project_id)

    def claim(self, name: str, proposed: str) -> str:
        """The id that `name` has, which is `proposed` if it had none."""
        if name not in self.names():
            self._append(name, proposed)
        return self.names().get(name, proposed)

    def release(self, name: str) -> None:
        self._append(name, None)

    def _append(self, name: str, value: str | None) -> None:
        files.append_line(self._path, json.dumps({"name": name, "id": value}), durable=True)


def find_project_id(project: Project, data_dir: str) -> str:
    """The project's id, or an empty string before its first write."""
    written = _written_id(project)
    if written:
        return written
    registry = Registry(data_dir)
    names, folder = registry.names(), _folder_name(project)
    for name in spellings(folder):
        if name in names and (name == folder or _is_same_folder(name, folder)):
            return names[name]
    found = names.get(f"origin:{project.origin()}", "")
    origins = [clone.origin() for clone in registry.clones(found)] if found else []
    has_left = origins and all(_are_apart(origin, project.origin()) for origin in origins)
    return "" if has_left else found  # a starter's memories went with the app that it became


def ensure_project_id(project: Project, data_dir: str) -> str:
    """Give the project an id if it has none, and keep its origin on record."""
    registry, origin = Registry(data_dir), project.origin()
    project_id = _written_id(project)
    if not project_id:
        folder = _folder_name(project)
        claimed = registry.claim(folder, find_project_id(project, data_dir) or new_id())
        project_id = _written_id(project) or claimed  # another process may have finished first
        if project.common_dir and _write_id(project.common_dir, project_id):
            registry.release(folder)  # or whatever is cloned here next would inherit the id
        if origin:
            registry.reassign(f"origin:{origin}", project_id)
    if origin:
        registry.claim(f"origin:{origin}", project_id)
        registry.reassign(_folder_name(project).replace("folder:", "clone:", 1), project_id)
    return project_id


def id_of_its_own(project: Project, data_dir: str) -> str:
    """A new id, if it shares one with a clone of what is now another repository. Else empty."""
    registry, origin, shared = Registry(data_dir), project.origin(), _written_id(project)
    if not (origin and shared):
        return ""
    own, names = derive_id(shared, origin), registry.names()
    if names.get(f"origin:{origin}") == own:  # another clone of the same origin went first
        return own
    claimed = [name[7:] for name, id in names.items() if id == shared and name[:7] == "origin:"]
    if claimed[:1] == [origin]:
        return ""
    others = {clone.origin() for clone in registry.clones(shared)}
    if origin in claimed:
        others &= set(claimed[: claimed.index(origin)])
    return own if any(_are_apart(other, origin) for other in others) else ""


def take_id(project: Project, data_dir: str, project_id: str) -> bool:
    if not (project.common_dir and _write_id(project.common_dir, project_id)):
        return False
    registry = Registry(data_dir)
    registry.reassign(f"origin:{project.origin()}", project_id)
    registry.claim(_folder_name(project), project_id)  # which tells where the project is
    registry.release(_folder_name(project))
    return True


def _are_apart(one: str, other: str) -> bool:
    """A fork, a mirror or a move to another owner keeps the repository's name."""
    return bool(one and other) and os.path.basename(one) != os.path.basename(other)


def _is_same_folder(one: str, other: str) -> bool:
    try:
        return os.path.samefile(one.partition(":")[2], other.partition(":")[2])
    except OSError:
        return False


def device_id(data_dir: str) -> str:
    return Registry(data_dir).claim("device", new_id())


def machine_key(data_dir: str) -> str:
    """For a memory that holds on this machine only, though sync may take it to others."""
    return f"machine:{device_id(data_dir)}"


def is_for_this_machine(memory: Memory, data_dir: str) -> bool:
    named = [key for key in memory.keys if key.startswith("machine:")]
    return not named or machine_key(data_dir) in named


def _folder_name(project: Project) -> str:
    folder = project.common_dir or project.root
    if os.path.basename(folder) == ".git":
        folder = os.path.dirname(folder)
    return f"folder:{os.path.normcase(folder)}"


def _written_id(project: Project) -> str:
    if not project.common_dir:
        return ""
    return _valid(first_line(os.path.join(project.common_dir, _ID_FILE)))


def _write_id(common_dir: str, project_id: str) -> bool:
    try:
        files.write_bytes(os.path.join(common_dir, _ID_FILE), f"{project_id}\n".encode())
    except OSError:
        return False  # a read-only repository stays known by its folder
    return True


def _valid(value: object) -> str:
    """An id names a folder, so nothing else may pass for one."""
    fits = isinstance(value, str) and value.isascii() and value.isalnum() and len(value) <= 64
    return str(value) if fits else ""
