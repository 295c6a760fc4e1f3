"""Adding, learning, updating and removing memories."""

from __future__ import annotations

import getpass
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from rainman_core.memory import Memory, derive_id
from rainman_core.model.filters import EVERYTHING
from rainman_core.model.sameness import essence
from rainman_core.project import staleness
from rainman_core.project.validation import Gate
from rainman_core.store.journal_layer import BATCH
from rainman_core.system.errors import InvalidInput
from rainman_core.system.gc_pause import CollectorPause
from rainman_core.write import duplicates, merging

if TYPE_CHECKING:
    from rainman_core.engine import Engine

# Hears the gate's word on each memory: its notices, or why it was refused.
Verdicts = Callable[[list[str] | InvalidInput], None]
_BATCH_CHARACTERS = 3_000_000


class Saved(NamedTuple):
    memory: Memory
    created: bool  # False when an older duplicate was refreshed instead
    notices: list[str]


def add(engine: Engine, memory: Memory) -> Saved:
    memory.author = memory.author or _default_author()
    notices = Gate(engine).admit(memory)
    if memory.layer == "global" and engine.settings.policy.hides_global:
        memory.layer = "local"
        notices.append("disable_global_layer is set, so this went to the local layer")
    staleness.record(memory, engine.project)
    known = set(engine.store.problems())
    saved = engine.writer.holding(memory.layer, partial(_store, engine, memory, explicit=True))
    notices += [problem for problem in engine.store.problems() if problem not in known]
    if saved.created or memory.trust == "user":  # said again, it may overrule its own correction
        from rainman_core.lifecycle.corrections import settle

        notices += settle(engine, saved.memory, memory.timestamp, stated=memory.trust == "user")
        saved = saved._replace(memory=engine.find(saved.memory.id) or saved.memory)
    if saved.memory.state != "active":
        notices.append(f"{saved.memory.id} says the same, and stays {saved.memory.state}")
    return saved._replace(notices=notices + saved.notices)


def learn(engine: Engine, memories: Iterable[Memory]) -> list[Saved]:
    def store_new(batch: list[Memory]) -> list[Saved]:
        known = engine.store.find_many(memory.id for memory in batch)
        unsettled.extend(known.values())  # a kill may have come between storing and settling
        new = {m.id: m for m in _unblocked(engine, batch) if m.id not in known}
        for memory in new.values():
            if memory.kind != "reference":
                staleness.record(memory, engine.project)
        # Episodes need no search for relatives, so they share one write.
        plain = [memory for memory in new.values() if memory.kind != "lesson"]
        if plain:
            engine.writer.save(batch[0].layer, plain)
        lessons = [memory for memory in new.values() if memory.kind == "lesson"]
        return [Saved(memory, True, []) for memory in plain] + [
            _store(engine, lesson, explicit=False) for lesson in lessons
        ]

    def without_sensitive_files(memory: Memory) -> Memory:
        is_sensitive = engine.redactor.is_sensitive_path
        memory.file_refs = [path for path in memory.file_refs if not is_sensitive(path)]
        return memory

    saved: list[Saved] = []
    unsettled: list[Memory] = []
    for layer, batch in _admitted_batches(engine, map(without_sensitive_files, memories), None):
        saved += engine.writer.holding(layer, partial(store_new, batch))
    unsettled += [each.memory for each in saved if each.created]
    for lesson in [memory for memory in unsettled if memory.kind == "lesson"]:
        from rainman_core.lifecycle.corrections import settle_learned

        settle_learned(engine, lesson)
    return saved


def put(
    engine: Engine,
    memories: Iterable[Memory],
    on_verdict: Verdicts | None = None,
) -> int:
    def store_changed(layer: str, batch: list[Memory]) -> int:
        stored = engine.store.find_many([m.id for m in batch], EVERYTHING.but(layers=[layer]))
        changed = []
        for memory in _unblocked(engine, batch):
            old = stored.get(memory.id)
            if old:
                merging.inherit(memory, old, engine.now())
            if not old or _apart_from_time(old) != _apart_from_time(memory):
                changed.append(memory)
        if changed:
            engine.writer.save(layer, changed, shared=True)
        return len(changed)

    with CollectorPause():
        count = sum(
            engine.writer.holding(layer, partial(store_changed, layer, batch))
            for layer, batch in _admitted_batches(engine, memories, on_verdict)
        )
    engine.store.finish_bulk_write()
    return count


def update(
    engine: Engine, ids: Sequence[str], change: Callable[[Memory], object], *, shared: bool
) -> list[Memory]:
    def change_all(layer: str, chunk: list[str]) -> list[Memory]:
        current = list(engine.store.find_many(chunk, EVERYTHING.but(layers=[layer])).values())
        for memory in current:
            change(memory)
            gate.admit(memory)
        engine.writer.save(layer, current, shared=shared)
        return current

    gate = Gate(engine)
    return [
        memory
        for layer, chunk in _by_layer(engine, ids)
        for memory in engine.writer.holding(layer, partial(change_all, layer, chunk))
    ]


def remove(engine: Engine, ids: Sequence[str]) -> int:
    count = 0
    for layer, chunk in _by_layer(engine, ids):
        engine.writer.holding(layer, partial(engine.writer.drop, layer, chunk))
        count += len(chunk)
    return count


def fold_uses(engine: Engine, layer: str) -> None:
    """Move a use log into the records."""

    def store(ids: list[str]) -> None:
        names = ["global"] if layer == "global" else ["local", "project"]
        for name in names:
            used = engine.store.find_many(ids, EVERYTHING.but(layers=[name]))
            if used:
                engine.writer.save(name, list(used.values()))

    engine.writer.holding(layer, partial(engine.writer.journal_of(layer).uses.fold, store))


def text_tombstone(memory: Memory) -> str:
    """Blocks a forgotten text, without holding it, when another event states it again."""
    return f"text:{derive_id(essence(memory))}"


def _default_author() -> str:
    try:
        return os.environ.get("RAINMAN_AUTHOR") or getpass.getuser()
    except (OSError, KeyError, ImportError):
        return ""  # a container's user may have no name


def _store(engine: Engine, memory: Memory, *, explicit: bool) -> Saved:
    """Store a new memory with its links, or refresh its duplicate. Needs the layer's lock."""
    twin = duplicates.find_duplicate(engine, memory)
    if twin is None:
        for relative in duplicates.find_relatives(engine, memory):
            memory.links.setdefault(relative.id, "related")
        engine.writer.save(memory.layer, [memory], shared=True)
        return Saved(memory, True, [])
    if explicit and memory.layer == "project":
        from rainman_core.lifecycle.editing import change

        return Saved(
            change(engine, twin.id, partial(merging.refresh, memory), for_team=True), False, []
        )
    refreshed = update(engine, [twin.id], partial(merging.refresh, memory), shared=False)
    if not explicit:
        engine.writer.drop(memory.layer, [memory.id], reason="merged", into=twin.id)
    return Saved(refreshed[0] if refreshed else twin, False, [])


def _unblocked(engine: Engine, batch: list[Memory]) -> list[Memory]:
    """Leave out what was forgotten, or already counted as a use of its duplicate."""
    journals = [engine.writer.journal_of(batch[0].layer), engine.store.global_layer]
    journals = [layer for layer in journals if layer.exists() and layer.has_tombstones()]
    if not journals:
        return batch
    names = {m.id: (m.id, f"event:{m.origin}", text_tombstone(m)) for m in batch}
    wanted = [name for group in names.values() for name in group]
    blocked = {name for layer in journals for name in layer.tombstones(wanted)}
    return [memory for memory in batch if blocked.isdisjoint(names[memory.id])]


def _admitted_batches(
    engine: Engine,
    memories: Iterable[Memory],
    on_verdict: Verdicts | None,
) -> Iterable[tuple[str, list[Memory]]]:
    """Pass memories through the gate a batch at a time, so that no lock is held meanwhile."""

    def is_admitted(memory: Memory) -> bool:
        verdict: list[str] | InvalidInput
        try:
            verdict = gate.admit(memory)
        except InvalidInput as error:
            verdict = error
        if on_verdict:
            on_verdict(verdict)
        return isinstance(verdict, list)

    gate = Gate(engine)
    for batch in _batches(filter(is_admitted, memories)):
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


def _by_layer(engine: Engine, ids: Sequence[str]) -> Iterable[tuple[str, list[str]]]:
    for start in range(0, len(ids), BATCH):
        layers: dict[str, list[str]] = {}
        for memory in engine.store.find_many(ids[start : start + BATCH]).values():
            layers.setdefault(memory.layer, []).append(memory.id)
        yield from layers.items()


def _apart_from_time(memory: Memory) -> dict[str, object]:
    """A source with no time of its own is stamped anew at each reading, which is no change."""
    return memory.to_stored() | {"timestamp": 0}
