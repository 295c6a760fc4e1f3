"""One change to one memory, as it travels, and the fingerprint by which it is compared."""

from __future__ import annotations

import struct
import zlib
from typing import Any, NamedTuple

import orjson

from rainman_core.memory import FIELDS
from rainman_core.project.traces import MARK, TEXT_BLOCK
from rainman_core.store.journal import entry_id

# Each field has its own checksum, so that a merge can tell who changed which. The last is for all
# the fields that this release does not know.
_NAMES = sorted(FIELDS - {"layer"})
_PLACES = {name: place for place, name in enumerate(_NAMES)}
_SUMS = struct.Struct(f"{len(_NAMES) + 1}I")
_TEXTS = ("content", "history", "metadata", "title", "tags", "file_refs", "keys")
_TOMBSTONE = ("reason", "blocks", "into")
_LONGEST_ID = 300
DROPPED, FORGOTTEN = b"d", b"f"
SHORTEST_VERSION = len(DROPPED) + 1  # any longer fingerprint is made of checksums
TOO_LARGE = "too-large"  # the `op` of a change that was not read


class Change(NamedTuple):
    op: str  # put, drop or note, as in a journal
    id: str
    body: dict[str, Any]  # the record, the tombstone, or a note's text beside its fields
    step: int = 0
    writer: str = ""

    @property
    def key(self) -> str:
        """A later change replaces an earlier one of the same key."""
        return key_of(self.op, self.id)

    @property
    def forgets(self) -> bool:
        return self.op == "drop" and self.body.get("reason") == "forgotten"

    @property
    def blocks(self) -> list[str]:
        given = self.body.get("blocks") if self.forgets else None
        return list(map(str, given)) if isinstance(given, list) else []

    @property
    def erases_a_text(self) -> bool:
        return any(block.startswith(TEXT_BLOCK) for block in self.blocks)

    @property
    def blocked_texts(self) -> list[str]:
        return [name for name in self.blocks if name.startswith("text:")]

    @classmethod
    def from_entry(cls, entry: dict[str, Any]) -> Change:
        body = entry.get("memory", {})
        if entry["op"] == "drop":
            body = {name: entry[name] for name in _TOMBSTONE if name in entry}
        elif entry["op"] == "note" and (note := entry.get("note")):
            body = note.get("fields", {}) | {"text": note.get("text")}
        return cls(entry["op"], entry_id(entry), body)

    def to_entry(self) -> dict[str, Any]:
        if self.op == "put":
            return {"op": "put", "memory": self.body}
        if self.op == "drop":
            return {"op": "drop", "id": self.id} | self.body
        fields = {name: value for name, value in self.body.items() if name != "text"}
        note = {"text": self.body["text"], "fields": fields} if self.body else {}
        return {"op": "note", "id": self.id, "note": note}

    @classmethod
    def from_wire(cls, line: Any) -> Change:
        change = cls(line["op"], line["id"], line["body"], line["step"], line["writer"])
        if tuple(map(type, change)) != (str, str, dict, int, str) or len(change.id) > _LONGEST_ID:
            raise ValueError
        return change

    def to_wire(self) -> dict[str, Any]:
        return self._asdict()

    def fingerprint(self) -> bytes:
        if self.op == "drop":
            return FORGOTTEN if self.forgets else DROPPED
        sums = [0] * (len(_NAMES) + 1)
        for name, value in self.body.items():
            text = orjson.dumps(value, option=orjson.OPT_SORT_KEYS)
            if name in _PLACES:
                sums[_PLACES[name]] = zlib.crc32(text)
            elif name != "layer":
                sums[-1] ^= zlib.crc32(text, zlib.crc32(name.encode()))
        return _SUMS.pack(*sums)

    def erases(self, fingerprint: bytes, before: bytes) -> bool:
        """Whether earlier versions may hold forgotten text, and so must leave the remote."""
        if self.op != "put":  # a memory that moves to another layer may be forgotten there
            return self.op == "drop" or not self.body
        is_reworded = any(differs(name, fingerprint, before) for name in _TEXTS)
        return is_reworded and MARK.encode() in orjson.dumps(self.body)


Version = tuple[Change, bytes]  # with its fingerprint


class Arrival(NamedTuple):
    """What one or more segments bring."""

    step: int  # that they reach
    changes: list[Change]  # those that are the latest of their key
    steps: list[tuple[int, str, int]]  # each change's step and key, and that key's latest step


def key_of(op: str, memory_id: str) -> str:
    return f"{'note' if op == 'note' else 'memory'}:{memory_id}"


def is_version(fingerprint: bytes) -> bool:
    """Whether it is of a stored record or note: not of a tombstone, nor empty."""
    return len(fingerprint) >= SHORTEST_VERSION


def has_content(fingerprint: bytes, content: object) -> bool:
    return not differs(
        "content", fingerprint, Change("put", "", {"content": content}).fingerprint()
    )


def differs(name: str, one: bytes, other: bytes) -> bool:
    """Whether a field differs between two fingerprints."""
    start = 4 * _PLACES.get(name, len(_NAMES))
    return len(one) != len(other) or one[start : start + 4] != other[start : start + 4]
