"""Looking at a store as a whole: its counts, and all that touches one file, tag or phrase."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from rainman_core.engine import Engine
from rainman_core.memory import KINDS, LAYERS, Memory
from rainman_core.model.filters import ACTIVE, Filter
from rainman_core.project.pause import clock_problems, is_paused
from rainman_core.store.memory_files import MemoryFiles
from rainman_core.system.untyped import encodable

_TOP_TAGS = 10


def status(engine: Engine) -> dict[str, Any]:
    def count() -> dict[str, Any]:
        layers = engine.store.layers
        by = {name: Counter[str]() for name in ("kind", "category", "sentiment", "state")}
        tags: Counter[str] = Counter()
        by_layer: Counter[str] = Counter()
        for layer in layers:
            for column, counts in by.items():
                where = Filter(states=()) if column == "state" else ACTIVE
                counts.update(layer.index.count_by(column, where))
            by_layer[layer.name] += sum(layer.index.count_by("state", ACTIVE).values())
            tags.update(layer.index.count_handles("tag", ACTIVE))
        return {
            "project": engine.project.root,
            "total": by_layer.total(),
            "by_layer": dict(+by_layer),
            **{f"by_{column}": dict(counts.most_common()) for column, counts in by.items()},
            "top_tags": dict(tags.most_common(_TOP_TAGS)),
            "paused": is_paused(engine.env),
            "data_folder": engine.dirs.data,
            "problems": engine.store.problems()
            + engine.settings.unknown
            + clock_problems(engine.env),
        }

    return engine.store.reading(count)


def lessons_first(
    engine: Engine, where: Filter, limit: int | None, order: str = "timestamp"
) -> list[Memory]:
    """Then episodes, then references: one ingest would else bury what was learned."""
    kinds = (engine.select(where.but(kinds=[kind]), limit, order) for kind in where.kinds or KINDS)
    return list(islice(chain.from_iterable(kinds), limit))


def file_stamps(engine: Engine) -> list[object]:
    """These change when any process changes a memory. Taking them opens no index."""
    # A file that is changed in place leaves its folder's stamp as it was.
    return [engine.store.stamp(), MemoryFiles(engine.project.shared_dir).stamps()]


def revision(engine: Engine) -> tuple[object, ...]:
    """Changes whenever a read could give something else."""

    def read() -> tuple[object, ...]:
        indexes = [layer.index for layer in engine.store.layers]
        return engine.store.stamp(), *(index.meta().get("revision") for index in indexes)

    return engine.store.reading(read)


def exported(engine: Engine, where: Filter) -> Iterator[dict[str, Any]]:
    """Whole records, redacted again: a pattern may be newer than the memory."""
    redactor = engine.redactor
    layers = [name for name in reversed(LAYERS) if name in (where.layers or LAYERS)]
    # Two layers may hold one id, as after a move on one machine and an edit on another.
    each = [engine.select(where.but(layers=[name])) for name in layers]
    for memory in heapq.merge(*each, key=lambda m: (m.timestamp, m.id), reverse=True):
        yield memory.to_dict() | redactor.value(memory.to_stored())


def linked_to(engine: Engine, reference: str, limit: int) -> list[Memory]:
    """Given an id, its links both ways; else the memories whose files, tags or text hold it."""
    reference = encodable(reference.strip())
    if not reference:
        return []
    allowed = engine.settings.policy.narrow(ACTIVE, engine.now())
    memory = engine.find(reference)
    if memory:
        found = engine.store.find_many(memory.links, allowed)
        found.update((other.id, other) for other in engine.select(allowed.but(links_to=memory.id)))
        return list(found.values())[:limit]
    wanted = reference.casefold()
    spellings = {wanted, wanted.replace("\\", "/").removeprefix("./")}
    spellings.add((engine.project.relative(reference) or reference).casefold())

    def mentions(candidate: Memory) -> bool:
        text = "\n".join([*candidate.file_refs, *candidate.tags, candidate.content]).casefold()
        return any(spelling in text for spelling in spellings)

    return list(islice(filter(mentions, engine.select(allowed)), limit))
