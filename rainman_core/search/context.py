"""The strongest memories when there is no query."""

from __future__ import annotations

from rainman_core.search.activation import activation
from rainman_core.search.hit import Hit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.model.filters import Filter
    from rainman_core.store.store import Store

_POOL_PER_HIT = 6


def context(store: Store, limit: int, where: Filter) -> list[Hit]:
    """Lessons by activation and importance, from among those most lately made or used."""
    lessons = where if where.kinds else where.but(kinds=["lesson"])
    pool = {m.id: m for m in store.select(lessons, limit * _POOL_PER_HIT, "last_used")}
    pool.update((memory.id, memory) for memory in store.select(where.but(pinned=True), limit))
    now = store.env.now()
    hits = []
    for memory in pool.values():
        parts = {"activation": activation(memory, now), "importance": memory.importance}
        hits.append(Hit(memory, parts["activation"] * parts["importance"], parts))
    return sorted(hits, key=lambda hit: (hit.memory.pinned, hit.score), reverse=True)[:limit]
