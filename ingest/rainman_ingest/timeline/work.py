"""The plan, the task list, what runs in the background, and the files edited."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypedDict

from rainman_core.language.sentences import shorten
from rainman_core.redaction.paths import is_sensitive
from rainman_core.shell.runs import Run
from rainman_core.shell.verdict import FAILED
from rainman_ingest import events, paths
from rainman_ingest.events import Event
from rainman_ingest.timeline.verdicts import verdict_of

_MOST_FILES = 60
_MOST_TASKS = 60
_MOST_AGENTS = 30
_MAKES_NO_FILE = ("rm", "rmdir", "mkdir", "chmod", "chown", "remove-item", "git")
_OUTPUTS = (".log", ".out")  # where a command's output was put
_NOT_LITERAL = frozenset("$*?`{~")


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
            case events.FileEdit() | events.ShellRun():
                names = edited_files(event, root, paths.below)
                self.files = [*(f for f in self.files if f not in names), *names][-_MOST_FILES:]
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


def edited_files(
    call: events.ToolCall, root: str, name: Callable[[str, str], str | None] = paths.relative_to
) -> list[str]:
    """The project's files that a call changed: by an edit, a redirection, `sed -i` or the like."""
    written = [call.path] if isinstance(call, events.FileEdit) and not call.plan_draft else []
    if isinstance(call, events.ShellRun):
        verdict = verdict_of(call)
        for run in verdict.runs:
            if verdict.status == FAILED and run is verdict.run:
                break
            folder = paths.resolve(call.cwd, run.folder)
            written += [paths.resolve(folder, path) for path in _written(run)]
    return [*dict.fromkeys(filter(None, (name(root, path) for path in written)))]


def _written(run: Run) -> list[str]:
    if run.role != "change" or run.program in _MAKES_NO_FILE or run.task == "format":
        return []
    written = run.writes
    if run.program in ("sed", "perl"):  # after the script, which may be an option's value
        written = [word for word in run.targets if "." in word.rpartition("/")[2]]
        written = [word for word in written if not set(word) & set(" ;|\\^#")] or run.writes
    elif run.program == "mv":
        written = written[-1:]
    elif run.program.endswith("-content"):  # the path, and then the value
        written = written[:1]
    written = [path for path in written if not path.endswith(_OUTPUTS)]
    return [p for p in written if _NOT_LITERAL.isdisjoint(p) and not is_sensitive(p, ())]
