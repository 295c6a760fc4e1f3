"""One pass over a session's new events. The learner and the recovery brief both make one."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, BinaryIO

from rainman_core.project.environment import Environment
from rainman_core.project.pause import unseen_times
from rainman_core.project.traces import ForgottenTexts
from rainman_ingest import paths
from rainman_ingest.events import Event, Rewind, Span, is_within
from rainman_ingest.hosts.transcripts import Reader, transcripts_of
from rainman_ingest.transcripts.screen import Screen, typed_in
from rainman_ingest.transcripts.state import SessionState, load_state

if TYPE_CHECKING:
    from rainman_core.engine import Engine

Listener = Callable[[Event], None]


class Reading:
    """Screens each event and keeps the timeline up to date. It writes nothing."""

    def __init__(
        self, engine: Engine, state: SessionState, host: str, file: BinaryIO | None = None
    ) -> None:
        self._transcripts = transcripts_of(host)
        if file and not (state.cursor.offset and state.host == host and state.fits(file)):
            state = self._from_the_start(state)
        state.host = host
        self.state = state
        self.newly_rewound: list[Span] = []
        self._rewound = state.rewound
        self._engine = engine
        unseen: list[Iterable[float]] = [*unseen_times(engine.env, state.session_id)]
        secrets = []
        if state.agent_id:
            parent = load_state(engine, state.session_id)
            unseen += parent.secrecy.spans
            secrets = parent.secrecy.secrets
            self._rewound = parent.rewound
            state.root = state.root or parent.root
            state.visiting_from = parent.visiting_from
        own = engine.env
        if state.visiting_from:  # what the session's own project hides stays hidden
            own, state.root = Environment(state.visiting_from, engine.now), engine.project.root
            unseen += unseen_times(own, state.session_id)
        forgotten = ForgottenTexts(engine.env, own)
        self._screen = Screen(own.redactor, state.secrecy, unseen, forgotten, secrets)
        if file:
            self._recall_private_prompts(file)

    def _from_the_start(self, old: SessionState) -> SessionState:
        state = SessionState(old.session_id, old.agent_id, old.host, old.transcript)
        state.cursor = self._transcripts.cursor_type()
        state.visiting_from = old.visiting_from
        state.rewound, state.changes = old.rewound, old.changes
        state.secrecy.secrets = old.secrecy.secrets
        return state

    def _recall_private_prompts(self, file: BinaryIO) -> None:
        for offset in self.state.secrecy.offsets:
            for event in self.reader(file).events_at(offset):
                self._screen.hide(typed_in(event))

    def reader(self, file: BinaryIO) -> Reader:
        return self._transcripts.reader(file, self.state.cursor, subagent=bool(self.state.agent_id))

    def batches(self, file: BinaryIO, then: Listener | None = None) -> Iterator[None]:
        """Read on, pausing wherever the state can be saved.

        A rewind ends this reading, and sets `newly_rewound`. The state is then back at the start,
        and a new reading passes over the rewound turns.
        """
        offset = self.state.cursor.offset
        batches = self.reader(file).batches()
        for batch in batches:
            if found := self._rewinds(batch):
                # All the later ones too, or a session would be read once for each.
                self.newly_rewound = found + [span for b in batches for span in self._rewinds(b)]
                self.state = self._from_the_start(self.state)
                self.state.rewound += self.newly_rewound
                return
            self.take(batch, offset, then)
            yield
            offset = self.state.cursor.offset

    def _rewinds(self, batch: list[Event]) -> list[Span]:
        spans = ((event.since, event.time) for event in batch if isinstance(event, Rewind))
        return [span for span in spans if span not in self._rewound]

    def take(self, events: Iterable[Event], offset: int = 0, then: Listener | None = None) -> None:
        """`then` gets each event as soon as the timeline holds it, before the next one."""
        state = self.state
        for raw in events:
            # What was private in a rewound turn stays so, and the screen must see it.
            event = self._screen.admit(raw, offset)
            if event and not (isinstance(event, Rewind) or is_within(event.time, self._rewound)):
                state.root = state.root or self._root(event.cwd)
                state.timeline.feed(event, state.root)
                if then:
                    then(event)

    def _root(self, launch_folder: str) -> str:
        """A session from another worktree or machine is taken to have started at its root."""
        root = self._engine.project.root
        inside = launch_folder and paths.below(root, f"{os.path.realpath(launch_folder)}/.x")
        if not inside or not os.path.isdir(launch_folder):
            return launch_folder
        # The root in the session's own spelling, which may pass through a symlink.
        return paths.portable(launch_folder + "/.." * inside.count("/"))
