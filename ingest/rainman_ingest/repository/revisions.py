"""Matching what a file gives now to what it gave before, so that ids, uses and links last."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from rainman_core.engine import Engine
from rainman_core.filters import Filter
from rainman_core.memory import STATES, Memory, derive_id

_FROM_THE_FILE = ("content", "title", "category", "tags", "file_refs")


def revised(
    engine: Engine, form: str, stored_path: str, fresh: Iterable[Memory], time: float
) -> Iterator[Memory]:
    """The records to write for one file: the new, the changed, and archived ones that it lost."""
    stored = {memory.metadata.get("slot"): memory for memory in _stored(engine, form, stored_path)}
    for memory in fresh:
        old = stored.pop(memory.metadata["slot"], None)
        if old is None:
            memory.id = memory.origin = _free_id(engine, memory)
            memory.timestamp = min(time, engine.now())
            yield memory
        elif old.state != "active" or _differ(old, memory):
            if old.content != memory.content:
                old.timestamp, old.trust = min(time, engine.now()), memory.trust
            for name in _FROM_THE_FILE:
                setattr(old, name, getattr(memory, name))
            old.importance = 0.0  # worked out again, from the category and the text
            old.metadata.update(memory.metadata)
            old.state = "active"
            yield old
    yield from _archived(stored.values())


def retired(engine: Engine, form: str, path: str) -> Iterator[Memory]:
    return _archived(_stored(engine, form, path))


def archive(memory: Memory) -> None:
    memory.state = "archived"


def _stored(engine: Engine, form: str, path: str) -> list[Memory]:
    where = Filter(forms=(form,), layers=("local",), states=STATES, file=path)
    # Active ones last, so that they win over an archived one from a file once of the same name.
    found = (memory for memory in engine.select(where) if memory.file_refs == [path])
    return sorted(found, key=lambda memory: memory.state == "active")


def _archived(memories: Iterable[Memory]) -> Iterator[Memory]:
    for memory in memories:
        if memory.state == "active":
            archive(memory)
            yield memory


def _differ(old: Memory, new: Memory) -> bool:
    return any(getattr(old, name) != getattr(new, name) for name in _FROM_THE_FILE)


def _free_id(engine: Engine, memory: Memory) -> str:
    """A renamed file took its ids along, and a new file of the old name needs others."""
    id = derive_id(memory.form, memory.file_refs[0], memory.metadata["slot"])
    while engine.find(id):
        id = derive_id(id)
    return id
