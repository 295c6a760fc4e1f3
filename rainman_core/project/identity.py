"""Which project and which device this is.

A repository's id lives in `<git common dir>/rainman-id`. The registry maps origins and plain
folders to ids, which reconnects a fresh clone and lets `git init` adopt a folder's memories. It is
an append-only log in which the first claim of a name wins, so racing processes need no lock.
"""

from __future__ import annotations

import json
import os

from rainman_core.memory import Memory, new_id
from rainman_core.project.project import Project, first_line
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
    names = Registry(data_dir).names()
    return names.get(_folder_name(project)) or names.get(f"origin:{project.origin()}", "")


def ensure_project_id(project: Project, data_dir: str) -> str:
    """Give the project an id if it has none, and keep its origin on record."""
    registry = Registry(data_dir)
    project_id = _written_id(project)
    if not project_id:
        folder = _folder_name(project)
        claimed = registry.claim(folder, find_project_id(project, data_dir) or new_id())
        project_id = _written_id(project) or claimed  # another process may have finished first
        if project.common_dir and _write_id(project.common_dir, project_id):
            registry.release(folder)  # or whatever is cloned here next would inherit the id
    origin = project.origin()
    if origin:
        registry.claim(f"origin:{origin}", project_id)
    return project_id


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
