"""What a search may hand out: within the policy, each text once, beside what disputes it."""

from __future__ import annotations

from rainman_core.model.filters import ACTIVE, Filter
from rainman_core.search.activation import activation
from rainman_core.search.disputes import with_rivals, without_copies
from rainman_core.search.hit import Hit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from rainman_core.project.settings import Settings
    from rainman_core.store.store import Store

_SPARE_HITS = 10
_POOL_PER_HIT = 6


def best_matches(
    store: Store,
    query: str,
    limit: int,
    where: Filter,
    now: float,
    *,
    files: Sequence[str] = (),
    keys: Sequence[str] = (),
    forgiving: bool,
) -> list[Hit]:
    from rainman_core.search.query import Query
    from rainman_core.search.recall import recall

    settings = store.env.settings
    where = settings.policy.narrow(where, now)

    def search(count: int) -> list[Hit]:
        asked = Query(store.layers_for(where), query, files=files, keys=keys)
        return recall(store, asked, count, where, now, settings["scoring"], forgiving=forgiving)

    def served(hits: list[Hit], count: int) -> list[Hit]:
        hits = _allowed(store, hits, count, where, now, settings)
        if where.states != ACTIVE.states:
            return hits
        # Sleep archives what has expired, but may not have run yet.
        return [hit for hit in hits if not hit.memory.has_expired(now)]

    found = store.searching(lambda: search(limit))
    hits = served(found, limit)
    if len(hits) < limit <= len(found):  # what may not be served took places
        wider = 2 * limit + _SPARE_HITS
        hits = served(served(store.searching(lambda: search(wider)), wider)[:limit], limit)
    return hits


def strongest(store: Store, limit: int, where: Filter) -> list[Hit]:
    now, settings = store.env.now(), store.env.settings
    where = settings.policy.narrow(where, now)
    found = store.reading(lambda: _by_strength(store, limit, where))
    hits = _allowed(store, found, limit, where, now, settings)
    current = [hit for hit in hits if not hit.memory.has_expired(now)]
    return sorted(current, key=lambda hit: not hit.memory.pinned)


def _by_strength(store: Store, limit: int, where: Filter) -> list[Hit]:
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


def _allowed(
    store: Store, hits: list[Hit], limit: int, where: Filter, now: float, settings: Settings
) -> list[Hit]:
    may_serve = settings.policy.may_serve
    hits = [hit for hit in with_rivals(store, hits, limit, where) if may_serve(hit.memory, now)]
    kept = without_copies([hit.memory for hit in hits])
    return [hit for hit in hits if hit.memory in kept]
