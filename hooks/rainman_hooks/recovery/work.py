"""The brief's section on the work in hand: the plan, open tasks and recent files."""

from __future__ import annotations

from rainman_core.describe import age
from rainman_hooks.recovery.layout import Line, Section
from rainman_ingest.transcripts.digest.work import Work

_MOST_TASKS = 8
_FILES_SIZE = 340


def in_hand(work: Work, now: float) -> Section:
    lines = []
    if plan := work.plan:
        written = f", written in {plan['path']}" if plan["path"] else ""
        lines.append(f'Plan approved {age(plan["time"], now)}: "{plan["title"]}"{written}')
    if work.files:
        lines.append(f"Edited, latest first: {_files(work.files)}")
    if work.agents:
        lines.append(f"Subagents yet to report: {_listed(list(work.agents.values()), 200)}")
    tasks = sorted(work.tasks.values(), key=lambda task: task["status"] != "in_progress")
    for task in tasks[:_MOST_TASKS]:
        lines.append(f"Task {task['status'].replace('_', ' ')}: {task['subject']}")
    if len(tasks) > _MOST_TASKS:
        lines[-1] += f" (and {len(tasks) - _MOST_TASKS} more)"
    return Section("Work in hand:", "work item", 600, [Line(text) for text in lines])


def _files(files: list[str]) -> str:
    return _listed(files[::-1], _FILES_SIZE)


def _listed(names: list[str], room: int) -> str:
    count = 1
    while count < len(names) and len(", ".join(names[: count + 1])) <= room:
        count += 1
    more = f" and {len(names) - count} more" if count < len(names) else ""
    return ", ".join(names[:count]) + more
