"""Dead ends: what was tried and taken back, or ruled out, and why."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from rainman_core.language.diagnoses import cause
from rainman_core.language.markdown import leading_sentences
from rainman_core.language.retreats import dead_ends, says_reverted
from rainman_core.language.sentences import shorten
from rainman_core.language.words import topic_words
from rainman_core.memory import Memory
from rainman_ingest import events
from rainman_ingest.extractors.base import Finding
from rainman_ingest.extractors.exchange import ExchangeExtractor, opens_exchange

_PART_LENGTH = 300
_MOST_IN_A_REPLY = 2
_WORDS_OF_A_REASON = 5


class DeadEnds(ExchangeExtractor[dict[str, Any]]):
    """The state holds the latest change, which a revert in the next exchange takes back."""

    name = "dead_ends"

    def see(self, event: events.Event) -> Iterator[Finding]:
        if opens_exchange(event):
            self.state["tried"] = self.state.pop("change", None)
        elif isinstance(event, events.TurnEnd) and (reply := self.reply(event)):
            yield from self._reverted(event, reply) or self._ruled_out(event, reply)
            if self.exchange.files:
                asked = self.exchange.answers or self.exchange.request
                self.state["change"] = {
                    "what": shorten(asked, _PART_LENGTH),
                    "files": list(self.exchange.files),
                }

    def _reverted(self, event: events.TurnEnd, reply: str) -> list[Memory]:
        tried, said = self.state.get("tried"), says_reverted(reply)
        if not (tried and said) or self.exchange.replies > 1:
            return []
        files = self.exchange.files
        why = cause(reply) or leading_sentences(
            reply[max(reply.find(said[:30]), 0) :], _PART_LENGTH
        )
        reasons = topic_words(f"{why} {self.exchange.request}") - topic_words(tried["what"])
        if (files and set(files).isdisjoint(tried["files"])) or len(reasons) < _WORDS_OF_A_REASON:
            return []
        lines = [
            f"Tried and reverted: {tried['what']}",
            f"The user: “{shorten(self.exchange.request, _PART_LENGTH)}”",
            f"The agent: {why}",
        ]
        return [self._dead_end(event, "\n".join(lines), 0, tried["files"][:5])]

    def _ruled_out(self, event: events.TurnEnd, reply: str) -> list[Memory]:
        found = dead_ends(reply)[:_MOST_IN_A_REPLY] if self.exchange.calls else []
        return [
            self._dead_end(event, self.about(f"Dead end: {text}"), number, self.files_named(text))
            for number, text in enumerate(found)
        ]

    def _dead_end(self, event: events.Event, content: str, number: int, files: list[str]) -> Memory:
        return self.memory(
            event, content, number, category="failure", form="dead_end", file_refs=files
        )
