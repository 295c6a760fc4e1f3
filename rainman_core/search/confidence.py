"""The bar for unasked recall, where a wrong memory costs more than a missing one."""

from __future__ import annotations

from rainman_core.common_words import common_terms
from rainman_core.search.matching import Matches
from rainman_core.search.query import Query
from rainman_core.search.recall import best_hits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.engine import Engine
    from rainman_core.filters import Filter
    from rainman_core.search.hit import Hit


def sure_hits(engine: Engine, prompt: str, where: Filter) -> list[Hit]:
    def work() -> list[Hit]:
        query = Query(engine.store.layers_for(where), prompt)
        matches = Matches(query, where)
        matches.search(20, thorough=False)
        sure = [
            match
            for match in matches.best(3)
            if len(match.terms.keys() - common_terms()) >= 2 and query.coverage(match.terms) > 0.5
        ]
        return best_hits(engine, query, sure, 3, engine.now())

    return engine.store.reading(work)
