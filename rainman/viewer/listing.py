"""Memories as rows: the list, a search, and the review queue."""

from __future__ import annotations

import os
import re
from collections.abc import Container
from typing import Any

from rainman.viewer.asked import LONGEST_LIST, Asked
from rainman.viewer.relatives import by_conversation, conversation_of, subject_of
from rainman_core import service
from rainman_core.engine import Engine
from rainman_core.lifecycle import review
from rainman_core.lifecycle.overview import lessons_first
from rainman_core.memory import CATEGORIES, KINDS, LAYERS, STATES, TRUST_LEVELS, Memory
from rainman_core.model import conversation
from rainman_core.model.filters import EVERYTHING, Filter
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
_SHORTEST_ID = 4
_MOST_READ = 20_000


def overview(engine: Engine, asked: Asked) -> Json:
    return {
        "project": os.path.basename(engine.project.root),
        "by": asked.by,
        "paused": is_paused(engine.env),
        "problems": engine.problems()[:3],
        "waiting": len(review.pending(engine)),
        "shares": engine.project.shares_memories(),
        "stored": {state: _has_any(engine, state) for state in STATES},
        "choices": {"category": CATEGORIES, "kind": KINDS, "layer": LAYERS, "trust": TRUST_LEVELS},
    }


def _has_any(engine: Engine, state: str) -> bool:
    return any(
        engine.select(engine.settings.policy.narrow(Filter(states=[state]), engine.now()), 1)
    )


def listing(engine: Engine, asked: Asked) -> Json:
    """Looking is not a use: a search here strengthens nothing."""
    query, limit = asked.text("query").strip(), asked.limit(50, _MOST_ROWS)
    if query:
        return _search(engine, query, min(limit, _MOST_HITS), asked.where())
    where, read = _served(engine, asked), limit + 1
    while True:  # many passages make one row
        found = lessons_first(engine, where, read, "last_used")
        groups = by_conversation(found)
        if len(groups) > limit or len(found) < read or read >= _MOST_READ:
            break
        read *= 4
    rows = [group_row(engine, conversation_of(engine, g[0], where)) for g in groups[:limit]]
    return {"rows": rows, "more": limit < len(groups) and limit < _MOST_ROWS}


def _search(engine: Engine, query: str, limit: int, where: Filter) -> Json:
    """An id, or its start, finds its memory in any state."""
    is_one_word = len(query) >= _SHORTEST_ID and " " not in query
    starts = {query, query.lower()} if is_one_word else set()
    ids = sorted(id for start in starts for id in engine.ids_starting_with(start, limit))
    named = engine.find_many(ids, engine.settings.policy.narrow(EVERYTHING, engine.now()))
    found = service.recall(engine, query, limit, where, track=False)
    hits = {hit.memory.id: hit for hit in found if hit.memory.id not in named}
    rows = [row(engine, memory) for memory in named.values()]
    for group in by_conversation(hit.memory for hit in hits.values()):
        rows.append(_hit_row(engine, hits[group[0].id]) | _members(group))
    return {"rows": rows, "more": limit <= len(found) < _MOST_HITS}


def group_row(engine: Engine, members: list[Memory]) -> Json:
    """It reads as the request that began the conversation, and is dated by its end."""
    first = members[0]
    if first.kind != "episode":
        return row(engine, first)
    ended = age(max(member.timestamp for member in members), engine.now())
    return row(engine, first, subject_of(first)) | _members(members) | {"age": ended}


def _members(members: list[Memory]) -> Json:
    several = {"form": "conversation", "notes": [f"{len(members)} passages"]} if members[1:] else {}
    return {"ids": [member.id for member in members]} | several


def matching(engine: Engine, asked: Asked) -> list[str]:
    """The ids of all that the filters let through, to act on."""
    found = lessons_first(engine, _served(engine, asked), LONGEST_LIST, "last_used")
    return [memory.id for memory in found]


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


def row(engine: Engine, memory: Memory, text: str = "") -> Json:
    return {
        "id": memory.id,
        "pieces": [one_line(text or conversation.point(memory) or memory.content, _ROW_CHARS)],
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
