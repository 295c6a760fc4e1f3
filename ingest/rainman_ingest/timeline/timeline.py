"""The session so far: small, plain JSON, and the same however the reading was split up."""

from __future__ import annotations

from dataclasses import dataclass, field

from rainman_ingest.events import Event
from rainman_ingest.timeline.commands import Commands
from rainman_ingest.timeline.conversation import Conversation
from rainman_ingest.timeline.exchange import Exchange
from rainman_ingest.timeline.work import Work


@dataclass
class Timeline:
    conversation: Conversation = field(default_factory=Conversation)
    exchange: Exchange = field(default_factory=Exchange)
    commands: Commands = field(default_factory=Commands)
    work: Work = field(default_factory=Work)

    def lose_track(self) -> None:
        """Part of the session was skipped, so what may have been settled in it is unknown."""
        self.commands.lose_track()
        self.work.tasks.clear()
        self.work.agents.clear()

    def feed(self, event: Event, root: str) -> None:
        self.exchange.feed(event, root)
        self.conversation.feed(event, self.exchange)
        self.commands.feed(event, root)
        self.work.feed(event, root)
