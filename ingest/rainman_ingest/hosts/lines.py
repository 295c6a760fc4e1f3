"""The records of a JSON Lines file that is still being written, in bounded memory."""

from __future__ import annotations

import codecs
import json
import re
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, BinaryIO

import orjson

Record = dict[str, Any]

# Longer lines hold images or a dump, and are skipped: parsing takes several times their size.
LONGEST_LINE = 12 * 2**20
_CHUNK = 2**20
_LONGEST_OUTPUT = 60_000
_OVERLAP = 256
_LONGEST_HEAD = 4096  # of a line, up to what marks it


def read_records(file: BinaryIO, offset: int) -> Iterator[tuple[int, int, Record]]:
    """Each line's start, end and record, which is empty for a blank or damaged line.

    An unfinished last line is left for a later call. Where a crash has left a torn record or NULs
    on a line, each whole record there comes by itself.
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
        if record or size != len(line) or line.isspace():
            yield offset, offset + size, record
        else:
            yield from ((offset + start, offset + end, part) for start, end, part in _parts(line))
        offset += size


def unreadable_lines(file: BinaryIO) -> Iterator[int]:
    """The numbers of the lines that hold something that gives no record."""
    number, reported = 1, 0
    for start, end, record in read_records(file, 0):
        position = file.tell()
        if not record and number != reported:
            file.seek(start)
            if file.read(min(end - start, 100)).strip():
                yield (reported := number)
        file.seek(end - 1)
        number += file.read(1) == b"\n"
        file.seek(position)


def record_at(file: BinaryIO, offset: int) -> Record:
    """The file's position stays."""
    position = file.tell()
    try:
        return next(read_records(file, offset), (0, 0, {}))[2]
    finally:
        file.seek(position)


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


def marked_lines(
    file: BinaryIO, start: int, end: int, deadline: float, marks: Callable[[bytes], Iterable[int]]
) -> list[int]:
    """The offsets of the lines in which `marks` finds something: the latest, if time runs out."""
    hits: set[int] = set()
    for offset, chunk in _backwards(file, start, end, _OVERLAP):
        hits.update(offset + at for at in marks(chunk) if offset + at < end)
        if time.monotonic() > deadline:
            break
    return sorted({line for hit in hits if (line := _line_start(file, hit)) is not None})


def bounded(text: str) -> str:
    """The start and end of a very long text. Whole lines only, so that no secret is cut in two."""
    if len(text) <= _LONGEST_OUTPUT:
        return text
    half = _LONGEST_OUTPUT // 2
    head, tail, marker = text[:half], text[-half:], ""
    # What opens in the part that is dropped would go unnoticed in the end that is kept.
    if "<private" in text[half - len("<private") : -half + len("<private")].lower():
        tail, marker = "", "<private>"
    elif "-----END" in tail.partition("-----BEGIN")[0]:
        tail = tail.partition("-----END")[2]
    separator = "\n" if "\n" in head else " "
    return f"{head.rpartition(separator)[0]}\n…\n{tail.partition(separator)[2] or marker}"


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


def _parts(line: bytes) -> list[tuple[int, int, Record]]:
    """A damaged line, cut into its whole records and what lies between them."""
    parts: list[tuple[int, int, Record]] = []
    done = 0
    for run in re.finditer(rb"[^\0]+", line):
        for start, end, record in reversed(list(_records_at_the_end(run[0]))):
            if run.start() + start > done:
                parts.append((done, run.start() + start, {}))
            done = run.start() + end
            parts.append((run.start() + start, done, record))
    return parts if done == len(line) else [*parts, (done, len(line), {})]


def _records_at_the_end(data: bytes) -> Iterator[tuple[int, int, Record]]:
    """The last first. Only from the end can one tell which quotes open a string."""
    if not data.rstrip().endswith(b"}"):
        return
    end, depth, in_string = len(data), 0, False
    for mark in re.finditer(rb'[{}]|"(?!\\)|"\\', data[::-1]):
        if mark[0] == b'"' or (mark[0] == b'"\\' and not in_string):  # as in "C:\\"
            in_string = not in_string
        elif not in_string:
            depth += 1 if mark[0] == b"}" else -1
            if depth <= 0:
                start = len(data) - mark.end()
                if not (record := _parse(data[start:end])):
                    return
                yield start, end, record
                end = start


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
