"""What this device knows of one remote log, and which of its own changes are still to be sent.

It holds ids and checksums, never text. Without it a sync reads and merges everything again, and
loses nothing.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

from rainman_core.memory import new_id
from rainman_core.store.database import Database
from rainman_core.store.index import AMONG
from rainman_core.sync.changes import SHORTEST_VERSION, Version
from rainman_core.sync.log import Head, Segment

VERSION = 1  # part of the file's name; a fingerprint changes when the record gains a field
_SCHEMA = (
    "CREATE TABLE meta(name TEXT PRIMARY KEY, value) WITHOUT ROWID",
    # The remote's latest version of each key. One that was refused here has an empty fingerprint.
    "CREATE TABLE latest(key TEXT PRIMARY KEY, step INTEGER, fingerprint BLOB) WITHOUT ROWID",
    # Versions that a later step has replaced, and whether they hold forgotten text.
    "CREATE TABLE replaced(step INTEGER, key TEXT, replaced_at INTEGER, secret INTEGER,"
    " PRIMARY KEY(step, key)) WITHOUT ROWID",
    "CREATE INDEX by_key ON replaced(key)",
    # Where the journal's last entry for a key starts, until it is sent or found to be the same.
    "CREATE TABLE pending(key TEXT PRIMARY KEY, offset INTEGER) WITHOUT ROWID",
    "CREATE INDEX by_offset ON pending(offset)",
)


class Known(NamedTuple):
    step: int = 0
    fingerprint: bytes = b""


class Ledger:
    """Callers group writes in `with ledger.database:`."""

    def __init__(self, path_stem: str) -> None:
        self.database = Database(f"{path_stem}-{VERSION}.sqlite", _SCHEMA, blocking=True)

    def get(self, name: str, default: Any = 0) -> Any:
        rows = self.database.rows("SELECT value FROM meta WHERE name = ?", [name])
        return rows[0][0] if rows else default

    def set(self, **values: object) -> None:
        rows = ", ".join(["(?, ?)"] * len(values))  # one statement, so all or none
        self.database.rows(f"REPLACE INTO meta VALUES {rows}", list(chain(*values.items())))

    def writer(self) -> str:
        """Names the last push's changes, which come back if it was cut short."""
        return str(self.get("writer") or self.new_writer())

    def new_writer(self) -> str:
        """One for each push, since a machine set up from another's backup has the same ledger."""
        self.set(writer=(writer := new_id()))
        return writer

    def reset(self) -> None:
        for table in ("meta", "latest", "replaced", "pending"):
            self.database.rows(f"DELETE FROM {table}")

    def is_continued_by(self, head: Head) -> bool:
        """Whether what was read so far is part of this head's past."""
        known = self.get("log")
        return not known or head.continues(known, self.get("step"), self.get("step_mark"))

    def reach(self, head: Head, step: int) -> None:
        """Note that the log has been read this far."""
        if head.trail:  # or it has never been published, and has no lasting id
            self.set(log=head.log, step=step, step_mark=head.trail.get(str(step), ""))

    def latest(self, keys: Iterable[str]) -> dict[str, Known]:
        sql = f"SELECT key, step, fingerprint FROM latest WHERE key {AMONG}"
        return {row[0]: Known(*row[1:]) for row in self._among(sql, keys)}

    def record(self, versions: Sequence[Version]) -> None:
        """Note that these, with their fingerprints, are now the remote's latest."""
        before = self.latest(change.key for change, _ in versions)
        replacing = [(c, before[c.key]) for c, _ in versions if c.key in before]
        self.note_replaced((known.step, c.key, c.step) for c, known in replacing)
        has_past = {row[0] for row in self._with_past(change.key for change, _ in versions)}
        erasing = [
            (change.key,)
            for change, fingerprint in versions
            if change.key in has_past
            and change.erases(fingerprint, before.get(change.key, Known()).fingerprint)
        ]
        self._many("UPDATE replaced SET secret = 1 WHERE key = ?", erasing)
        rows = [(change.key, change.step, fingerprint) for change, fingerprint in versions]
        self._many("REPLACE INTO latest VALUES(?, ?, ?)", rows)

    def note_replaced(self, versions: Iterable[tuple[int, str, int]]) -> None:
        """Each is a step, a key and that key's latest step, which may be the same one."""
        rows = [(step, key, by) for step, key, by in versions if step < by]
        self._many("INSERT OR IGNORE INTO replaced VALUES(?, ?, ?, 0)", rows)

    def _with_past(self, keys: Iterable[str]) -> list[Any]:
        return self._among(f"SELECT DISTINCT key FROM replaced WHERE key {AMONG}", keys)

    def waste_in(self, segment: Segment) -> tuple[int, bool]:
        """How many replaced versions a segment still holds, and whether any must be erased."""
        run, steps = self.database.rows, [segment.first, segment.last]
        # Whoever wrote the segment left out all that had been replaced by then.
        cleared = "DELETE FROM replaced WHERE step BETWEEN ? AND ? AND replaced_at < ?"
        run(cleared, [*steps, segment.written])
        sql = "SELECT count(*), max(secret) FROM replaced WHERE step BETWEEN ? AND ?"
        count, secret = run(sql, steps)[0]
        return count, bool(secret)

    def pending(self, keys: Iterable[str]) -> dict[str, int]:
        return dict(self._among(f"SELECT key, offset FROM pending WHERE key {AMONG}", keys))

    def pending_after(self, offset: int, limit: int) -> list[int]:
        sql = "SELECT offset FROM pending WHERE offset > ? ORDER BY offset LIMIT ?"
        return [row[0] for row in self.database.rows(sql, [offset, limit])]

    def count_pending(self) -> int:
        return int(self.database.rows("SELECT count(*) FROM pending")[0][0])

    def mark_pending(self, offsets: Iterable[tuple[str, int]]) -> None:
        self._many("REPLACE INTO pending VALUES(?, ?)", offsets)

    def settle(self, keys: Iterable[str] | None) -> None:
        """These keys, or all, are no longer pending."""
        if keys is None:
            self.database.rows("DELETE FROM pending")
        else:
            self._among(f"DELETE FROM pending WHERE key {AMONG}", keys)

    def misses_any(self) -> bool:
        """After a whole journal was marked pending: whether it lacks a version that it once had."""
        sql = (
            "SELECT 1 FROM latest WHERE length(fingerprint) >= ?"
            " AND key NOT IN (SELECT key FROM pending) LIMIT 1"
        )
        return bool(self.database.rows(sql, [SHORTEST_VERSION]))

    def _among(self, sql: str, keys: Iterable[str]) -> list[Any]:
        return self.database.rows(sql, [json.dumps(list(keys))])

    def _many(self, sql: str, rows: Iterable[Any]) -> None:
        self.database.connection.executemany(sql, rows)
