"""The remote's format: a head that lists segments, each a compressed run of changes.

Changes are numbered by step, and a segment covers a range of steps. docs/formats.md has the rest.
"""

from __future__ import annotations

import base64
import gzip
import hashlib
import os
import re
import zlib
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import orjson

from rainman_core.memory import new_id
from rainman_core.model.records import check_values
from rainman_core.store.entries import MAX_NESTING
from rainman_core.sync.changes import TOO_LARGE, Change
from rainman_core.sync.encryption import Key, locked_message
from rainman_core.sync.storage import HEAD, MAX_OBJECT_BYTES, check_size
from rainman_core.system.errors import InvalidInput, SyncError

FORMAT = "rainman-remote"
VERSION = 1
SEGMENT_CHANGES = 2_000
SEGMENT_BYTES = 8 << 20
_MAX_SEGMENT_CHANGES = 20 * SEGMENT_CHANGES
_LONGEST_CHANGE = 16 << 20
_TRAIL = 50
# The step at which it was written, the writer, and a random part.
_NAME = r"([0-9]{10,13})-[0-9a-f]{12}-[0-9a-f]{8}\.(?:gz|age)"


@dataclass(frozen=True)
class Segment:
    name: str
    sha256: str
    first: int
    last: int
    changes: int
    bytes: int  # before compression

    @property
    def written(self) -> int:
        return int(self.name.partition("-")[0])


@dataclass(frozen=True)
class Head:
    log: str = field(default_factory=new_id)  # another id means that the remote was started anew
    step: int = 0
    trail: dict[str, str] = field(default_factory=dict)  # a random mark for each recent step
    segments: list[Segment] = field(default_factory=list)
    lock: dict[str, Any] | None = None

    def next(self, segments: list[Segment], steps: int = 1) -> Head:
        step = self.step + steps
        trail = dict([*self.trail.items(), (str(step), new_id())][-_TRAIL:])
        return replace(self, step=step, trail=trail, segments=segments)

    def continues(self, log: str, step: int, mark: str) -> bool:
        """Whether it grew from what a device has read, and was not restored or overwritten."""
        is_checkable = mark and step >= min(map(int, self.trail), default=0)
        same_past = not is_checkable or self.trail.get(str(step)) == mark
        return log == self.log and step <= self.step and same_past

    def is_garbage(self, name: str) -> bool:
        """A segment from a later step may be on its way in. One from this step or before is not."""
        written = step_of(name)
        if written is None or written > self.step:
            return False
        return all(segment.name != name for segment in self.segments)


def encode_head(head: Head, key: Key | None) -> bytes:
    state, envelope = asdict(head), {"format": FORMAT, "version": VERSION}
    if key is None:
        return orjson.dumps(envelope | {"state": state})
    state["lock"] = lock = head.lock or key.lock
    sealed = base64.b64encode(key.seal(orjson.dumps(state))).decode()
    shown = {name: lock[name] for name in ("kind", "key")}
    return orjson.dumps(envelope | {"lock": shown, "sealed": sealed})


def read_envelope(data: bytes) -> dict[str, Any]:
    try:
        envelope = orjson.loads(data)
    except ValueError:
        envelope = None
    if not isinstance(envelope, dict) or envelope.get("format") != FORMAT:
        raise Damaged(HEAD, "is not a Rainman head")
    if envelope.get("version") != VERSION:
        raise SyncError(
            f"the remote has format version {str(envelope.get('version'))[:20]}, and this Rainman"
            f" reads version {VERSION}; update Rainman"
        )
    if not isinstance(envelope.get("lock", {}), dict):
        raise Damaged(HEAD, "is damaged")
    return envelope


def decode_head(data: bytes, key: Key | None) -> Head:
    envelope = read_envelope(data)
    if "lock" in envelope and key is None:
        raise SyncError(locked_message(envelope["lock"]))
    if key and "lock" not in envelope:
        raise Damaged(HEAD, "is not encrypted, though this remote was added with a key")
    try:
        state = envelope.get("state")
        if key:
            state = orjson.loads(_unseal_head(envelope, key))
        return _checked_head(state)
    except (OverflowError, ValueError, TypeError, KeyError, AttributeError):
        raise Damaged(HEAD, "is damaged") from None


def _unseal_head(envelope: dict[str, Any], key: Key) -> bytes:
    try:
        return key.unseal(base64.b64decode(envelope["sealed"]), HEAD)
    except SyncError:
        if envelope["lock"].get("key") == key.lock["key"]:
            raise Damaged(HEAD, "was altered") from None
        raise


def _checked_head(state: Any) -> Head:
    names = Segment.__dataclass_fields__
    segments = [Segment(**{name: each[name] for name in names}) for each in state["segments"]]
    trail = {str(int(step)): str(mark) for step, mark in state["trail"].items()}
    head = Head(str(state["log"]), state["step"], trail, segments, state.get("lock"))
    steps = [*(step for each in segments for step in (each.first - 1, each.last)), head.step]
    sizes = [size for segment in segments for size in (segment.changes, segment.bytes)]
    if (
        not all(type(number) is int and 0 <= number < 10**14 for number in steps + sizes)
        or steps != sorted(steps)
        or not all(step_of(each.name) and isinstance(each.sha256, str) for each in segments)
        or not isinstance(head.lock or {}, dict)
    ):
        raise ValueError
    return head


def encode_segment(
    changes: Iterable[Change], steps: tuple[int, int], after: Head, writer: str, key: Key | None
) -> tuple[Segment, bytes]:
    lines = [orjson.dumps(change.to_wire(), option=orjson.OPT_APPEND_NEWLINE) for change in changes]
    text = b"".join(lines)
    data = gzip.compress(text, compresslevel=3, mtime=0)
    data = key.seal(data) if key else data
    name = f"{after.step + 1:010}-{writer}-{os.urandom(4).hex()}.{'age' if key else 'gz'}"
    return Segment(name, hashlib.sha256(data).hexdigest(), *steps, len(lines), len(text)), data


def decode_segment(segment: Segment, data: bytes, key: Key | None) -> list[Change]:
    name = f"the segment {segment.name}"
    if hashlib.sha256(data).hexdigest() != segment.sha256:
        raise Damaged(name, "was altered: its checksum is not the one in the head")
    try:
        text = zlib.decompressobj(wbits=31).decompress(
            key.unseal(data, name) if key else data, MAX_OBJECT_BYTES + 1
        )
        check_size(name, len(text))
        if text.count(b"\n") > _MAX_SEGMENT_CHANGES:
            raise Damaged(name, f"holds more than {_MAX_SEGMENT_CHANGES:,} changes")
        changes = [_read_change(line) for line in text.split(b"\n") if line]
    except (zlib.error, ValueError, TypeError, KeyError):
        raise Damaged(name, "is damaged") from None
    if len(changes) != segment.changes or any(
        not segment.first <= change.step <= segment.last for change in changes
    ):
        raise Damaged(name, "does not hold what the head says")
    return changes


def _read_change(line: bytes) -> Change:
    """One that could be neither stored nor written again is emptied, to be refused alone."""
    change = Change.from_wire(orjson.loads(line))
    try:
        if line.count(b"[") + line.count(b"{") > MAX_NESTING:
            check_values(change.body, MAX_NESTING)
    except InvalidInput:
        return change._replace(op=TOO_LARGE, body={})
    return change if len(line) <= _LONGEST_CHANGE else change._replace(op=TOO_LARGE, body={})


class Damaged(SyncError):
    """Something on the remote is not as Rainman wrote it."""

    def __init__(self, name: str, fault: str) -> None:
        super().__init__(f"{name} {fault}; see `rainman sync --repair`")


def step_of(name: str) -> int | None:
    """The step at which a segment was written; None if that is no segment's name."""
    match = re.fullmatch(_NAME, name)
    return int(match[1]) if match else None
