"""Adding, learning, updating and removing memories.

There are three ways in:

    add     a person's or an agent's. A duplicate refreshes the old memory
    learn   an extractor's, with an id from the event. A duplicate refreshes it once for each event
    put     import and ingest, in bulk. Nothing is merged or linked, and the same id is replaced

What was forgotten blocks `learn` and `put`, but not `add`. Front ends go through `service`, which
also settles corrections.
"""

from __future__ import annotations

import getpass
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

from rainman_core.memory import Memory, derive_id
from rainman_core.model.filters import EVERYTHING
from rainman_core.model.sameness import essence
from rainman_core.project import staleness
from rainman_core.project.validation import Validator
from rainman_core.store.journal_layer import BATCH
from rainman_core.store.writer import Writer
from rainman_core.system.errors import InvalidInput
from rainman_core.system.gc_pause import CollectorPause
from rainman_core.write import duplicates, merging

# Hears the validator's verdict on each memory: its notices, or why it was refused.
Verdicts = Callable[[list[str] | InvalidInput], None]
_BATCH_CHARACTERS = 3_000_000


class Saved(NamedTuple):
    memory: Memory
    created: bool  # False when an older duplicate was refreshed instead
    notices: list[str]


def add(writer: Writer, memory: Memory) -> Saved:
    memory.author = memory.author or _default_author()
    notices = Validator(writer.env).validate(memory)
    if memory.layer == "global" and writer.env.settings.policy.hides_global:
        memory.layer = "local"
        notices.append("disable_global_layer is set, so this went to the local layer")
    staleness.record(memory, writer.env.project)
    known = set(writer.store.problems())
    saved = writer.holding(memory.layer, partial(_store, writer, memory, explicit=True))
    notices += [problem for problem in writer.store.problems() if problem not in known]
    return saved._replace(notices=notices + saved.notices)


def learn(writer: Writer, memories: Iterable[Memory]) -> list[Saved]:
    def store_new(batch: list[Memory]) -> list[Saved]:
        known = writer.store.find_many(memory.id for memory in batch)
        new = {m.id: m for m in _unblocked(writer, batch) if m.id not in known}
        for memory in new.values():
            if memory.kind != "reference":
                staleness.record(memory, writer.env.project)
        # Episodes need no search for relatives, so they share one write.
        plain = [memory for memory in new.values() if memory.kind != "lesson"]
        if plain:
            writer.save(batch[0].layer, plain)
        lessons = [memory for memory in new.values() if memory.kind == "lesson"]
        return [Saved(memory, True, []) for memory in plain] + [
            _store(writer, lesson, explicit=False) for lesson in lessons
        ]

    def without_sensitive_files(memory: Memory) -> Memory:
        is_sensitive = writer.env.redactor.is_sensitive_path
        memory.file_refs = [path for path in memory.file_refs if not is_sensitive(path)]
        return memory

    saved: list[Saved] = []
    for layer, batch in _valid_batches(writer, map(without_sensitive_files, memories), None):
        saved += writer.holding(layer, partial(store_new, batch))
    return saved


def put(
    writer: Writer,
    memories: Iterable[Memory],
    on_verdict: Verdicts | None = None,
) -> int:
    def store_changed(layer: str, batch: list[Memory]) -> int:
        stored = writer.store.find_many([m.id for m in batch], EVERYTHING.but(layers=[layer]))
        changed = []
        for memory in _unblocked(writer, batch):
            old = stored.get(memory.id)
            if old:
                merging.inherit(memory, old, writer.env.now())
            if not old or _apart_from_time(old) != _apart_from_time(memory):
                changed.append(memory)
        if changed:
            writer.save(layer, changed, shared=True)
        return len(changed)

    with CollectorPause():
        count = sum(
            writer.holding(layer, partial(store_changed, layer, batch))
            for layer, batch in _valid_batches(writer, memories, on_verdict)
        )
    writer.store.finish_bulk_write()
    return count


def update(
    writer: Writer, ids: Sequence[str], change: Callable[[Memory], object], *, shared: bool
) -> list[Memory]:
    def change_all(layer: str, chunk: list[str]) -> list[Memory]:
        current = list(writer.store.find_many(chunk, EVERYTHING.but(layers=[layer])).values())
        for memory in current:
            change(memory)
            validator.validate(memory)
        writer.save(layer, current, shared=shared)
        return current

    validator = Validator(writer.env)
    return [
        memory
        for layer, chunk in _by_layer(writer, ids)
        for memory in writer.holding(layer, partial(change_all, layer, chunk))
    ]


def update_for_team(writer: Writer, memory_id: str, change: Callable[[Memory], object]) -> Memory:
    """Change a project memory's file and this user's view of it, in the same way.

    The two change apart, so that nothing personal reaches the file.
    """

    def change_both() -> Memory:
        mine = writer.store.resolve(memory_id)
        theirs = writer.store.project_layer().as_shared([memory_id])[memory_id]
        for each in (theirs, mine):
            change(each)
            Validator(writer.env).validate(each)
        writer.publish([theirs])
        writer.save("project", [mine])
        return mine

    return writer.holding("project", change_both)


def remove(writer: Writer, ids: Sequence[str]) -> int:
    count = 0
    for layer, chunk in _by_layer(writer, ids):
        writer.holding(layer, partial(writer.drop, layer, chunk))
        count += len(chunk)
    return count


def fold_uses(writer: Writer, layer: str, *, wait: bool = True) -> None:
    """Move a use log into the records."""

    def store(ids: list[str]) -> None:
        names = ["global"] if layer == "global" else ["local", "project"]
        for name in names:
            used = writer.store.find_many(ids, EVERYTHING.but(layers=[name]))
            if used:
                writer.save(name, list(used.values()))

    writer.holding(layer, partial(writer.journal_of(layer).uses.fold, store), wait=wait)


def text_tombstone(memory: Memory) -> str:
    """Blocks a forgotten text, without holding it, when another event states it again."""
    return f"text:{derive_id(essence(memory))}"


def _default_author() -> str:
    try:
        return os.environ.get("RAINMAN_AUTHOR") or getpass.getuser()
    except (OSError, KeyError, ImportError):
        return ""  # a container's user may have no name


def _store(writer: Writer, memory: Memory, *, explicit: bool) -> Saved:
    """Store a new memory with its links, or refresh its duplicate. Needs the layer's lock."""
    duplicate = duplicates.find_duplicate(writer.store, memory)
    if duplicate is None:
        for relative in duplicates.find_relatives(writer.store, memory):
            memory.links.setdefault(relative.id, "related")
        writer.save(memory.layer, [memory], shared=True)
        return Saved(memory, True, [])
    if explicit and memory.layer == "project":
        shared = update_for_team(writer, duplicate.id, partial(merging.refresh, memory))
        return Saved(shared, False, [])
    refreshed = update(writer, [duplicate.id], partial(merging.refresh, memory), shared=False)
    if not explicit:
        writer.drop(memory.layer, [memory.id], reason="merged", into=duplicate.id)
    return Saved(refreshed[0] if refreshed else duplicate, False, [])


def _unblocked(writer: Writer, batch: list[Memory]) -> list[Memory]:
    """Leave out what was forgotten, or already counted as a use of its duplicate."""
    journals = [writer.journal_of(batch[0].layer), writer.store.global_layer]
    journals = [layer for layer in journals if layer.exists() and layer.has_tombstones()]
    if not journals:
        return batch
    names = {m.id: (m.id, f"event:{m.origin}", text_tombstone(m)) for m in batch}
    wanted = [name for group in names.values() for name in group]
    blocked = {name for layer in journals for name in layer.tombstones(wanted)}
    return [memory for memory in batch if blocked.isdisjoint(names[memory.id])]


def _valid_batches(
    writer: Writer,
    memories: Iterable[Memory],
    on_verdict: Verdicts | None,
) -> Iterable[tuple[str, list[Memory]]]:
    """Validate memories a batch at a time, so that no lock is held meanwhile."""

    def is_valid(memory: Memory) -> bool:
        verdict: list[str] | InvalidInput
        try:
            verdict = validator.validate(memory)
        except InvalidInput as error:
            verdict = error
        if on_verdict:
            on_verdict(verdict)
        return isinstance(verdict, list)

    validator = Validator(writer.env)
    for batch in _batches(filter(is_valid, memories)):
        batch.sort(key=lambda memory: memory.layer)
        for layer, group in groupby(batch, key=lambda memory: memory.layer):
            yield layer, list(group)


def _batches(memories: Iterable[Memory]) -> Iterator[list[Memory]]:
    """Bounded by their text as well, so that long memories need no more room than short ones."""
    batch: list[Memory] = []
    size = 0
    for memory in memories:
        batch.append(memory)
        size += len(memory.content)
        if len(batch) == BATCH or size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _by_layer(writer: Writer, ids: Sequence[str]) -> Iterable[tuple[str, list[str]]]:
    for start in range(0, len(ids), BATCH):
        layers: dict[str, list[str]] = {}
        for memory in writer.store.find_many(ids[start : start + BATCH]).values():
            layers.setdefault(memory.layer, []).append(memory.id)
        yield from layers.items()


def _apart_from_time(memory: Memory) -> dict[str, object]:
    """A source with no time of its own is stamped anew at each reading, which is no change."""
    return memory.to_stored() | {"timestamp": 0}
