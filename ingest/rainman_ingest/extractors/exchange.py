"""The base of the extractors that read the conversation: what was asked, and what came of it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from rainman_core.engine import Engine
from rainman_core.memory import Memory, derive_id
from rainman_core.system.errors import RainmanError
from rainman_core.system.patterns import pattern
from rainman_core.text.quoting import without_blocks
from rainman_ingest import events
from rainman_ingest.extractors.base import Extractor, Finding, S, Session
from rainman_ingest.timeline.conversation import Conversation
from rainman_ingest.timeline.exchange import Exchange

_MEMORY_ID = pattern(r"\b[0-9a-f]{8,12}\b")


class ExchangeExtractor(Extractor[S]):
    """Subclasses implement `see`. A subagent's findings reach them through its parent."""

    def __init__(self, session: Session, saved: dict[str, Any]) -> None:
        super().__init__(session, saved)
        self.engine = session.engine

    @property
    def exchange(self) -> Exchange:
        return self.session.timeline.exchange

    @property
    def conversation(self) -> Conversation:
        return self.session.timeline.conversation

    def see(self, event: events.Event) -> Iterable[Finding]:
        raise NotImplementedError

    def feed(self, event: events.Event) -> Iterable[Finding]:
        return () if self.session.agent_id else self.see(event)

    def clean(self, text: str) -> str:
        """Prose without our own output: our wrapper, and lines that cite a memory by its id."""
        text = without_blocks(text)
        ours = {word for word in set(_MEMORY_ID.findall(text)) if _is_memory(self.engine, word)}
        if not ours:
            return text
        lines = text.splitlines()
        return "\n".join(line for line in lines if ours.isdisjoint(_MEMORY_ID.findall(line)))

    def reply(self, event: events.TurnEnd) -> str:
        """The closing reply, or "" if it is private or only passes on what we recalled."""
        if self.exchange.private or self.exchange.repeats_us:
            return ""
        return self.clean(event.reply)

    def memory(self, event: events.Event, content: str, part: object = "", **fields: Any) -> Memory:
        keys = [*fields.pop("keys", ()), *([f"branch:{event.branch}"] if event.branch else [])]
        memory_id = derive_id(event.uuid, self.name, str(part))
        return Memory(content, id=memory_id, keys=keys, timestamp=event.time, **fields)


def opens_exchange(event: events.Event) -> bool:
    return isinstance(event, events.Prompt) and not event.mid_turn


def _is_memory(engine: Engine, word: str) -> bool:
    try:
        engine.get(word)
    except RainmanError:
        return False
    return True


def archive(memory: Memory) -> None:
    memory.state = "archived"


def supersede(memory: Memory) -> None:
    memory.state = "superseded"
