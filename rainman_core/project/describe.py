"""What every front end says beside a memory's text: its age, and reasons to doubt it."""

from __future__ import annotations

from rainman_core.model import marks
from rainman_core.model.forms import form_of
from rainman_core.project import staleness

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.memory import Memory
    from rainman_core.project.project import Project

_UNITS = (("year", 365 * 86_400), ("month", 30 * 86_400), ("day", 86_400), ("hour", 3_600))


def age(timestamp: float, now: float) -> str:
    for unit, seconds in _UNITS:
        count = int((now - timestamp) // seconds)
        if count >= 2:
            return f"{count} {unit}s ago"
    minutes = int(now - timestamp) // 60
    return f"{minutes} minutes ago" if minutes >= 2 else "just now"


def caveats(memory: Memory, project: Project) -> list[str]:
    found = [memory.state] if memory.state != "active" else []
    if memory.provisional:
        found.append(form_of(memory).provisional)
    elif memory.form == "runbook" and memory.trust != "team":  # a file can say so of itself
        found.append("confirmed")
    found += marks.doubts(memory) if memory.state == "active" else []
    if marks.has(memory, marks.WRONG):
        found.append("marked wrong")
    elif memory.misled:
        found.append(f"did not help {'once' if memory.misled == 1 else f'{memory.misled} times'}")
    note = staleness.check(memory, project).note
    return [*found, note] if note else found


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def one_line(text: str, size: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= size else line[: size - 1].rstrip() + "…"
