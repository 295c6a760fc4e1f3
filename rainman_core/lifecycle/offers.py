"""Which of this user's lessons the team would gain most from."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass
from itertools import islice
from typing import Any

from rainman_core.engine import Engine
from rainman_core.memory import Memory
from rainman_core.model import marks
from rainman_core.model.filters import Filter
from rainman_core.model.forms import form_of
from rainman_core.project import staleness
from rainman_core.write import duplicates

_LAYER = "project"


@dataclass(frozen=True)
class Offer:
    memory: Memory
    reasons: list[str]

    def to_dict(self) -> dict[str, Any]:
        return self.memory.to_dict() | {"reasons": self.reasons}


def worth_sharing(engine: Engine, limit: int) -> list[Offer]:
    """The best first: what has proved itself, then what the user vouches for."""
    lessons = engine.select(Filter(layers=["local"], kinds=["lesson"]))
    ranked = sorted(filter(_is_settled, lessons), key=_worth, reverse=True)
    offers = (Offer(each, _reasons(each)) for each in ranked if _is_news(engine, each))
    return list(islice(offers, limit))


def decline(engine: Engine, memory_id: str) -> None:
    """It is not offered again, and can still be shared by its id."""
    engine.update(memory_id, lambda memory: marks.add(memory, marks.DECLINED, _LAYER))


def _is_settled(memory: Memory) -> bool:
    is_passing = not form_of(memory).shareable or bool(memory.expires)
    is_doubted = memory.provisional or memory.misled > memory.helped or marks.doubts(memory)
    is_refused = marks.has(memory, marks.WRONG) or marks.has(memory, marks.DECLINED, _LAYER)
    return bool(_reasons(memory)) and not (is_passing or is_doubted or is_refused)


def _is_news(engine: Engine, memory: Memory) -> bool:
    """Whether it would hold on a teammate's machine, and they do not have it yet."""
    if os.path.join(os.path.expanduser("~"), "") in memory.content:
        return False
    if staleness.check(memory, engine.project).is_missing_files:
        return False
    shared = Memory.from_dict(memory.to_stored() | {"layer": _LAYER})
    return duplicates.find_duplicate(engine.store, shared) is None


def _worth(memory: Memory) -> float:
    proof = 2 * math.log2(1 + memory.helped) + math.log2(1 + memory.recall_count) / 2
    return proof + memory.pinned + (memory.trust == "user") / 2 + memory.importance


def _reasons(memory: Memory) -> list[str]:
    """Empty for an agent's plain note that nobody has used."""
    counts = {"helped": memory.helped, "used": memory.recall_count}
    reasons = [f"{did} {'once' if n == 1 else f'{n} times'}" for did, n in counts.items() if n]
    reasons += ["pinned"] if memory.pinned else []
    reasons += ["in your words"] if memory.trust == "user" else []
    if label := form_of(memory).label:
        reasons.append(label)
    elif memory.category != "note":
        reasons.append(f"a {memory.category}")
    return reasons
