"""Asked recall: match, spread, score, and leave out what does not bear on the query."""

from __future__ import annotations

import math
import os

from rainman_core.project import staleness
from rainman_core.search import passages, scoring, spreading
from rainman_core.search.conversations import lead_with_outcomes
from rainman_core.search.hit import Hit
from rainman_core.search.matching import Matches, with_memories
from rainman_core.search.periods import named_period

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from rainman_core.model.filters import Filter
    from rainman_core.search.matching import Match
    from rainman_core.search.query import Query
    from rainman_core.store.store import Store

CANDIDATES = 45
HOOK_CANDIDATES = 16
POSTINGS = 2_000
_USUAL_TERMS = 24
_USUAL_SIZE = 11_000
_MOST_GROWTH = 3.0
# Boosts are small, so only this many matches beyond the limit can still rise into it.
_CONTENDERS = 6
LEAST_SHARE_OF_BEST = 0.2
LEAST_LONE_COVERAGE = 0.15


def recall(
    store: Store,
    query: Query,
    limit: int,
    where: Filter,
    now: float,
    preset: str,
    *,
    forgiving: bool,
    thorough: bool = True,
) -> list[Hit]:
    if forgiving and len(query.frequencies) < len(query.emphasis):
        from rainman_core.search.spelling import correct

        correct(query)
    is_asked = forgiving and store.blocking  # by a person or an agent, and not by a hook
    if is_asked:
        from rainman_core.search.variants import add_variants

        add_variants(query)
    matches = Matches(query, where)
    if store.blocking:
        matches.search(CANDIDATES + limit, _budget(query), thorough=thorough)
    else:
        matches.search(HOOK_CANDIDATES + limit, POSTINGS, thorough=False)
    spreading.spread_to_neighbours(matches)
    # To a sentence model, all stack traces mean much the same.
    if is_asked and not query.is_trace and os.path.exists(store.env.dirs.semantic):
        from rainman_core.search.semantic.fusion import add_meaning

        add_meaning(store, matches)
    _drop_accidents(matches)
    spreading.spread_along_links(store, matches)
    lead_with_outcomes(store, matches)
    best = matches.best()
    kept = [match for match in best if match.relevance >= LEAST_SHARE_OF_BEST * best[0].relevance]
    is_exact = any("key" in match.parts for match in kept)
    rerank = is_asked and preset != "classic" and not is_exact
    return best_hits(store, query, kept, limit, now, preset, rerank=rerank)


def _budget(query: Query) -> int:
    """How many postings to read. A long query spreads them thin, and so does a large store."""
    needs = [len(query.weights) / _USUAL_TERMS, (query.size / _USUAL_SIZE) ** 0.5]
    return round(POSTINGS * math.prod(min(max(need, 1.0), _MOST_GROWTH) for need in needs))


def best_hits(
    store: Store,
    query: Query,
    matches: Sequence[Match],
    limit: int,
    now: float,
    preset: str,
    *,
    rerank: bool = False,
) -> list[Hit]:
    """Score the matches that have a chance. Of two with one id, the nearer layer's counts."""
    in_period = named_period(query.text, now)
    weight = scoring.activation_weight(query)

    def estimate(match: Match) -> float:
        return scoring.estimate(match, now, weight, in_period=in_period(match.timestamp))

    ranked = sorted(matches, key=estimate, reverse=True)
    if rerank:
        from rainman_core.search import reranking

        ranked = _contenders(ranked, reranking.DEPTH, limit)
        reranking.rerank(query, ranked, now)
        ranked.sort(key=estimate, reverse=True)
    contenders = _contenders(ranked, 0, limit)
    best = max((match.relevance for match in matches), default=0.0)
    hits: dict[str, Hit] = {}
    contenders.sort(key=lambda match: -query.layers.index(match.layer))
    for match, memory in with_memories(store, contenders):
        if preset == "classic":
            explain = scoring.classic(memory, match, now, best)
        else:
            explain = scoring.actr(memory, match, now, weight)
        explain["factors"] = scoring.factors(memory, in_period=in_period(memory.timestamp))
        if rerank:
            found = match.factors | {"files": reranking.files_factor(memory.file_refs, match)}
            explain["factors"] |= {name: each for name, each in found.items() if each != 1.0}
        explain["terms"] = match.terms
        if query.guesses:
            explain["guesses"] = query.guesses
        hits[memory.id] = Hit(memory, scoring.total(explain), explain)
    _demote_repeats(sorted(hits.values(), key=_order))
    return _demote_stale(store, sorted(hits.values(), key=_order), limit)


def _contenders(ranked: list[Match], least: int, limit: int) -> list[Match]:
    """Sections are about to be demoted, so they must not take the places of the rest."""
    sections = [match for match in ranked if match.form == "section"]
    others = [match for match in ranked if match.form != "section"]
    kept = {*sections[:limit], *others[: max(least, limit + _CONTENDERS)]}
    return [match for match in ranked if match in kept]


def _demote_repeats(hits: list[Hit]) -> None:
    """A manual, a report or a conversation has many passages, and would crowd out the rest."""
    sections = [hit for hit in hits if hit.memory.form == "section"]
    for earlier, hit in enumerate(sections):
        _demote(hit, "repetition", scoring.REPETITION_FACTOR**earlier)
    for hit in passages.second_hand(hits):
        _demote(hit, "second-hand", scoring.SECOND_HAND_FACTOR)
    for hit, earlier in passages.repeats(hits):
        _demote(hit, "repetition", scoring.REPETITION_FACTOR**earlier)


def _demote_stale(store: Store, hits: list[Hit], limit: int) -> list[Hit]:
    """Looking at files is slow and can only lower a score, so stop once the rest cannot get in."""
    checked: list[Hit] = []
    for hit in hits:
        if len(checked) >= limit and hit.score <= checked[limit - 1].score:
            break
        _demote(hit, "staleness", staleness.check(hit.memory, store.env.project).factor)
        checked = sorted([*checked, hit], key=_order)
    return checked[:limit]


def _demote(hit: Hit, reason: str, factor: float) -> None:
    if factor != 1.0:
        hit.explain["factors"][reason] = factor
        hit.score = scoring.total(hit.explain)


def _order(hit: Hit) -> tuple[float, float, str]:
    return -hit.score, -hit.memory.timestamp, hit.memory.id


def _drop_accidents(matches: Matches) -> None:
    """One shared word that is a small part of the query is chance, and no answer."""
    for found in matches.found.values():
        for doc, match in list(found.items()):
            is_lone = len(match.terms) == 1 and len(match.parts) == 1
            if is_lone and matches.query.coverage(match.terms) < LEAST_LONE_COVERAGE:
                del found[doc]
