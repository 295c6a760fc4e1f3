"""Feed events to the extractors, and commit what they find."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Any

from rainman_core import service
from rainman_core.memory import Memory
from rainman_core.project import handovers
from rainman_core.system.errors import StoreError
from rainman_core.write.duplicates import find_duplicate
from rainman_ingest import hosts, serialization
from rainman_ingest.events import Event, Prompt
from rainman_ingest.extractors import registry
from rainman_ingest.extractors.base import Extractor, Finding, Notice, Revision, Session
from rainman_ingest.timeline.handover import handover
from rainman_ingest.transcripts.state import SessionState, save_state
from rainman_ingest.transcripts.unlearning import change_between

if TYPE_CHECKING:
    from rainman_core.engine import Engine

_MOST_CHANGES = 200


@dataclass
class Learned:
    created: list[str] = field(default_factory=list)  # ids
    revised: list[str] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    faults: list[Exception] = field(default_factory=list)  # bugs in extractors, for the log

    def drop_missing(self, engine: Engine) -> None:
        """Say nothing of what a rewind has taken back."""
        stored = engine.find_many(self.created)
        self.created = [each for each in self.created if each in stored]
        self.notices = [notice for notice in self.notices if notice.about in stored]


class Keeper:
    def __init__(self, engine: Engine, state: SessionState, source: str, learned: Learned) -> None:
        self._engine = engine
        self._state = state
        self._source = source
        self._learned = learned
        self._extractors: list[Extractor[Any]] = []
        self._changed: set[str] = set()
        self._known_secrets = set(state.secrecy.secrets)

    def feed(self, event: Event) -> None:
        self._state.last = [event.uuid, event.time, event.cwd, event.branch]
        self._state.ended = False
        if isinstance(event, Prompt):
            self._state.scripted = event.scripted
        for extractor in self._started():
            if not (extractor.needs_a_person and self._state.scripted):
                self._keep(partial(extractor.feed, event), event)

    def finish(self) -> None:
        if self._state.last:
            uuid, time, cwd, branch = self._state.last
            last = Event(uuid=f"{uuid}:finish", time=time, cwd=cwd, branch=branch)
            for extractor in self._started():
                self._keep(partial(extractor.finish, last), last)

    def save(self) -> None:
        if secrets := set(self._state.secrecy.secrets) - self._known_secrets:
            from rainman_core.forget.texts import erase_from_session

            erase_from_session(self._engine, self._state.session_id, secrets)
            masked, notices = self._state.without_secrets, self._learned.notices
            notices[:] = [Notice(masked(notice.text), notice.about) for notice in notices]
        for extractor in self._extractors:
            self._state.extractors[extractor.name] = serialization.dump(extractor.state)
        state = self._state
        # Only of a live session: a past one can be unlearned, and must then leave nothing.
        if (
            self._extractors
            and self._source == "session"
            and not (state.agent_id or state.visiting_from)
        ):
            _, time, _, branch = state.last
            task = handover(state.timeline, time, branch)
            handovers.keep(self._engine.env, state.session_id, task)
        save_state(self._engine, state)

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
        if self._state.visiting_from:  # only a file shows that a thing is this repository's
            memories = [m for m in memories if m.file_refs and m.layer == "local"]
        # The user's saying a thing again can confirm or revive it.
        said = (find_duplicate(self._engine.store, m) for m in memories if m.trust == "user")
        repeated = {old.id: old for old in said if old}
        for saved in service.learn(self._engine, memories) if memories else ():
            if saved.created:
                self._learned.created.append(saved.memory.id)
                self._changed.add(saved.memory.id)
            elif saved.memory.id in repeated:
                self._note_change(repeated[saved.memory.id], saved.memory, event)
        for finding in findings:
            if isinstance(finding, Revision):
                self._revise(finding, event)
            elif isinstance(finding, Notice) and finding.about in self._changed:
                text = " ".join(self._engine.redactor.text(finding.text).split())
                self._learned.notices.append(Notice(text, finding.about))

    def _note_change(self, before: Memory, after: Memory, event: Event) -> None:
        if change := change_between(before, after, event.time):
            self._state.changes = [*self._state.changes[-_MOST_CHANGES:], change]

    def _stamped(self, memory: Memory, event: Event) -> Memory:
        memory.origin = memory.origin or event.uuid
        memory.timestamp = memory.timestamp or event.time
        memory.source = memory.source or self._source
        hosts.sign(memory, self._state.host)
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

        if revised := self._engine.update(memory.id, change):
            self._note_change(memory, revised, event)
            self._changed.add(memory.id)
            self._learned.revised.append(memory.id)
