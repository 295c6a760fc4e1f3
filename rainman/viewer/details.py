"""Everything about one memory, for the side panel."""

from __future__ import annotations

from copy import copy

from rainman.viewer.asked import Asked
from rainman.viewer.listing import Json, row
from rainman.viewer.relatives import answer_in, conversation_of, ids_in, neighbours
from rainman_core.engine import Engine
from rainman_core.lifecycle import guards
from rainman_core.memory import Memory, sessions_of
from rainman_core.model.filters import EVERYTHING, Filter
from rainman_core.project import staleness
from rainman_core.search.activation import DAY, activation
from rainman_core.system.errors import NotFound
from rainman_ingest.hosts import agent_of

_MOST_LINKS = 30
_MOST_FILES = 40
_DAYS_AHEAD = 30
_CURVE_STEPS = 80
_FILE_STATES = {"all_gone": "gone", "unseen": "not found here", "changed": "changed a lot"}


def details(engine: Engine, asked: Asked) -> Json:
    memory = named(engine, asked)
    fields = ("content", "title", "kind", "state", "trust", "author", "source", "timestamp", "tags")
    counts = ("importance", "recall_count", "helped", "misled", "expires")
    shown = row(engine, memory)
    passages = conversation_of(engine, memory, Filter(states=[memory.state]))
    listed = {each.id for each in passages}
    return shown | {
        "passages": [row(engine, each, answer_in(each)) for each in passages if passages[1:]],
        "neighbours": [
            {"shared": name, "memory": row(engine, other)}
            for name, others in neighbours(engine, memory).items()
            for other in others
            if other.id not in listed
        ],
        "mentions": ids_in(engine, memory.content, *shown["caveats"]),
        **{name: getattr(memory, name) for name in (*fields, *counts)},
        "agent": agent_of(memory),
        "sessions": sessions_of(memory),
        "guard": _guard(engine, memory),
        "files": _files(engine, memory),
        "links": _links(engine, memory, listed),
        "history": [
            {"content": str(old.get("content", "")), "at": old.get("at"), "by": old.get("by")}
            for old in reversed(memory.history)
        ],
        "activation": _curve(memory, engine.now()),
    }


def named(engine: Engine, asked: Asked) -> Memory:
    """By its whole id. Once a memory is gone, its id may be the start of another's."""
    memory = engine.find(asked.text("id"))
    if memory is None:
        raise NotFound("this memory is gone")
    return memory


def _guard(engine: Engine, memory: Memory) -> Json | None:
    guard = guards.guard_of(engine, memory)
    return guard_state(guard) if guard or guards.can_carry_one(engine, memory) else None


def guard_state(guard: guards.Guard | None) -> Json:
    return {"check": guard.check if guard else "", "on": bool(guard and guard.is_on)}


def _files(engine: Engine, memory: Memory) -> list[Json]:
    def state_of(path: str) -> str:
        if path not in staleness.checked_paths(memory):
            return ""
        citing_one = copy(memory)
        citing_one.file_refs = [path]
        return _FILE_STATES.get(staleness.check(citing_one, engine.project).state, "fresh")

    return [{"path": path, "state": state_of(path)} for path in memory.file_refs[:_MOST_FILES]]


def _links(engine: Engine, memory: Memory, listed: set[str]) -> list[Json]:
    def link(kind: str, other: Memory, *, inward: bool) -> Json:
        return {"kind": kind, "inward": inward, "memory": row(engine, other)}

    shown = [id for id, kind in memory.links.items() if kind != "related" or id not in listed]
    targets = engine.find_many(shown[:_MOST_LINKS]).values()
    sources = engine.select(EVERYTHING.but(links_to=memory.id), _MOST_LINKS)
    return [link(memory.links[other.id], other, inward=False) for other in targets] + [
        link(other.links[memory.id], other, inward=True)
        for other in sources
        if other.links[memory.id] != memory.links.get(other.id)
    ]


def _curve(memory: Memory, now: float) -> Json:
    """From its making until a month ahead, with a point on each side of every use."""
    start, end = min(memory.timestamp, now), now + _DAYS_AHEAD * DAY
    uses = [at for at in memory.uses if start <= at <= now]
    moments = {start + (end - start) * (step / _CURVE_STEPS) for step in range(_CURVE_STEPS + 1)}
    moments |= {now, *uses, *(max(at - 1, start) for at in uses)}
    points = [(at, round(activation(memory, at), 3)) for at in sorted(moments)]
    return {"now": now, "level": activation(memory, now), "uses": uses, "points": points}
