"""A session's timeline as of now: what the learner saved, and what was written since. Read-only.

When too much is unread for a hook's time, the newest lines are read in full, and the rest is
searched only for the user's words. The brief then says that earlier work is left out.
"""

from __future__ import annotations

import math
import os
import time
from bisect import bisect
from dataclasses import dataclass
from typing import TYPE_CHECKING, BinaryIO

from rainman_ingest import serialization
from rainman_ingest.hosts import HookEvent
from rainman_ingest.hosts.lines import last_lines
from rainman_ingest.timeline.timeline import Timeline
from rainman_ingest.transcripts.reading import Reading
from rainman_ingest.transcripts.state import SessionState, load_state

if TYPE_CHECKING:
    from rainman_core.engine import Engine

_TAIL_LINES = 3_000
_TAIL_BYTES = 48 * 2**20
_FEW_LINES = 200  # so short a tail is read whole, however late it is
_LAST_LINES = 40  # and so is this much of a longer one
_HEAD_BYTES = 2 * 2**20
_FIRST_PROMPTS = 10
_LAST_PROMPTS = 2_000


@dataclass(frozen=True)
class CaughtUp:
    state: SessionState
    complete: bool  # false if part of the transcript was skimmed or skipped


def catch_up(engine: Engine, hook: HookEvent, seconds: float) -> CaughtUp:
    """If too much is unread, only its end is read in full, and the rest for the user's words."""
    state, transcript = load_state(engine, hook.session_id, hook.agent_id), hook.own_transcript
    if not os.path.isfile(transcript):
        return CaughtUp(state, complete=True)
    until = time.monotonic() + seconds
    with open(transcript, "rb") as file:
        while True:
            reading = Reading(engine, state, hook.host, file)
            complete = _read(reading, file, max(until - time.monotonic(), 0))
            state = reading.state
            if not reading.newly_rewound:
                if state.secrecy.secrets:
                    masked = state.without_secrets(serialization.dump(state.timeline))
                    state.timeline = serialization.load(Timeline, masked)
                return CaughtUp(state, complete)


def _read(reading: Reading, file: BinaryIO, seconds: float) -> bool:
    """Whether all was read in full."""
    started, offset = time.monotonic(), reading.state.cursor.offset
    tail = last_lines(file, offset, os.fstat(file.fileno()).st_size, _TAIL_LINES, _TAIL_BYTES)
    complete = tail[0] == offset
    if not complete:
        _skim(reading, file, tail[0], seconds * 0.5)
    deadline = started + seconds if len(tail) > _FEW_LINES else math.inf
    while resume_at := _read_until_late(reading, file, tail, deadline):
        _skim(reading, file, resume_at, seconds * 0.05)
        complete = False
    return complete


def _read_until_late(reading: Reading, file: BinaryIO, tail: list[int], deadline: float) -> int:
    """Returns 0 at the end, or else the line from which the rest can be read in the time left."""
    started, cursor = time.monotonic(), reading.state.cursor
    for done, _ in enumerate(reading.batches(file), 1):
        now = time.monotonic()
        if now - started > (deadline - started) / 2:
            affordable = int(done / (now - started + 1e-6) * (deadline - now))
            resume_at = tail[-max(affordable * 4 // 5, _LAST_LINES) :][0]
            if resume_at > cursor.offset and affordable < len(tail) - bisect(tail, cursor.offset):
                return resume_at
    return 0


def _skim(reading: Reading, file: BinaryIO, end: int, seconds: float) -> None:
    started = time.monotonic()
    cursor, reader = reading.state.cursor, reading.reader(file)
    head_end = min(end, cursor.offset + _HEAD_BYTES)
    first = reader.prompt_lines(cursor.offset, head_end, math.inf)
    lines = sorted({*first, *reader.prompt_lines(head_end, end, started + seconds * 0.7)})
    del lines[_FIRST_PROMPTS:-_LAST_PROMPTS]
    for number, offset in enumerate(lines):
        at_an_end = number < _FIRST_PROMPTS or number >= len(lines) - _FIRST_PROMPTS
        if at_an_end or time.monotonic() < started + seconds:
            reading.take(reader.events_at(offset), offset)
    reading.state.timeline.lose_track()
    reader.skip_to(end)
