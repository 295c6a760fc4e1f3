"""Matching what a file gives now to what it gave before, so that ids, uses and links last."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from rainman_core.engine import Engine
from rainman_core.memory import Memory, derive_id
from rainman_core.model.filters import Filter

_FROM_THE_FILE = ("content", "title", "category", "tags", "file_refs")
_FEW_FILES = 100  # beyond this, one scan costs less than a query for each


def stored_by_path(engine: Engine, form: str, paths: Collection[str]) -> dict[str, list[Memory]]:
    """What these files gave before. Archived ones come first, so that active ones override them."""
    where = Filter(forms=[form], layers=["local"], states=[])
    filters = [where] if len(paths) > _FEW_FILES else [where.but(file=path) for path in paths]
    found: dict[str, list[Memory]] = {path: [] for path in paths}
    for memory in (memory for each in filters for memory in engine.select(each)):
        if len(memory.file_refs) == 1 and (listed := found.get(memory.file_refs[0])) is not None:
            listed.insert(len(listed) if memory.state == "active" else 0, memory)
    return found


def revised(stored: Iterable[Memory], fresh: Iterable[Memory], time: float) -> Iterator[Memory]:
    """The records to write for one file: the changed, the lost as archived, the new with no id."""
    by_slot = {memory.metadata.get("slot"): memory for memory in stored}
    for memory in fresh:
        old = by_slot.pop(memory.metadata["slot"], None)
        if old is None:
            memory.timestamp = time
            yield memory
        elif old.state != "active" or _differ(old, memory):
            if old.content != memory.content:
                old.timestamp, old.trust = time, memory.trust
            for name in _FROM_THE_FILE:
                setattr(old, name, getattr(memory, name))
            old.importance = 0.0  # worked out again, from the category and the text
            old.metadata.update(memory.metadata)
            old.state = "active"
            yield old
    for lost in by_slot.values():
        if lost.state == "active":
            archive(lost)
            yield lost


def assign_ids(engine: Engine, memories: Iterable[Memory]) -> None:
    """A renamed file took its ids along, so a new file of the old name needs others."""
    waiting = [memory for memory in memories if not memory.id]
    while waiting:
        for memory in waiting:
            place = memory.form, memory.file_refs[0], memory.metadata["slot"]
            memory.id = memory.origin = derive_id(*place, memory.id)
        taken = engine.find_many(memory.id for memory in waiting)
        waiting = [memory for memory in waiting if memory.id in taken]


def archive(memory: Memory) -> None:
    memory.state = "archived"


def _differ(old: Memory, new: Memory) -> bool:
    return any(getattr(old, name) != getattr(new, name) for name in _FROM_THE_FILE)
