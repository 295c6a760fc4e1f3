"""Adding nearness in meaning to the relevance that words gave."""

import warnings

from rainman_core.search.matching import Matches
from rainman_core.search.semantic.choice import Unavailable, chosen, require_packages
from rainman_core.store.store import Store

# What a cosine of 1 is worth, where the best match by words is worth 1.
MEANING_WEIGHT = 1.5
# Unrelated texts reach the first cosine. From the second, meaning alone makes a match.
UNRELATED_COSINE = 0.1
LEAST_COSINE = 0.3
_LEAST_SCALE = 0.1
_CANDIDATES = 30
_LOOKED_AT = 2_000

_told: set[str] = set()


def add_meaning(store: Store, matches: Matches) -> None:
    """If the model or the vectors are not ready, warn once and leave the matches as they are."""
    try:
        choice = chosen(store.env.dirs)
        if choice is None or not matches.query.emphasis:
            return
        require_packages()
        from rainman_core.search.semantic.similarity import similarities

        by_layer = similarities(store, choice, list(matches.found), matches.query.text)
    except (Unavailable, ImportError) as error:
        if str(error) not in _told:
            _told.add(str(error))
            warnings.warn(f"recall went by words alone: {error}", stacklevel=2)
        return
    scale = max([_LEAST_SCALE, *(match.parts["terms"] for match in matches.best())])
    for layer, near in by_layer.items():
        matches.include_best(layer, near.above(LEAST_COSINE, _LOOKED_AT), _CANDIDATES)
        for doc, match in matches.found[layer].items():
            nearness = near.of(doc) - UNRELATED_COSINE
            if nearness > 0 and (match.relevance or near.of(doc) >= LEAST_COSINE):
                match.add("meaning", scale * MEANING_WEIGHT * nearness)
