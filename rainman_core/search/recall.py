"""Asked recall: match, spread, score, and leave out what does not bear on the query."""

from __future__ import annotations

from rainman_core import staleness
from rainman_core.search import scoring, spreading
from rainman_core.search.hit import Hit
from rainman_core.search.matching import CANDIDATES, Matches
from rainman_core.search.periods import named_period
from rainman_core.search.query import Query

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from rainman_core.engine import Engine
    from rainman_core.filters import Filter
    from rainman_core.search.matching import Match

# Boosts are small, so only this many matches beyond the limit can still rise into it.
_CONTENDERS = 20
LEAST_SHARE_OF_BEST = 0.2
LEAST_LONE_COVERAGE = 0.15


def recall(
    engine: Engine,
    text: str,
    limit: int,
    where: Filter,
    *,
    now: float,
    files: Sequence[str],
    keys: Sequence[str],
    forgiving: bool,
) -> list[Hit]:
    query = Query(engine.store.layers_for(where), text, files=files, keys=keys)
    if forgiving and len(query.frequencies) < len(query.emphasis):
        from rainman_core.search.spelling import correct

        correct(query)
    matches = Matches(query, where)
    matches.search(CANDIDATES + limit, thorough=engine.store.patient)
    spreading.spread_to_neighbours(matches)
    _drop_accidents(matches)
    spreading.spread_along_links(engine.store, matches)
    best = matches.best(limit + _CONTENDERS)
    kept = [match for match in best if match.relevance >= LEAST_SHARE_OF_BEST * best[0].relevance]
    return scored(engine, query, kept, now)[:limit]


def scored(engine: Engine, query: Query, matches: Sequence[Match], now: float) -> list[Hit]:
    """The matches as hits, best first. Of two with one id, the nearer layer's counts."""
    is_classic = engine.settings["scoring"] == "classic"
    is_in_period = named_period(query.text, now)
    best = max((match.relevance for match in matches), default=0.0)
    hits: dict[str, Hit] = {}
    for layer in reversed(query.layers):
        own = {match.doc: match for match in matches if match.layer is layer}
        for doc, memory in engine.store.load(layer, own).items() if own else ():
            match = own[doc]
            if is_classic:
                explain = scoring.classic(memory, match, now, best)
            else:
                explain = scoring.actr(memory, match, now)
            explain["factors"] = scoring.factors(
                memory,
                staleness=staleness.check(memory, engine.project).factor,
                in_period=bool(is_in_period and is_in_period(memory.timestamp)),
            )
            explain["terms"] = match.terms
            if query.guesses:
                explain["guesses"] = query.guesses
            hits[memory.id] = Hit(memory, scoring.total(explain), explain)
    return sorted(hits.values(), key=lambda hit: (-hit.score, -hit.memory.timestamp, hit.memory.id))


def _drop_accidents(matches: Matches) -> None:
    """One shared word that is a small part of the query is chance, and no answer."""
    for found in matches.found.values():
        for doc, match in list(found.items()):
            is_lone = len(match.terms) == 1 and len(match.parts) == 1
            if is_lone and matches.query.coverage(match.terms) < LEAST_LONE_COVERAGE:
                del found[doc]
