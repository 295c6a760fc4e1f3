"""The second phase of recall: activation spreads from the best matches to what is tied to them."""

from __future__ import annotations

from rainman_core.search.matching import with_memories

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.search.matching import Match, Matches
    from rainman_core.store.store import Store

# What a memory borrows from those stored around it, by distance: an answer follows its question.
LENDING = {-2: 0.5, -1: 0.7, 1: 0.5, 2: 0.35}
LINK_STRENGTH = 0.7
_NEIGHBOUR_SEEDS = 12
_NEIGHBOUR_SECONDS = 60
_LINK_SEEDS = 3
_MAX_FAN = 8


def spread_to_neighbours(matches: Matches) -> None:
    """A passage that matches in part borrows the terms it lacks from the passages around it."""
    seeds = [match for match in matches.best(_NEIGHBOUR_SEEDS) if _is_passage(match)]
    for layer, found in matches.found.items():
        times = {
            seed.doc + step: seed.timestamp
            for seed in seeds
            if seed.layer is layer
            for step in LENDING
        }
        # Most neighbours are strangers, which their times show before their terms are read.
        facts = layer.index.passing(times, matches.where) if times else {}
        near = [doc for doc in facts if abs(facts[doc][0] - times[doc]) <= _NEIGHBOUR_SECONDS]
        if matches.include(layer, near):
            for match in found.values():
                if match.terms and _is_passage(match):
                    match.add("neighbours", _borrowed(match, found))


def spread_along_links(store: Store, matches: Matches) -> None:
    """Raise what the best matches link to, or what links to them, to a part of their relevance.

    As in ACT-R's fan effect, a memory with many links gives less to each.
    """
    seeds = with_memories(store, matches.best(_LINK_SEEDS))
    for memory, relevance in [(memory, match.relevance) for match, memory in seeds]:
        linked: list[Match] = []
        for layer in matches.found:
            docs = layer.index.docs_by_handle(f"link:{memory.id}", _MAX_FAN)
            if memory.links:
                docs += layer.index.docs_of(memory.linked_ids[:_MAX_FAN]).values()
            linked += matches.include(layer, docs)
        for match in linked:
            reached = relevance * LINK_STRENGTH / len(linked) ** 0.25
            match.add("links", max(reached - match.relevance, 0.0))


def _is_passage(match: Match) -> bool:
    """Whether it may need the text around it. A reply's passage has its request, and does not."""
    return match.form == "section" or (not match.form and match.source == "import")


def _borrowed(match: Match, found: dict[int, Match]) -> float:
    gains: dict[str, float] = {}
    for step, share in LENDING.items():
        other = found.get(match.doc + step)
        if (
            other
            and (other.form, other.source) == (match.form, match.source)
            and abs(other.timestamp - match.timestamp) <= _NEIGHBOUR_SECONDS
        ):
            for term, amount in other.terms.items():
                gains[term] = max(gains.get(term, 0.0), share * amount - match.terms.get(term, 0.0))
    return sum(gains.values())
