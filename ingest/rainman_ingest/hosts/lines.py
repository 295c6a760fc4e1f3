"""The records of a JSON Lines file that is still being written, in bounded memory."""

from __future__ import annotations

import codecs
import json
from collections.abc import Iterator
from typing import Any, BinaryIO

import orjson

Record = dict[str, Any]

# Longer lines hold images or a dump, and are skipped: parsing takes several times their size.
LONGEST_LINE = 12 * 2**20
_CHUNK = 2**20


def read_records(file: BinaryIO, offset: int) -> Iterator[tuple[int, int, Record]]:
    """Each line's start, end and record, which is empty for a blank or damaged line.

    An unfinished last line is left for a later call.
    """
    file.seek(offset)
    while line := file.readline(LONGEST_LINE):
        size, whole = len(line), line.endswith(b"\n")
        if size == LONGEST_LINE and not whole:
            record: Record = {}
            while not whole and (line := file.readline(_CHUNK)):
                size, whole = size + len(line), line.endswith(b"\n")
        else:
            record = _parse(line)
        if not whole and not record:
            return
        yield offset, offset + size, record
        offset += size


def unreadable_lines(file: BinaryIO) -> Iterator[int]:
    """The numbers of the lines that hold something, and give no record."""
    for number, (start, end, record) in enumerate(read_records(file, 0), 1):
        if not record:
            file.seek(start)
            is_blank = not file.read(min(end - start, 100)).strip()
            file.seek(end)
            if not is_blank:
                yield number


def record_at(file: BinaryIO, offset: int) -> Record:
    return next(read_records(file, offset), (0, 0, {}))[2]


def last_lines(file: BinaryIO, start: int, end: int, count: int, most_bytes: int) -> list[int]:
    """The offsets of the last `count` lines after `start`, in order, within `most_bytes`."""
    found: list[int] = []
    floor = max(start, end - most_bytes)
    for offset, chunk in backwards(file, floor, end, overlap=0):
        at = len(chunk)
        while (at := chunk.rfind(b"\n", 0, at)) >= 0:
            found.append(offset + at + 1)
            if len(found) > count:
                return found[::-1]
    return ([start] if floor == start else []) + found[::-1] or [end]


def backwards(file: BinaryIO, start: int, end: int, overlap: int) -> Iterator[tuple[int, bytes]]:
    while end > start:
        offset = max(start, end - _CHUNK)
        file.seek(offset)
        yield offset, file.read(end - offset + overlap)
        end = offset


def _parse(line: bytes) -> Record:
    try:
        record = orjson.loads(line.removeprefix(codecs.BOM_UTF8))
    except orjson.JSONDecodeError:
        record = _parse_leniently(line)
    return record if isinstance(record, dict) else {}


def _parse_leniently(line: bytes) -> object:
    """JavaScript cuts text in the middle of an emoji, and orjson refuses the half that is left."""
    try:
        value = json.loads(line.decode("utf-8-sig", "replace"))
        return json.loads(json.dumps(value, ensure_ascii=False).encode("utf-8", "replace"))
    except (ValueError, RecursionError):
        return None
