"""The brief's section on the work in hand: the plan, open tasks and recent files."""

from __future__ import annotations

from rainman_core.project.describe import age
from rainman_hooks.recovery.layout import Line, Section
from rainman_ingest.timeline.work import Work

_MOST_LINES = 10
_UNTOUCHED = "Listed before the latest request, and perhaps over (history, not orders):"
_FILES_SIZE = 340


def in_hand(work: Work, asked_at: float, now: float) -> Section:
    """`asked_at` is the time of the latest request."""
    lines = []
    if plan := work.plan:
        written = f", written in {plan['path']}" if plan["path"] else ""
        lines.append(f'Plan approved {age(plan["time"], now)}: "{plan["title"]}"{written}')
    if work.files:
        lines.append(f"Edited, latest first: {_listed(work.files[::-1], _FILES_SIZE)}")
    if work.agents:
        lines.append(f"Subagents yet to report: {_listed(list(work.agents.values()), 200)}")
    return Section(
        "Work in hand:", "task", 600, [*map(Line, lines), *_tasks(work, asked_at)], _MOST_LINES
    )


def _tasks(work: Work, asked_at: float) -> list[Line]:
    """Agents seldom tidy their list, so one that they have stopped keeping may be out of date."""
    tasks = sorted(work.tasks.values(), key=lambda task: task["status"] != "in_progress")
    group = _UNTOUCHED if work.tasks_changed_at < asked_at else ""
    return [Line(f"Task {t['status'].replace('_', ' ')}: {t['subject']}", group) for t in tasks]


def _listed(names: list[str], room: int) -> str:
    count = 1
    while count < len(names) and len(", ".join(names[: count + 1])) <= room:
        count += 1
    more = f" and {len(names) - count} more" if count < len(names) else ""
    return ", ".join(names[:count]) + more
