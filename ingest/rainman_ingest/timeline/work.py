"""The plan, the task list, what runs in the background, and the files edited."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TypedDict

from rainman_core.language.sentences import shorten
from rainman_ingest import events, paths
from rainman_ingest.events import Event

_MOST_FILES = 60
_MOST_TASKS = 60
_MOST_AGENTS = 30


class AgreedPlan(TypedDict):
    title: str
    path: str
    time: float


class OpenTask(TypedDict):
    subject: str
    status: str


@dataclass
class Work:
    plan: AgreedPlan | None = None
    draft: str = ""  # the file that plan mode last wrote to
    tasks: dict[str, OpenTask] = field(default_factory=dict)
    tasks_changed_at: float = 0.0
    agents: dict[str, str] = field(default_factory=dict)  # still running: id to description
    files: list[str] = field(default_factory=list)  # the latest edit last

    def feed(self, event: Event, root: str) -> None:
        match event:
            case events.FileEdit(path=path, plan_draft=True):
                self.draft = path
            case events.FileEdit(path=path) if name := paths.below(root, path):
                self.files = [*(file for file in self.files if file != name), name][-_MOST_FILES:]
            case events.Plan():
                title = shorten(event.text.strip().partition("\n")[0].lstrip("# "), 120)
                self.plan = AgreedPlan(title=title, path=event.path or self.draft, time=event.time)
            case events.TaskChange():
                self._change_tasks(event)
            case events.Subagent(finished=False) if len(self.agents) < _MOST_AGENTS:
                self.agents[event.agent_id] = shorten(event.description, 80)
            case events.Subagent():
                self.agents.pop(event.agent_id, None)

    def _change_tasks(self, change: events.TaskChange) -> None:
        self.tasks_changed_at = change.time
        if change.whole_list:
            self.tasks.clear()
        for task in change.tasks:
            old = self.tasks.get(task.id)
            subject = shorten(task.subject, 140) or (old["subject"] if old else "")
            status = task.status or (old["status"] if old else "")
            if status not in ("pending", "in_progress") or not subject:
                self.tasks.pop(task.id, None)
            elif old or len(self.tasks) < _MOST_TASKS:
                self.tasks[task.id] = OpenTask(subject=subject, status=status)
