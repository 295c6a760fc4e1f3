"""The digest: small, plain JSON, and the same however the reading was split up."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from rainman_ingest.events import Event
from rainman_ingest.timeline.commands import Commands
from rainman_ingest.timeline.conversation import Conversation
from rainman_ingest.timeline.work import Work


@dataclass
class Digest:
    conversation: Conversation = field(default_factory=Conversation)
    commands: Commands = field(default_factory=Commands)
    work: Work = field(default_factory=Work)

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Digest:
        return cls(
            Conversation(**saved["conversation"]),
            Commands(**saved["commands"]),
            Work(**saved["work"]),
        )

    def lose_track(self) -> None:
        """Part of the session was skipped, so what may have been settled in it is unknown."""
        self.commands.changes += 1
        self.commands.failures = [each for each in self.commands.failures if each["works"]]
        self.work.tasks.clear()
        self.work.agents.clear()

    def feed(self, event: Event, root: str) -> None:
        self.conversation.feed(event)
        self.commands.feed(event, root)
        self.work.feed(event, root)
