"""This user's own remarks on a memory: what is proposed for it, and what they decided.

A mark is one of the record's keys, so the index finds it and it needs no store of its own.
"""

from __future__ import annotations

from rainman_core.text import quoting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.memory import Memory

PREFIX = "mark:"
AWAITS_REVIEW = "mark:open"

# Proposals. The first three name the memory that would take this one's place.
OUTDATED = "outdated"
CHALLENGED = "challenged"  # as OUTDATED, but by someone who may not cast doubt on the user's word
MERGE = "merge"
GLOBAL = "global"
PROPOSALS = (OUTDATED, CHALLENGED, MERGE, GLOBAL)

DECLINED = "declined"  # names the other memory of a rejected proposal, or GLOBAL
REJECTED = "rejected"
WRONG = "wrong"
PROMOTED = "promoted"
FADED = "faded"  # archived for disuse alone, so an asked recall may still give it


def key(name: str, other: str = "") -> str:
    return f"{PREFIX}{name}:{other}"


def has(memory: Memory, name: str, other: str = "") -> bool:
    return key(name, other) in memory.keys


def others(memory: Memory, name: str) -> list[str]:
    start = key(name)
    return [each[len(start) :] for each in memory.keys if each.startswith(start)]


def proposals(memory: Memory) -> list[tuple[str, str]]:
    return [(name, other) for name in PROPOSALS for other in others(memory, name)]


def add(memory: Memory, name: str, other: str = "") -> None:
    wanted = [key(name, other), *([AWAITS_REVIEW] if name in PROPOSALS else [])]
    memory.keys += [each for each in wanted if each not in memory.keys]


def remove(memory: Memory, *names: str, other: str | None = None) -> None:
    """Take off the marks with these names; with `other`, only those that name it."""
    for name in names:
        for found in others(memory, name) if other is None else [other]:
            memory.keys = [each for each in memory.keys if each != key(name, found)]
    if not proposals(memory):
        memory.keys = [each for each in memory.keys if each != AWAITS_REVIEW]


def doubts(memory: Memory) -> list[str]:
    """What a reader must be told before relying on it."""
    rivals = [other for other, kind in memory.links.items() if kind == "contradicts"]
    found = [
        f"may be outdated by {quoting.name(other, 40)}" for other in others(memory, OUTDATED)[-1:]
    ]
    return found + [f"contradicted by {quoting.name(other, 40)}" for other in rivals[-2:]]
