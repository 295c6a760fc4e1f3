"""Which memories the graph shows: the strongest, the hits, and those around a selection."""

from __future__ import annotations

from functools import lru_cache
from itertools import zip_longest

from rainman.viewer.asked import Asked
from rainman.viewer.edges import edges, similar_edges
from rainman.viewer.listing import Json
from rainman.viewer.relatives import neighbours, subject_of
from rainman_core.engine import Engine
from rainman_core.lifecycle import overview
from rainman_core.memory import Memory
from rainman_core.model.filters import ACTIVE, EVERYTHING, Filter
from rainman_core.project.describe import one_line
from rainman_core.search.activation import activation

_KEPT_SECONDS = 600
_LABEL_CHARS = 110
_MOST_NEIGHBOURS = 20
_MOST_EXPANDED = 12


def graph(engine: Engine, asked: Asked) -> Json:
    def gather() -> dict[str, Memory]:
        version = (overview.revision(engine), engine.now() // _KEPT_SECONDS)
        filters = tuple(vars(asked.where()).items())
        found = [*_kept_strongest(engine, filters, asked.limit(300, 2_000), version)]
        found += engine.find_many(asked.texts("hits")).values()
        for centre in engine.find_many(asked.texts("around")[-_MOST_EXPANDED:]).values():
            found += [centre, *_neighbours(engine, centre)]
        return {memory.id: memory for memory in found}

    memories, now = list(engine.reading(gather).values()), engine.now()
    similar = similar_edges(engine, memories)
    return {
        "nodes": [_node(memory, now) for memory in memories],
        "edges": [*edges(memories), *(similar or ())],
        "semantic": similar is not None,
    }


@lru_cache(maxsize=1)
def _kept_strongest(
    engine: Engine, filters: tuple[tuple[str, object], ...], limit: int, version: object
) -> list[Memory]:
    """Each search and each click asks again, and this is the slow part."""
    return _strongest(engine, ACTIVE.but(**dict(filters)), limit)


def _strongest(engine: Engine, where: Filter, limit: int) -> list[Memory]:
    """Lessons first. Episodes and references share the room that is left."""

    def of(kind: str, most: int) -> list[Memory]:
        wanted = most > 0 and kind in (where.kinds or [kind])
        return (
            [hit.memory for hit in engine.context(most, where.but(kinds=[kind]))] if wanted else []
        )

    lessons = of("lesson", limit)
    room = limit - len(lessons)
    in_turn = zip_longest(of("episode", room), of("reference", room))
    return [*lessons, *(memory for pair in in_turn for memory in pair if memory)][:limit]


def _neighbours(engine: Engine, centre: Memory) -> list[Memory]:
    found = list(engine.find_many(centre.links).values())
    found += engine.select(EVERYTHING.but(links_to=centre.id), _MOST_NEIGHBOURS)
    found += [other for others in neighbours(engine, centre).values() for other in others]
    return found[:_MOST_NEIGHBOURS]


def _node(memory: Memory, now: float) -> Json:
    label = subject_of(memory) if memory.kind == "episode" else memory.title or memory.content
    return {
        "id": memory.id,
        "label": one_line(label, _LABEL_CHARS),
        "category": memory.category,
        "lesson": memory.kind == "lesson",
        "importance": memory.importance,
        "activation": round(activation(memory, now), 2),
        "pinned": memory.pinned,
    }
