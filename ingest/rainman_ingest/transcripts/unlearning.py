"""Take back what was learned: from an import that is undone, or from turns that were rewound.

A host's reader reports a rewind as a span of time. What was stored in that span is removed and the
session is read again without it, so the timeline and the extractors need no way to undo. A memory
stays if the user has pinned or shared it, or another session has taught it too.
"""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any

from rainman_core.engine import Engine
from rainman_core.memory import Memory, sessions_of
from rainman_core.model import marks
from rainman_core.model.filters import EVERYTHING
from rainman_ingest.events import Span, is_within

# No text is among them, so that `forget` has nothing to find in a record of a change.
_FIELDS = ("state", "provisional", "pinned", "trust", "expires", "links", "keys")
_COUNTS = ("helped", "misled", "recall_count")
_REVISED_AT = "revised_at"


@dataclass
class Change:
    """What an event did to an older memory: for each field, its value before and after."""

    id: str
    time: float
    fields: dict[str, tuple[Any, Any]]


def change_between(before: Memory, after: Memory, time: float) -> Change | None:
    """None for a new text, which the fields alone could not take back."""
    old, new = _standing(before), _standing(after)
    fields = {name: (old[name], new[name]) for name in old if old[name] != new[name]}
    return Change(after.id, time, fields) if fields and before.content == after.content else None


def unlearn(engine: Engine, memories: Sequence[Memory]) -> int:
    """Remove memories, and with them what they did to the ones that they replaced or doubted."""
    gone = {memory.id for memory in memories}
    for memory in memories:
        replaced = [to for to, kind in memory.links.items() if kind == "supersedes"]
        engine.update_many([to for to in replaced if to not in gone], partial(_restore, memory))
        for name in marks.PROPOSALS:
            doubted = engine.select(EVERYTHING.but(key=marks.key(name, memory.id)))
            engine.update_many([each.id for each in doubted], partial(_trust_again, memory.id))
    return engine.remove(gone)


def unlearn_turns(
    engine: Engine, session_id: str, spans: Sequence[Span], changes: Sequence[Change]
) -> None:
    """A memory stays if the user has since pinned or shared it, or another session taught it."""
    own = EVERYTHING.but(key=f"session:{session_id}")
    learned = [m for m in engine.select(own) if m.origin and is_within(m.timestamp, spans)]
    kept = [memory for memory in learned if _is_adopted(memory, session_id)]
    ended = {to for memory in kept for to, kind in memory.links.items() if kind == "supersedes"}
    for change in reversed(changes):
        if is_within(change.time, spans) and change.id not in ended:
            engine.update(change.id, partial(_revert, change))
    # An episode that those turns rewrote is learned afresh as the session is read again.
    rewritten = [
        episode
        for episode in engine.select(own.but(kinds=["episode"]))
        if is_within(episode.metadata.get(_REVISED_AT, -1), spans)
    ]
    unlearn(engine, [m for m in learned + rewritten if not _is_adopted(m, session_id)])


def _is_adopted(memory: Memory, session_id: str) -> bool:
    inherits_pin = "supersedes" in memory.links.values()
    is_shared = memory.layer == "project" or set(sessions_of(memory)) != {session_id}
    return is_shared or (memory.pinned and not inherits_pin)


def _standing(memory: Memory) -> dict[str, Any]:
    fields = {name: deepcopy(getattr(memory, name)) for name in _FIELDS + _COUNTS}
    return fields | {_REVISED_AT: memory.metadata.get(_REVISED_AT, -1.0)}


def _revert(change: Change, memory: Memory) -> None:
    """A field that someone has changed again since is left as it is."""
    current = _standing(memory)
    for name, (before, after) in change.fields.items():
        if name in current and current[name] == after:
            (memory.metadata if name == _REVISED_AT else vars(memory))[name] = before


def _restore(successor: Memory, memory: Memory) -> None:
    if memory.state == "superseded":
        memory.state, memory.pinned = "active", memory.pinned or successor.pinned
        memory.metadata.pop(_REVISED_AT, None)


def _trust_again(doubter: str, memory: Memory) -> None:
    marks.remove(memory, *marks.PROPOSALS, other=doubter)
