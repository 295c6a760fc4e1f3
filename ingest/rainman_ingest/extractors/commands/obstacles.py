"""What the host or the user's settings keep turning down. It is dropped once the call works."""

from __future__ import annotations

from collections.abc import Iterator

from rainman_core.memory import Memory, derive_id
from rainman_core.model.mistakes import HIDDEN, SORT
from rainman_core.shell.fingerprint import normalize
from rainman_ingest import events
from rainman_ingest.extractors.base import Extractor, Finding, Stateless
from rainman_ingest.extractors.commands import evidence
from rainman_ingest.extractors.commands.sightings import sightings


class Obstacles(Extractor[Stateless]):
    name = "obstacles"

    def feed(self, event: events.Event) -> Iterator[Finding]:
        if not isinstance(event, events.ToolCall):
            return
        if event.obstacle:
            yield from self._met(event)
        elif event.attempt and (isinstance(event, events.ShellRun) or not event.is_error):
            yield from self._passed(event)

    def _met(self, call: events.ToolCall) -> Iterator[Finding]:
        # Advice that names the attempt is about that alone, and ends when it works.
        is_named = bool(call.attempt) and f"{call.attempt.rpartition(' ')[2]}`" in call.obstacle
        key = _key(call.attempt if is_named else normalize(call.obstacle))
        with sightings(self.session.engine.env, key) as seen:
            seen.add(self.session, call.time)
        if len(seen.ids) >= evidence.ENOUGH:
            lesson = Memory(
                call.obstacle,
                id=derive_id(self.name, key),
                form="mistake",
                category="solution",
                trust="observed",
                keys=[key],
                metadata={SORT: HIDDEN},
            )
            yield from evidence.keep(self.session, lesson, key, seen.ids, call.time)

    def _passed(self, call: events.ToolCall) -> Iterator[Finding]:
        if lesson := self.session.engine.find(derive_id(self.name, _key(call.attempt))):
            yield from evidence.drop(self.session, lesson, call.time)


def _key(text: str) -> str:
    return f"obstacle:{derive_id(text)}"
