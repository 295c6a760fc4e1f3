"""When nothing active answers, what has only faded from disuse may: a fact needed once a year."""

from __future__ import annotations

from rainman_core.model import marks
from rainman_core.model.filters import ACTIVE
from rainman_core.search.query import Query
from rainman_core.search.recall import recall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from rainman_core.model.filters import Filter
    from rainman_core.search.hit import Hit
    from rainman_core.store.store import Store

NOTICE = "Nothing active answers this as well, so the archive was searched too."
_MOST_HITS = 2
_LOOKED_AT = 5
_MARGIN = 1.1


def faded_answers(
    store: Store, text: str, keys: Sequence[str], active: list[Hit], where: Filter, now: float
) -> list[Hit]:
    """Those that match better than every active hit, and on words that each of them lacks."""
    handle, settings = f"key:{marks.key(marks.FADED)}", store.env.settings
    archived = settings.policy.narrow(where.but(states=["archived"]), now)

    def search() -> list[Hit]:
        layers = store.layers_for(archived)
        if not any(layer.index.docs_by_handle(handle, 1) for layer in layers):
            return []
        query, preset = Query(layers, text, keys=keys), settings["scoring"]
        return recall(
            store, query, _LOOKED_AT, archived, now, preset, forgiving=False, thorough=False
        )

    found = store.searching(search) if where.states == ACTIVE.states else []
    answers = [
        hit
        for hit in found
        if marks.has(hit.memory, marks.FADED)
        and not (marks.has(hit.memory, marks.WRONG) or hit.memory.misled > hit.memory.helped)
        and settings.policy.may_serve(hit.memory, now)
        and all(_is_better(hit, other) for other in active)
    ][:_MOST_HITS]
    for hit in answers:
        hit.explain["archive"] = True
    return answers


def notice(hits: Sequence[Hit]) -> str:
    return NOTICE if any("archive" in hit.explain for hit in hits) else ""


def _is_better(hit: Hit, other: Hit) -> bool:
    says_more = not hit.explain["terms"].keys() <= other.explain["terms"].keys()
    return says_more and _own_relevance(hit) > _MARGIN * _own_relevance(other)


def _own_relevance(hit: Hit) -> float:
    return float(sum(hit.explain["parts"].get(part, 0.0) for part in ("terms", "key")))
