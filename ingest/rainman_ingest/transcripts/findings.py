"""Feed events to the extractors, and commit what they find."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Any

from rainman_core import service
from rainman_core.memory import Memory
from rainman_core.system.errors import StoreError
from rainman_ingest import serialization
from rainman_ingest.events import Event
from rainman_ingest.extractors import registry
from rainman_ingest.extractors.base import Extractor, Finding, Notice, Revision, Session
from rainman_ingest.transcripts.state import SessionState, save_state

if TYPE_CHECKING:
    from rainman_core.engine import Engine


@dataclass
class Learned:
    created: list[str] = field(default_factory=list)  # ids
    revised: list[str] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    faults: list[Exception] = field(default_factory=list)  # bugs in extractors, for the log


class Keeper:
    def __init__(self, engine: Engine, state: SessionState, source: str, learned: Learned) -> None:
        self._engine = engine
        self._state = state
        self._source = source
        self._learned = learned
        self._extractors: list[Extractor[Any]] = []
        self._changed: set[str] = set()

    def feed(self, event: Event) -> None:
        self._state.last = [event.uuid, event.time, event.cwd, event.branch]
        self._state.ended = False
        for extractor in self._started():
            self._keep(partial(extractor.feed, event), event)

    def finish(self) -> None:
        if self._state.last:
            uuid, time, cwd, branch = self._state.last
            last = Event(uuid=f"{uuid}:finish", time=time, cwd=cwd, branch=branch)
            for extractor in self._started():
                self._keep(partial(extractor.finish, last), last)

    def save(self) -> None:
        for extractor in self._extractors:
            self._state.extractors[extractor.name] = serialization.dump(extractor.state)
        save_state(self._engine, self._state)

    def _started(self) -> list[Extractor[Any]]:
        """Made at the first event, which is what tells the session's root."""
        if not self._extractors:
            state = self._state
            session = Session(
                self._engine,
                state.session_id,
                state.timeline,
                state.agent_id,
                state.root,
                self._source,
            )
            self._extractors = [
                kind(session, state.extractors.get(kind.name, {})) for kind in registry.EXTRACTORS
            ]
        return self._extractors

    def _keep(self, find: Callable[[], Iterable[Finding]], event: Event) -> None:
        try:
            for _, group in groupby(list(find()), type):
                self._apply(list(group), event)
        except (StoreError, OSError):
            raise  # the offset stays where it was, so nothing is lost
        except Exception as fault:
            # One odd event must not stop all learning from this session for good.
            self._learned.faults.append(fault)

    def _apply(self, findings: list[Finding], event: Event) -> None:
        memories = [self._stamped(m, event) for m in findings if isinstance(m, Memory)]
        for saved in service.learn(self._engine, memories) if memories else ():
            if saved.created:
                self._learned.created.append(saved.memory.id)
                self._changed.add(saved.memory.id)
        for finding in findings:
            if isinstance(finding, Revision):
                self._revise(finding, event)
            elif isinstance(finding, Notice) and finding.about in self._changed:
                text = " ".join(self._engine.redactor.text(finding.text).split())
                self._learned.notices.append(Notice(text, finding.about))

    def _stamped(self, memory: Memory, event: Event) -> Memory:
        memory.origin = memory.origin or event.uuid
        memory.timestamp = memory.timestamp or event.time
        memory.source = memory.source or self._source
        if (session := f"session:{self._state.session_id}") not in memory.keys:
            memory.keys.append(session)
        return memory

    def _revise(self, revision: Revision, event: Event) -> None:
        memory = self._engine.find(revision.id)
        if memory is None or not memory.predates(event.time, self._engine.now()):
            return
        revised_at = memory.metadata.get("revised_at", -1.0)
        if event.time < revised_at or (event.time == revised_at and memory.id not in self._changed):
            return

        def change(memory: Memory) -> None:
            revision.change(memory)
            memory.metadata["revised_at"] = event.time

        if self._engine.update(memory.id, change):
            self._changed.add(memory.id)
            self._learned.revised.append(memory.id)
