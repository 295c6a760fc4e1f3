"""Asked recall: BM25 over all layers, ordered by ACT-R."""

from __future__ import annotations

import math
from collections import Counter

from rainman_core.search.activation import MAX_REHEARSAL, activation
from rainman_core.search.hit import Hit
from rainman_core.terms import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from rainman_core.engine import Engine
    from rainman_core.filters import Filter
    from rainman_core.store.layers import Layer

MAX_TERMS = 32
POSTINGS_BUDGET = 20_000
CANDIDATES = 100


def recall(
    engine: Engine,
    query: str,
    limit: int,
    where: Filter,
    *,
    now: float,
    files: Sequence[str],
    keys: Sequence[str],
    forgiving: bool,
) -> list[Hit]:
    layers = engine.store.layers_for(where)
    counts = Counter(terms(" ".join([query, *files])))
    frequencies: Counter[str] = Counter()
    for layer in layers:
        frequencies.update(layer.index.postings.frequencies(counts))
    totals = [layer.index.postings.totals() for layer in layers]
    size = sum(documents for documents, _ in totals) or 1
    mean_length = sum(length for _, length in totals) / size or 1
    weights = {
        term: (1 + math.log(counts[term])) * math.log(1 + (size - count + 0.5) / (count + 0.5))
        for term, count in sorted(frequencies.items(), key=lambda item: item[1])[:MAX_TERMS]
    }
    hits: dict[str, Hit] = {}
    for layer in reversed(layers):
        docs = _candidates(layer, weights, where, max(limit, CANDIDATES))
        texts = layer.index.postings.terms_of(docs)
        for doc, memory in engine.store.load(layer, texts).items():
            relevance = _bm25(texts[doc].split(), weights, mean_length)
            boost = 0.25 * activation(memory, now) / MAX_REHEARSAL + 0.1 * memory.importance
            score = relevance * (1 + boost) * (1.0 if layer.name == "global" else 1.2)
            hits[memory.id] = Hit(memory, score, {"relevance": relevance, "boost": boost})
    return sorted(hits.values(), key=lambda hit: -hit.score)[:limit]


def _candidates(layer: Layer, weights: dict[str, float], where: Filter, count: int) -> list[int]:
    scores: dict[int, float] = {}
    budget = POSTINGS_BUDGET
    for term, weight in weights.items():
        docs = layer.index.postings.documents_with(term, budget) if budget else []
        budget -= len(docs)
        for doc in docs:
            scores[doc] = scores.get(doc, 0.0) + weight
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    found: list[int] = []
    for start in range(0, len(ranked), count):
        found += layer.index.passing(ranked[start : start + count], where)
        if len(found) >= count:
            break
    return found


def _bm25(words: list[str], weights: dict[str, float], mean_length: float) -> float:
    damping = 1.2 * (0.25 + 0.75 * len(words) / mean_length)
    counts = Counter(word for word in words if word in weights)
    return sum(weights[term] * count * 2.2 / (count + damping) for term, count in counts.items())
