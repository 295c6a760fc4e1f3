"""The activity view: what each session learned and was given, and what that cost."""

from __future__ import annotations

from collections import Counter
from itertools import islice

from rainman.viewer.asked import Asked
from rainman.viewer.listing import Json, row
from rainman_core.engine import Engine
from rainman_core.model.filters import EVERYTHING
from rainman_core.project.activity import (
    GUARD_OUTCOMES,
    REASONS,
    SHOWN_EVENTS,
    SessionLog,
    session_logs,
)
from rainman_core.project.describe import one_line

_MOST_SESSIONS = 100
_MOST_EVENTS = 300
_MOST_ROWS_PER_EVENT = 30
_TOPIC_CHARS = 140


def sessions(engine: Engine, asked: Asked) -> list[Json]:
    def summarise() -> list[Json]:
        logs = ((log, _events(log)) for log in session_logs(engine.env))
        active = ((log, events) for log, events in logs if events)
        return [_summary(engine, log, events) for log, events in islice(active, _MOST_SESSIONS)]

    return engine.reading(summarise)


def session(engine: Engine, asked: Asked) -> Json:
    def describe(entry: Json) -> Json:
        ids = entry.get("ids", [])
        found = engine.find_many(ids)
        memories = sorted(found.values(), key=lambda memory: memory.kind != "lesson")
        is_recovery = entry.get("why") == "recovery"
        return {
            "at": entry["at"],
            "why": _reason(entry) if entry["event"] == "push" else "",
            "guard": GUARD_OUTCOMES.get(entry.get("why", ""), ""),
            "chars": entry.get("chars", 0),
            "count": len(ids),
            "gone": len(set(ids) - found.keys()),
            "rows": [row(engine, memory) for memory in memories[:_MOST_ROWS_PER_EVENT]],
            "brief": log.kept(entry).get("text", "") if is_recovery else None,
        }

    log = SessionLog(engine.env, asked.text("id"))
    events = _events(log)
    described = engine.reading(lambda: list(map(describe, events[-_MOST_EVENTS:])))
    earlier = len(events) - len(described)
    return _summary(engine, log, events) | {"events": described, "earlier": earlier}


def _events(log: SessionLog) -> list[Json]:
    return [entry for entry in log.entries() if entry.get("event") in SHOWN_EVENTS]


def _reason(entry: Json) -> str:
    why = str(entry.get("why", ""))
    return REASONS.get(why, why)


def _summary(engine: Engine, log: SessionLog, events: list[Json]) -> Json:
    pushes = [entry for entry in events if entry["event"] == "push"]
    costs: Counter[str] = Counter()
    for entry in pushes:
        costs[_reason(entry)] += entry.get("chars", 0)
    episodes = engine.select(EVERYTHING.but(key=f"session:{log.session_id}", kinds=["episode"]), 1)
    return {
        "id": log.session_id,
        "topic": next((one_line(memory.content, _TOPIC_CHARS) for memory in episodes), ""),
        "started": events[0]["at"] if events else 0,
        "learned": sum(len(entry.get("ids", ())) for entry in events if entry["event"] == "learn"),
        "pushes": len(pushes),
        "chars": costs.total(),
        "costs": costs.most_common(),
    }
