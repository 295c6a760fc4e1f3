"""Find lines in a very large transcript without parsing it."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import BinaryIO

from rainman_core.system.patterns import pattern

_CHUNK = 2**20
_OVERLAP = 256
_LONGEST_HEAD = 4096  # the keys that come before `message` in a record
# A `user` record that is no tool result, and text typed in mid-turn. Quotes inside a JSON string
# are escaped, so neither can match the session's text.
_QUEUED = b'"queued_command"'
_USER_TEXT = pattern(rb'"role": ?"user", ?"content": ?(?:"|\[\{"type": ?"(?:text|image)")')


def last_lines(file: BinaryIO, start: int, end: int, count: int, most_bytes: int) -> list[int]:
    """The offsets of the last `count` lines after `start`, in order, within `most_bytes`."""
    found: list[int] = []
    floor = max(start, end - most_bytes)
    for offset, chunk in _backwards(file, floor, end, overlap=0):
        at = len(chunk)
        while (at := chunk.rfind(b"\n", 0, at)) >= 0:
            found.append(offset + at + 1)
            if len(found) > count:
                return found[::-1]
    return ([start] if floor == start else []) + found[::-1] or [end]


def prompt_lines(file: BinaryIO, start: int, end: int, deadline: float) -> list[int]:
    """The offsets of lines that may hold the user's words: the latest, if time runs out."""
    hits: set[int] = set()
    for offset, chunk in _backwards(file, start, end, _OVERLAP):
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


def _backwards(file: BinaryIO, start: int, end: int, overlap: int) -> Iterator[tuple[int, bytes]]:
    while end > start:
        offset = max(start, end - _CHUNK)
        file.seek(offset)
        yield offset, file.read(end - offset + overlap)
        end = offset
