"""A claim is recalled together with whatever contradicts it, or may have replaced it, and once."""

from __future__ import annotations

from rainman_core.model import marks
from rainman_core.search.hit import Hit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.memory import Memory
    from rainman_core.model.filters import Filter
    from rainman_core.store.store import Store

_MOST_RIVALS = 3


def with_rivals(store: Store, hits: list[Hit], limit: int, where: Filter) -> list[Hit]:
    """Rivals take the places of the last hits. Only those of the very last go past `limit`."""
    named = {hit.memory.id: _rival_ids(hit.memory) for hit in hits}
    if not any(named.values()):
        return hits
    anywhere = where.but(categories=(), tag=None, file=None, since=None)
    found = store.find_many([each for ids in named.values() for each in ids], anywhere)
    ranked = {hit.memory.id: hit for hit in hits}
    kept: dict[str, Hit] = {}
    for hit in hits:
        if len(kept) >= limit and hit.memory.id not in kept:
            continue
        rivals = [found[each] for each in named[hit.memory.id] if each in found]
        for rival in rivals:  # of two equal scores the first comes first, as the newer word should
            if marks.has(hit.memory, marks.OUTDATED, rival.id):
                kept.setdefault(rival.id, _beside(hit, rival))
        kept.setdefault(hit.memory.id, hit)
        for rival in rivals:
            kept.setdefault(rival.id, ranked.get(rival.id) or _beside(hit, rival))
    return sorted(kept.values(), key=lambda hit: -hit.score)


def without_copies(memories: list[Memory]) -> list[Memory]:
    """Of one text in several layers the first stays, unless the user vouches only for another."""
    first: dict[str, Memory] = {}
    for memory in sorted(memories, key=lambda memory: (memory.trust != "user", not memory.pinned)):
        first.setdefault(memory.content, memory)
    return [
        memory
        for memory in memories
        if memory.layer == first[memory.content].layer
        or memory.state != first[memory.content].state
        or _rival_ids(memory)
    ]


def _beside(hit: Hit, rival: Memory) -> Hit:
    explain = {"parts": {"disputes": hit.score}, "boosts": {}, "factors": {}, "terms": {}}
    return Hit(rival, hit.score, explain)


def _rival_ids(memory: Memory) -> list[str]:
    linked = [other for other, kind in memory.links.items() if kind == "contradicts"]
    return [*linked, *marks.others(memory, marks.OUTDATED)][-_MOST_RIVALS:]
