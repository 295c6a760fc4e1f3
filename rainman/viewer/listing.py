"""Memories as rows: the list, a search, and the review queue."""

from __future__ import annotations

import os
import re
from collections.abc import Container
from typing import Any

from rainman.viewer.asked import Asked
from rainman_core import service
from rainman_core.engine import Engine
from rainman_core.lifecycle import review
from rainman_core.lifecycle.overview import lessons_first
from rainman_core.memory import CATEGORIES, KINDS, LAYERS, TRUST_LEVELS, Memory
from rainman_core.model.filters import Filter
from rainman_core.project.describe import age, caveats, one_line
from rainman_core.project.pause import is_paused
from rainman_core.search.arithmetic import arithmetic
from rainman_core.search.hit import Hit
from rainman_core.text.terms import terms

Json = dict[str, Any]

_ROW_CHARS = 220
_MOST_ROWS = 2_000
_MOST_HITS = 100
_MOST_QUEUED = 200


def overview(engine: Engine, asked: Asked) -> Json:
    return {
        "project": os.path.basename(engine.project.root),
        "by": asked.by,
        "paused": is_paused(engine.env),
        "problems": engine.problems()[:3],
        "waiting": len(review.pending(engine)),
        "choices": {"category": CATEGORIES, "kind": KINDS, "layer": LAYERS, "trust": TRUST_LEVELS},
    }


def listing(engine: Engine, asked: Asked) -> Json:
    """Looking is not a use: a search here strengthens nothing."""
    query, limit = asked.text("query").strip(), asked.limit(50, _MOST_ROWS)
    if query:
        hits = service.recall(engine, query, min(limit, _MOST_HITS), asked.where(), track=False)
        rows = [_hit_row(engine, hit) for hit in hits]
        return {"rows": rows, "more": limit <= len(rows) < _MOST_HITS}
    found = lessons_first(engine, _served(engine, asked), limit + 1, "last_used")
    rows = [row(engine, memory) for memory in found[:limit]]
    return {"rows": rows, "more": limit < len(found) <= _MOST_ROWS}


def count(engine: Engine, asked: Asked) -> int:
    """Apart from the list, which need not wait while a large store is counted."""
    return engine.count(_served(engine, asked))


def _served(engine: Engine, asked: Asked) -> Filter:
    return engine.settings.policy.narrow(asked.where(), engine.now())


def queue(engine: Engine, asked: Asked) -> list[Json]:
    def whole(memory: Memory) -> Json:
        return row(engine, memory) | {"pieces": [memory.content]}

    return [
        {
            "id": item.id,
            "question": item.question,
            "shown": item.wording,
            "memory": whole(item.memory),
            "other": item.other and whole(item.other),
        }
        for item in review.pending(engine)[:_MOST_QUEUED]
    ]


def row(engine: Engine, memory: Memory) -> Json:
    return {
        "id": memory.id,
        "pieces": [one_line(memory.content, _ROW_CHARS)],
        "category": memory.category,
        "form": (memory.form or memory.kind).replace("_", " "),
        "layer": memory.layer,
        "pinned": memory.pinned,
        "age": age(memory.timestamp, engine.now()),
        "caveats": caveats(memory, engine.project),
    }


def _hit_row(engine: Engine, hit: Hit) -> Json:
    text = " ".join(hit.excerpt(_ROW_CHARS * 2 // 3).split())
    score = {name: hit.explain[name] for name in ("parts", "boosts", "factors")}
    return row(engine, hit.memory) | {
        "pieces": _pieces(text, hit.explain["terms"]),
        "score": score | {"total": hit.score, "lines": arithmetic(hit)},
    }


def _pieces(text: str, matched: Container[str]) -> list[str]:
    """The text, cut so that every second piece is a word that matched."""
    cuts = [0]
    for word in re.finditer(r"\w+", text):
        if any(term in matched for term in terms(word[0])):
            cuts += word.span()
    return [text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True)]
