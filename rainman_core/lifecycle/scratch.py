"""Scratch workspaces. Their notes are ordinary local records, so a crash loses none."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from rainman_core.engine import Engine
from rainman_core.lifecycle.authority import NotAllowed, is_agents_own
from rainman_core.lifecycle.corrections import settle_added
from rainman_core.memory import Memory
from rainman_core.model.filters import Filter
from rainman_core.project import state_files
from rainman_core.system import files
from rainman_core.system.errors import InvalidInput, NotFound
from rainman_core.system.untyped import as_dict
from rainman_core.write.writing import Saved

_SUFFIX = ".workspace.json"
_UNNAMED = "+"  # no workspace's name starts so


class Workspace(NamedTuple):
    name: str
    notes: int
    last_active: float


class Ended(NamedTuple):
    kept: list[Saved]
    discarded: int


def _checked_name(engine: Engine, given: str) -> str:
    name = "-".join(given.lower().split())
    if not re.fullmatch(r"\w[\w.-]{0,49}", name) or engine.redactor.text(name) != name:
        raise InvalidInput("a workspace's name is up to 50 letters, digits, dots and dashes")
    return name


def begin(engine: Engine, given: str) -> str:
    """Open a workspace, or take up the one of that name, and return the name."""
    name = _checked_name(engine, given)
    engine.state_dir()
    folder = state_files.path(engine.env, state_files.SCRATCH)
    path = next(iter(_markers_of(engine, name)), None) or _new_marker(folder)
    files.write_json(path, {"at": engine.now(), "name": name})
    return name


def add(engine: Engine, given: str, memory: Memory) -> Saved:
    if memory.pinned:
        raise InvalidInput("a scratch note cannot be pinned")
    memory.workspace, memory.layer = begin(engine, given), "local"
    return settle_added(engine, memory, engine.add(memory))


def workspaces(engine: Engine) -> list[Workspace]:
    """Every workspace that was begun and not ended, the most lately active first."""

    def count() -> Counter[str]:
        where = Filter(layers=["local"], states=(), workspace=None)
        counts = [
            each.index.count_by("workspace", where) for each in engine.store.layers_for(where)
        ]
        return sum(map(Counter, counts), Counter())

    counts = engine.store.reading(count)
    times = {name: 0.0 for name in counts if name}
    times |= {marker["name"]: marker["at"] for marker in _markers(engine).values()}
    found = [Workspace(name, counts[name], at) for name, at in times.items()]
    return sorted(found, key=lambda workspace: -workspace.last_active)


def notes(engine: Engine, given: str) -> list[Memory]:
    name = _checked_name(engine, given)
    found = list(engine.select(Filter(layers=["local"], states=(), workspace=name)))
    if not found and not _markers_of(engine, name):
        raise NotFound(f"no scratch workspace is called {name}")
    return found


def end(engine: Engine, given: str, keep: Sequence[str], *, erases_any: bool = True) -> Ended:
    """Make the notes in `keep` ordinary memories, and discard the rest."""
    name = _checked_name(engine, given)
    inside = {note.id: note for note in reversed(notes(engine, name))}
    chosen = {engine.get(each).id for each in keep}
    for stranger in chosen - inside.keys():
        raise InvalidInput(f"{stranger} is not a note in {name}, so nothing was ended")
    unwanted = [note for note in inside.values() if note.id not in chosen]
    for note in [] if erases_any else [note for note in unwanted if not is_agents_own(note)]:
        raise NotAllowed(f"{note.id} is the user's note: keep it, or let them end {name}")
    kept = []
    for note in [note for note in inside.values() if note.id in chosen]:
        note.workspace, note.timestamp = "", engine.now()
        kept.append(settle_added(engine, note, engine.add(note)))
    merged = chosen - {saved.memory.id for saved in kept}
    engine.remove([*merged, *(note.id for note in unwanted)])
    for path in _markers_of(engine, name):
        files.remove(path)
    return Ended(kept, len(unwanted))


def shows_name(path: str) -> bool:
    """The first release named a workspace's file after it, which an encrypted home must not."""
    return path.endswith(_SUFFIX) and not os.path.basename(path).startswith(_UNNAMED)


def hide_name(path: str) -> None:
    files.write_json(_new_marker(os.path.dirname(path)), _read_marker(path))
    files.remove(path)


def _new_marker(folder: str) -> str:
    return os.path.join(folder, f"{_UNNAMED}{os.urandom(6).hex()}{_SUFFIX}")


def _read_marker(path: str) -> dict[str, Any]:
    named = {"at": 0.0, "name": os.path.basename(path).removesuffix(_SUFFIX)}
    return named | as_dict(files.read_json(path))


def _markers(engine: Engine) -> dict[str, dict[str, Any]]:
    paths = files.list_folder(state_files.path(engine.env, state_files.SCRATCH))
    return {path: _read_marker(path) for path in paths if path.endswith(_SUFFIX)}


def _markers_of(engine: Engine, name: str) -> list[str]:
    return [path for path, marker in _markers(engine).items() if marker["name"] == name]
