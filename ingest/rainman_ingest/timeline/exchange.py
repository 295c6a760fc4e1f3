"""What the agent has done since the latest prompt."""

from __future__ import annotations

from dataclasses import dataclass, field

from rainman_core.shell.verdict import FAILED
from rainman_ingest import events
from rainman_ingest.timeline.verdicts import verdict_of
from rainman_ingest.timeline.work import edited_files

_MOST_FILES = 20
_DELIVERIES = ("git commit", "git push", "git merge", "gh pr create", "gh pr merge")


@dataclass
class Exchange:
    files: list[str] = field(default_factory=list)
    calls: int = 0
    replies: int = 0  # more than one when background work wakes the agent
    delivered: bool = False  # it committed or published the work
    used_rainman: bool = False
    private: bool = False

    @property
    def repeats_us(self) -> bool:
        """Whether the agent can only be passing on what it recalled."""
        return self.used_rainman and not self.calls

    def feed(self, event: events.Event, root: str) -> None:
        match event:
            case events.Prompt(mid_turn=False):
                vars(self).update(vars(Exchange(private=event.private)))
            case events.Prompt():
                self.private |= event.private
            case events.OwnTool():
                self.used_rainman = True
            case events.TurnEnd():
                self.private |= event.private
                self.replies += 1
            case events.ToolCall() if event.action != "meta":
                self.calls += 1
                self.files = [*dict.fromkeys(self.files + edited_files(event, root))][:_MOST_FILES]
                self.delivered |= isinstance(event, events.ShellRun) and _delivers(event)


def _delivers(call: events.ShellRun) -> bool:
    verdict = verdict_of(call)
    commands = (" ".join([run.name, *run.arguments[1:2]]) for run in verdict.runs)
    return verdict.status != FAILED and any(name.startswith(_DELIVERIES) for name in commands)
