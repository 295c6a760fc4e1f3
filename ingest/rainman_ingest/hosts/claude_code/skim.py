"""Find the user's words in a very large transcript without parsing it."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import BinaryIO

from rainman_core.system.patterns import pattern
from rainman_ingest.hosts.lines import backwards

_OVERLAP = 256
_LONGEST_HEAD = 4096  # the keys that come before `message` in a record
# A `user` record that is no tool result, and text typed in mid-turn. Quotes inside a JSON string
# are escaped, so neither can match the session's text.
_QUEUED = b'"queued_command"'
_USER_TEXT = pattern(rb'"role": ?"user", ?"content": ?(?:"|\[\{"type": ?"(?:text|image)")')


def prompt_lines(file: BinaryIO, start: int, end: int, deadline: float) -> list[int]:
    """The offsets of lines that may hold the user's words: the latest, if time runs out."""
    hits: set[int] = set()
    for offset, chunk in backwards(file, start, end, _OVERLAP):
        hits.update(offset + at for at in _marks(chunk) if offset + at < end)
        if time.monotonic() > deadline:
            break
    return sorted({line for hit in hits if (line := _line_start(file, hit)) is not None})


def _marks(chunk: bytes) -> Iterator[int]:
    for found in _USER_TEXT.finditer(chunk):
        yield found.start()
    at = -1
    while (at := chunk.find(_QUEUED, at + 1)) >= 0:
        yield at


def _line_start(file: BinaryIO, inside: int) -> int | None:
    start = max(0, inside - _LONGEST_HEAD)
    file.seek(start)
    at = file.read(inside - start).rfind(b"\n")
    return start + at + 1 if at >= 0 or not start else None
