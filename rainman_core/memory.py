"""The one record type.

A plain class, because every hook imports it and `dataclasses` alone costs most of a bare Python
start. `TYPE_CHECKING = False` keeps `typing` off that path for the same reason.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

IMPORTANCE = {
    "failure": 0.9,
    "solution": 0.8,
    "decision": 0.7,
    "pattern": 0.6,
    "convention": 0.5,
    "note": 0.4,
}
CATEGORIES = tuple(IMPORTANCE)
KINDS = ("lesson", "episode", "reference")
LAYERS = ("global", "local", "project")
TRUST_LEVELS = ("user", "team", "agent", "observed", "ingested")
PUSHED_AS_TEXT = ("user", "team", "agent", "observed")  # of what is ingested, only a pointer
STATES = ("active", "archived", "superseded")
LINK_TYPES = ("related", "supports", "supersedes", "contradicts")

_ID_LENGTH = 12

# Left out of the stored form while empty, so that a shared memory reads well in a diff.
_OPTIONAL_FIELDS = (
    "form",
    "title",
    "keys",
    "origin",
    "provisional",
    "pinned",
    "expires",
    "workspace",
    "links",
    "uses",
    "recall_count",
    "helped",
    "misled",
    "history",
    "metadata",
)
_REQUIRED_FIELDS = (
    "id",
    "content",
    "kind",
    "category",
    "tags",
    "file_refs",
    "layer",
    "source",
    "trust",
    "author",
    "timestamp",
    "importance",
    "sentiment",
    "state",
)
FIELDS = frozenset(_REQUIRED_FIELDS + _OPTIONAL_FIELDS)
_ALWAYS_STORED = frozenset(_REQUIRED_FIELDS)
_DERIVED_FIELDS = frozenset({"linked_ids", "last_recalled"})


class Memory:
    """One thing remembered. docs/formats.md describes each field.

    An empty `id`, `author` or `sentiment` and a zero `timestamp` or `importance` are filled in
    when the memory is written.
    """

    def __init__(
        self,
        content: str,
        *,
        id: str = "",
        kind: str = "lesson",
        category: str = "note",
        tags: Iterable[str] = (),
        file_refs: Iterable[str] = (),
        layer: str = "local",
        source: str = "",
        trust: str = "agent",
        author: str = "",
        timestamp: float = 0.0,
        importance: float = 0.0,
        sentiment: str = "",
        state: str = "active",
        form: str = "",
        title: str = "",
        keys: Iterable[str] = (),
        origin: str = "",
        provisional: bool = False,
        pinned: bool = False,
        expires: float = 0.0,
        workspace: str = "",
        links: Mapping[str, str] | None = None,
        uses: Iterable[float] = (),
        recall_count: int = 0,
        helped: int = 0,
        misled: int = 0,
        history: Iterable[dict[str, Any]] = (),
        metadata: Mapping[str, Any] | None = None,
    ) -> None:
        self.id = id
        self.content = content
        self.kind = kind
        self.category = category
        self.tags = list(tags)
        self.file_refs = list(file_refs)
        self.layer = layer
        self.source = source
        self.trust = trust
        self.author = author
        self.timestamp = timestamp
        self.importance = importance
        self.sentiment = sentiment
        self.state = state
        self.form = form  # what made it and how it is pushed: "rule", "card", "commit", ...
        self.title = title  # a search field of its own, such as a heading path
        self.keys = list(keys)  # exact handles, such as "error:<fingerprint>"
        self.origin = origin  # the event it was learned from; forgetting blocks that event
        self.provisional = provisional  # inferred or unverified: never pushed as fact
        self.pinned = pinned
        self.expires = expires
        self.workspace = workspace
        self.links = dict(links or {})  # id -> link type
        self.uses = list(uses)  # the times of the latest uses
        self.recall_count = recall_count
        self.helped = helped
        self.misled = misled
        self.history = list(history)
        self.metadata = dict(metadata or {})
        self.unknown: dict[str, Any] = {}  # fields of other releases, written back as found

    @property
    def linked_ids(self) -> list[str]:
        return list(self.links)

    @property
    def last_recalled(self) -> float | None:
        return max(self.uses, default=None)

    def predates(self, event_time: float, now: float) -> bool:
        """A memory from the future is older than what was just said: the clock was set back."""
        is_just_now = abs(now - event_time) < 600
        return self.timestamp <= event_time or (is_just_now and self.timestamp > now)

    def has_expired(self, now: float) -> bool:
        return 0 < self.expires <= now

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> Memory:
        """Load a record that we wrote. Outside input goes through `records.parse_record`."""
        if FIELDS.issuperset(record):
            return cls(**record)
        memory = cls(**{name: value for name, value in record.items() if name in FIELDS})
        for name in record.keys() - FIELDS - _DERIVED_FIELDS:
            memory.unknown[name] = record[name]
        return memory

    def to_stored(self) -> dict[str, Any]:
        """The compact form that journals and files hold."""
        record = {name: v for name, v in vars(self).items() if v or name in _ALWAYS_STORED}
        record.update(record.pop("unknown", ()))
        return record

    def to_dict(self) -> dict[str, Any]:
        """The public form, with every field present."""
        record = {name: getattr(self, name) for name in _REQUIRED_FIELDS + _OPTIONAL_FIELDS}
        derived = {"linked_ids": self.linked_ids, "last_recalled": self.last_recalled}
        return self.unknown | record | derived

    def __repr__(self) -> str:
        return f"Memory({self.content[:60]!r}, id={self.id!r}, layer={self.layer!r})"


def sessions_of(memory: Memory) -> list[str]:
    """The ids of the sessions in which it was learned or met again."""
    return [key.removeprefix("session:") for key in memory.keys if key.startswith("session:")]


def new_id() -> str:
    return os.urandom(_ID_LENGTH // 2).hex()


def derive_id(*parts: str) -> str:
    """The same id for the same source event, so that reading it again adds nothing."""
    import hashlib

    text = "\0".join(parts).encode("utf-8", "surrogatepass")
    return hashlib.sha256(text).hexdigest()[:_ID_LENGTH]
