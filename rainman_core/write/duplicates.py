"""A new memory's duplicate, if it has one, and the older memories that it should link to."""

from __future__ import annotations

from collections.abc import Set

from rainman_core.memory import Memory
from rainman_core.model.filters import EVERYTHING, Filter
from rainman_core.model.sameness import essence, essence_key
from rainman_core.search.serving import best_matches
from rainman_core.store.store import Store
from rainman_core.text.terms import terms

_MAX_LINKS = 3
_MIN_SHARED_TERMS = 0.25
_LOOK_ALIKE = 80
_CANDIDATES = 10


def find_duplicate(store: Store, memory: Memory) -> Memory | None:
    """An older lesson that says the same, where the new one's readers would also see it."""
    if memory.kind != "lesson":
        return None
    layers = () if memory.layer == "local" else (memory.layer,)
    where = EVERYTHING.but(key=essence_key(memory), layers=layers, workspace=memory.workspace)
    wanted = essence(memory)
    return next((old for old in store.select(where) if essence(old) == wanted), None)


def find_relatives(store: Store, memory: Memory) -> list[Memory]:
    """A few memories that share over a quarter of their terms with it, or that look like it."""
    # A global memory is read in other projects, where this one's ids mean nothing.
    where = Filter(layers=["global"] if memory.layer == "global" else [])
    hits = best_matches(store, memory.content, _CANDIDATES, where, store.env.now(), forgiving=False)
    own = set(terms(memory.content))
    return [
        hit.memory
        for hit in hits
        if hit.memory.id != memory.id
        and (
            shared_part(own, set(terms(hit.memory.content))) > _MIN_SHARED_TERMS
            or _looks_alike(memory, hit.memory)
        )
    ][:_MAX_LINKS]


def _looks_alike(first: Memory, second: Memory) -> bool:
    from rapidfuzz.fuzz import ratio

    return ratio(first.content.casefold(), second.content.casefold()) > _LOOK_ALIKE


def shared_part(first: Set[str], second: Set[str]) -> float:
    """The shared terms, as a part of the two texts' mean number of terms."""
    return 2 * len(first & second) / (len(first) + len(second) or 1)
