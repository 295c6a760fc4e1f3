"""ACT-R's base-level activation: each use leaves a trace that decays by a power law."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.memory import Memory

DAY = 86_400
HALF_AFTER_DAYS = 14
MAX_REHEARSAL = 2.5


def trace(age_seconds: float) -> float:
    """1 when new, and a half after 14 days."""
    return float((1 + 3 * max(age_seconds, 0) / DAY / HALF_AFTER_DAYS) ** -0.5)


def activation(memory: Memory, now: float) -> float:
    uses = [at for at in memory.uses if at <= now]
    return min(sum(trace(now - at) for at in [memory.timestamp, *uses]), MAX_REHEARSAL)
