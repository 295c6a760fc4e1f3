"""When a memory has faded, and when it has earned promotion."""

from __future__ import annotations

from itertools import pairwise

from rainman_core.memory import Memory
from rainman_core.model import marks
from rainman_core.model.forms import form_of
from rainman_core.search.activation import DAY

_THRESHOLD = 0.25  # two half-lives
_BY_CATEGORY = {
    "note": 60,
    "failure": 90,
    "convention": 90,
    "solution": 120,
    "pattern": 120,
    "decision": 180,
}
_EPISODE = 45
_PROVISIONAL_RULE = 30
_PROVEN = 1.5
_MOST_STRETCH = 3
_PROMOTION = 0.15
_PROMOTED_AT_USES = 5
_PROMOTED_AT_DAYS = 3
_PROMOTED_AT_HELPS = 2


def _never_fades(memory: Memory) -> bool:
    """A reference mirrors the repository, and goes when its source does."""
    is_users_rule = memory.form == "rule" and memory.trust == "user" and not memory.provisional
    is_kept = memory.pinned or memory.layer != "local" or memory.kind == "reference"
    return is_users_rule or is_kept or bool(memory.expires)


def _half_life(memory: Memory) -> float:
    """In days without a use. It stretches to fit a slow rhythm of use, and misleading halves it."""
    if memory.kind == "episode":
        days = form_of(memory).half_life or _EPISODE
    elif memory.form == "rule" and memory.provisional:
        days = _PROVISIONAL_RULE
    else:
        days = form_of(memory).half_life or _BY_CATEGORY[memory.category]
    if memory.misled > memory.helped:
        return days / 2
    is_vouched_for = memory.trust == "user" and not memory.provisional
    is_proven = is_vouched_for or memory.helped or marks.has(memory, marks.PROMOTED)
    by_rhythm = min(_PROVEN * _longest_pause(memory), _MOST_STRETCH * days)
    return max(days * (_PROVEN if is_proven else 1), by_rhythm)


def _longest_pause(memory: Memory) -> float:
    """A month of daily use is no reason to expect one next year. A use after a long pause is."""
    has_every_use = memory.recall_count <= len(memory.uses)
    times = sorted([*memory.uses, *([memory.timestamp] if has_every_use else [])])
    return max((later - earlier for earlier, later in pairwise(times)), default=0) / DAY


def has_faded(memory: Memory, now: float) -> bool:
    idle_days = max(now - max([memory.timestamp, *memory.uses]), 0) / DAY
    return not _never_fades(memory) and 0.5 ** (idle_days / _half_life(memory)) < _THRESHOLD


def earns_promotion(memory: Memory) -> bool:
    keeps_being_used = (
        memory.recall_count >= _PROMOTED_AT_USES and _days_used(memory) >= _PROMOTED_AT_DAYS
    )
    return (
        (keeps_being_used or memory.helped >= _PROMOTED_AT_HELPS)
        and memory.misled * 2 <= memory.helped
        and not (memory.provisional or memory.form == "thread" or memory.kind == "reference")
        and not marks.has(memory, marks.PROMOTED)
    )


def promote(memory: Memory) -> None:
    """It ranks higher, and an episode becomes a lesson. Its trust stays what it was."""
    memory.kind = "lesson"
    memory.importance = round(min(memory.importance + _PROMOTION, 1.0), 2)
    marks.add(memory, marks.PROMOTED)


def _days_used(memory: Memory) -> int:
    """Uses whose times are no longer kept count as a day each."""
    undated = max(memory.recall_count - len(memory.uses), 0)
    return len({at // DAY for at in memory.uses}) + undated
