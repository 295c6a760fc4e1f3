"""The activity view: what each session learned and was given, and what that cost."""

from __future__ import annotations

from collections import Counter
from itertools import islice

from rainman.viewer.asked import Asked
from rainman.viewer.listing import Json, group_row, row
from rainman.viewer.relatives import by_conversation, subject_of
from rainman_core.engine import Engine
from rainman_core.memory import Memory
from rainman_core.model.filters import EVERYTHING
from rainman_core.project.activity import (
    GUARD_OUTCOMES,
    REASONS,
    REPLIES,
    SHOWN_EVENTS,
    SessionLog,
    session_logs,
)
from rainman_core.project.describe import one_line

_MOST_SESSIONS = 100
_MOST_EVENTS = 300
_MOST_ROWS_PER_EVENT = 30
_TOPIC_CHARS = 140
_OTHER_COSTS = {"window": "the standing instruction", "guard": "stopped calls"}
_OUTCOMES = {"helped": "followed, and the error went away", "failed": "followed, in vain"}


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
        if entry["event"] == "learn":
            groups = by_conversation(memories)[:_MOST_ROWS_PER_EVENT]
            kept, rows = {}, [group_row(engine, group) for group in groups]
        else:
            kept = log.kept(entry)
            rows = [as_it_was(each, entry, kept) for each in memories[:_MOST_ROWS_PER_EVENT]]
        return {
            "at": entry["at"],
            "why": _reason(entry) if entry["event"] == "push" else "",
            "guard": GUARD_OUTCOMES.get(entry.get("why", ""), ""),
            "cause": kept.get("cause", ""),
            "chars": entry.get("chars", 0),
            "count": len(ids),
            "gone": len(set(ids) - found.keys()),
            "rows": rows,
            "brief": kept.get("text", ""),
            "recovery": entry.get("why") == "recovery",
            "mentions": list(found),
        }

    def as_it_was(memory: Memory, entry: Json, kept: Json) -> Json:
        then = kept.get("memories", {}).get(memory.id) or _text_at(memory, entry["at"])
        shown = row(engine, memory, "" if then == memory.content else then)
        since = ["edited since"] * (then != memory.content) + shown["caveats"]
        outcome = outcomes.get((entry["at"], memory.id))
        return shown | {"caveats": since, "notes": [_OUTCOMES[outcome]] if outcome else []}

    log = SessionLog(engine.env, asked.text("id"))
    events = _events(log)
    judged = (entry for entry in log.entries() if entry.get("event") == "outcome")
    outcomes = {(entry["push"], *entry["ids"]): entry["why"] for entry in judged}
    described = engine.reading(lambda: list(map(describe, events[-_MOST_EVENTS:])))
    earlier = len(events) - len(described)
    return _summary(engine, log, events) | {"events": described, "earlier": earlier}


def _text_at(memory: Memory, at: float) -> str:
    """For a push whose words were not kept. An imported revision's time can be anything."""
    later = (
        old for old in memory.history if isinstance(t := old.get("at"), int | float) and t >= at
    )
    return next((str(old.get("content", "")) for old in later), memory.content)


def _events(log: SessionLog) -> list[Json]:
    shown = (entry for entry in log.entries() if entry.get("event") in SHOWN_EVENTS)
    return _joined([entry for entry in shown if entry.get("why") not in REPLIES])


def _joined(events: list[Json]) -> list[Json]:
    """What was learned between two pushes is one event, so that a conversation is one row."""
    joined: list[Json] = []
    for entry in events:
        if joined and entry["event"] == joined[-1]["event"] == "learn":
            ids = [*joined[-1].get("ids", ()), *entry.get("ids", ())]
            joined[-1]["ids"] = list(dict.fromkeys(ids))
        else:
            joined.append(entry)
    return joined


def _reason(entry: Json) -> str:
    why = str(entry.get("why", ""))
    return REASONS.get(why, why)


def _summary(engine: Engine, log: SessionLog, events: list[Json]) -> Json:
    pushes = [entry for entry in events if entry["event"] == "push"]
    costs: Counter[str] = Counter()
    for entry in log.entries():  # all that the week's account counts
        if chars := entry.get("chars"):
            costs[_OTHER_COSTS.get(entry.get("event", "")) or _reason(entry)] += chars
    episodes = engine.select(EVERYTHING.but(key=f"session:{log.session_id}", kinds=["episode"]), 1)
    return {
        "id": log.session_id,
        "topic": next((one_line(subject_of(each), _TOPIC_CHARS) for each in episodes), ""),
        "started": events[0]["at"] if events else 0,
        "learned": sum(len(entry.get("ids", ())) for entry in events if entry["event"] == "learn"),
        "pushes": len(pushes),
        "chars": costs.total(),
        "costs": costs.most_common(),
    }
