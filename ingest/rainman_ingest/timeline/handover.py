"""What another session would need to carry on with this one's task."""

from __future__ import annotations

from typing import Any

from rainman_core.language.replies import left_to_do
from rainman_core.language.sentences import shorten
from rainman_core.text.subject_terms import subject_terms
from rainman_ingest.timeline import steering, subjects
from rainman_ingest.timeline.failures import OPEN
from rainman_ingest.timeline.requests import Request
from rainman_ingest.timeline.timeline import Timeline

_AMENDMENTS_LENGTH = 1_400
_LOOKED_BACK = 3  # subjects
_MOST_PICKS = 4
_MOST_FILES = 12
_MOST_REMAINING = 8


def handover(timeline: Timeline, at: float, branch: str) -> dict[str, Any] | None:
    conversation = timeline.conversation
    task = _work_in_hand(conversation.requests)
    if not task or any(request.scripted for request in task):
        return None
    last, plan = task[-1], timeline.work.plan
    is_latest = last.exchange == conversation.exchange
    remains = _remains(timeline, task) + left_to_do(conversation.last_reply if is_latest else "")
    if last.outcome in ("", "interrupted", "over") and is_latest:
        remains.insert(0, "The session stopped before the agent had finished.")
    delivered = subjects.is_delivered(conversation.requests, last.subject)
    files = [path for request in task for path in request.files]
    return {
        "at": at,
        "branch": branch,
        "task": steering.quoted(task[0]) if task[0].via == "choice" else task[0].text,
        "plan": plan["path"] if plan and plan["time"] >= task[0].time else "",
        "amendments": _amendments(task),
        "files": [*dict.fromkeys(files)][-_MOST_FILES:],
        "ended": next((r.reply for r in task if r.exchange == last.exchange and r.reply), ""),
        "remains": remains[:_MOST_REMAINING],
        "question": conversation.proposal if is_latest else "",
        "delivered": delivered,
    }


def _amendments(task: list[Request]) -> list[str]:
    """A long questionnaire would bury what the user typed."""
    said = steering.amendments(task)
    early_picks = [request for request in said if request.via == "choice"][:-_MOST_PICKS]
    lines = [steering.quoted(request) for request in said if request not in early_picks]
    return steering.latest(lines, _AMENDMENTS_LENGTH)


def _work_in_hand(requests: list[Request]) -> list[Request]:
    """The latest subject with work in it, since a question on the side is no new task."""
    public = [request for request in requests if not request.private]
    known = dict.fromkeys(r.subject for r in reversed(public) if r.subject > 0)
    tasks = [subjects.members(public, subject) for subject in known]
    for task in tasks[:_LOOKED_BACK]:
        names_work = len(subject_terms(task[0].text)) > 1
        is_aside = len(task) == 1 and task[0].text.endswith(("?", "？"))
        if any(request.files for request in task) or (names_work and not is_aside):
            return task
    return []


def _remains(timeline: Timeline, task: list[Request]) -> list[str]:
    work = timeline.work
    is_current = work.tasks_changed_at >= task[0].time
    open_tasks = [each["subject"] for each in work.tasks.values()] if is_current else []
    failing = [
        f"`{shorten(failure.texts[0], 120)}` last failed: {failure.error}"
        for failure in timeline.commands.failures
        if failure.check
        and failure.texts
        and failure.state == OPEN
        and failure.time >= task[0].time
    ]
    return open_tasks + failing[-1:]
