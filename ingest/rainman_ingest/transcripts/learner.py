"""Learning: one function over a transcript, from a saved byte offset."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING, BinaryIO

from rainman_core.project import state_files
from rainman_core.project.pause import is_paused
from rainman_core.redaction import has_private
from rainman_core.system import files
from rainman_core.system.errors import InvalidInput, StoreError
from rainman_core.system.lock import locked
from rainman_ingest import hosts
from rainman_ingest.events import Prompt
from rainman_ingest.extractors.rules.repeats import drop_orders
from rainman_ingest.hosts import HookEvent
from rainman_ingest.hosts.transcripts import transcripts_of
from rainman_ingest.transcripts import state as states
from rainman_ingest.transcripts.findings import Keeper, Learned
from rainman_ingest.transcripts.reading import Reading
from rainman_ingest.transcripts.unlearning import unlearn_turns

if TYPE_CHECKING:
    from rainman_core.engine import Engine

# Progress is saved and the lock let go this often, so a kill loses little and `forget` gets in.
_SLICE_SECONDS = 5.0
_BREATH_SECONDS = 0.03
_ABANDONED_SECONDS = 6 * 3600


def learn_session(
    engine: Engine,
    transcript_path: str | os.PathLike[str],
    session_id: str = "",
    *,
    host: str = hosts.DEFAULT,
    ended: bool = False,
    source: str = "session",
) -> Learned:
    """Learn what is new in a session and its subagents.

    `ended` closes the last turn, and waits for another learner; otherwise this returns at once
    if one is already waiting its turn, since that one will read whatever is there.
    """
    path, learned, transcripts = os.path.abspath(transcript_path), Learned(), transcripts_of(host)
    session_id = session_id or transcripts.identify(path)[0]
    engine.state_dir()
    for transcript in [path, *transcripts.subagent_transcripts(path)]:
        agent_id = transcripts.identify(transcript)[1]
        learner = _Learner(engine, host, transcript, session_id, agent_id, source, learned)
        learner.run(ended)
    if ended:
        state_files.drop_expired(engine.env)
    return learned


def learn_from_hook(engine: Engine, hook: HookEvent) -> Learned:
    """Learn from a hook's payload, in a session that has no transcript.

    A host may write no transcript until after the first prompt. So a prompt whose hook names one is
    held back until the next hook shows that there will be none.
    """
    learned, transcripts = Learned(), transcripts_of(hook.host)
    engine.state_dir()
    with locked(states.state_path(engine, hook.session_id, hook.agent_id)):
        state = states.load_state(engine, hook.session_id, hook.agent_id)
        if state.cursor.offset:
            return learned
        reading, branch = Reading(engine, state, hook.host), engine.project.branch()
        keeper = Keeper(engine, state, "session", learned)
        waiting, state.held = state.held, []
        if hook.kind == "prompt" and hook.transcript and not (waiting or state.root):
            if not is_paused(engine.env):
                state.held = [
                    hook.payload | {"at": engine.now(), "private": has_private(hook.prompt)}
                ]
        else:
            for held in waiting:
                first = hosts.named(hook.host).parse(held)
                for event in transcripts.hook_events(first, held["at"], branch) if first else ():
                    # Saving redacted it, and so took the <private> part out.
                    marks = {"private": held["private"]} if isinstance(event, Prompt) else {}
                    reading.take([replace(event, **marks)], then=keeper.feed)
            reading.take(transcripts.hook_events(hook, engine.now(), branch), then=keeper.feed)
            if hook.kind in ("session_end", "subagent_stop"):
                keeper.finish()
        keeper.save()
    return learned


def unread_sessions(engine: Engine) -> Iterator[tuple[states.SessionState, bool]]:
    """What killed sessions left: each one's state, and whether it is surely over.

    Only sessions that a learner has seen are listed. Older ones are learned when the user asks.
    """
    for state in states.saved_sessions(engine):
        try:
            status = os.stat(state.transcript)
        except OSError:
            continue
        abandoned = engine.now() - status.st_mtime > _ABANDONED_SECONDS
        if status.st_size != state.size or (abandoned and not state.ended):
            yield state, abandoned


def expect_session(
    engine: Engine,
    transcript_path: str,
    session_id: str,
    host: str = hosts.DEFAULT,
    visiting_from: str = "",
) -> None:
    """Note a session as it starts, so that it is caught up on even if it is killed unread."""
    engine.state_dir()
    with locked(states.state_path(engine, session_id)):
        state = states.load_state(engine, session_id)
        state.host, state.transcript = host, os.path.abspath(transcript_path)
        state.visiting_from = visiting_from
        states.save_state(engine, state)


class _Learner:
    def __init__(
        self,
        engine: Engine,
        host: str,
        transcript: str,
        session_id: str,
        agent_id: str,
        source: str,
        learned: Learned,
    ) -> None:
        self._engine = engine
        self._host = host
        self._transcript = transcript
        self._ids = session_id, agent_id
        self._source = source
        self._learned = learned
        self._path = states.state_path(engine, session_id, agent_id)

    def run(self, ended: bool) -> None:
        state = states.load_state(self._engine, *self._ids)
        size = files.size_in(files.stamp(self._transcript))
        if state.agent_id and size == state.size and state.ended >= ended:
            return
        with self._open() as file:
            while True:
                with ExitStack() as held:
                    if not self._lock(held, wait=ended):
                        return
                    if self._read_slice(file, ended):
                        return
                time.sleep(_BREATH_SECONDS)

    def _open(self) -> BinaryIO:
        try:
            return open(self._transcript, "rb")
        except OSError as error:
            raise InvalidInput(f"cannot read {self._transcript}: {error.strerror}") from None

    def _lock(self, held: ExitStack, wait: bool) -> bool:
        """One learner reads and one waits. A third has nothing to add: the second reads later."""
        with ExitStack() as queue:
            try:
                if not wait:
                    queue.enter_context(locked(f"{self._path}.queue", timeout=0))
            except StoreError:
                return False
            held.enter_context(locked(self._path))
        return True

    def _read_slice(self, file: BinaryIO, ended: bool) -> bool:
        """Whether the end was reached. Memories are committed first, and the offset after them."""
        saved = states.load_state(self._engine, *self._ids)
        reading = Reading(self._engine, saved, self._host, file)
        state, size = reading.state, os.fstat(file.fileno()).st_size
        keeper = Keeper(self._engine, state, self._source, self._learned)
        stop, complete = time.monotonic() + _SLICE_SECONDS, True
        for _ in reading.batches(file, keeper.feed):
            if time.monotonic() > stop:
                complete = False
                break
        if reading.newly_rewound:
            unlearn_turns(self._engine, state.session_id, reading.newly_rewound, state.changes)
            drop_orders(self._engine, [state.session_id])
            self._learned.drop_missing(self._engine)
            reading.state.transcript = self._transcript
            states.save_state(self._engine, reading.state)
            return False
        if complete:
            state.size = size
        if complete and ended and not state.ended:
            reading.take(reading.reader(file).end_turn(), then=keeper.feed)
            keeper.finish()
            state.ended = True
        state.transcript = self._transcript
        state.checksum = states.checksum(file, state.cursor.offset)
        keeper.save()
        return complete
