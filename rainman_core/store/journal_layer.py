"""A layer kept in a journal, and the index that follows it.

The index commits its rows together with the offset that it has read to, a batch at a time. So a
half-built index is only one that lags, and whoever reads next carries on from there.

A hook never waits for a rebuild. It answers from what is there, and after an upgrade from the last
release's index until the new one is whole.
"""

from __future__ import annotations

import json
import sqlite3

from rainman_core.memory import Memory, new_id
from rainman_core.store.index import AMONG, LAST_RELEASE, Index
from rainman_core.store.journal import EMPTIED, Journal, entry_id
from rainman_core.store.uses import UseLog
from rainman_core.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any

    from rainman_core.store.journal import Entry

BATCH = 5_000  # memories to a write
# One transaction of the index. Much of its cost is for each distinct term, so larger is cheaper.
_BULK_ENTRIES = 500
_INDEXED_LINES = 12_000
_INDEXED_BYTES = 8_000_000
_HOOK_CATCH_UP_BYTES = 64_000
_MIN_DEAD_ENTRIES = 200
_FRESH: dict[str, Any] = {"offset": 0, "clock": 0, "entries": 0, "damaged": 0}


class JournalLayer:
    def __init__(self, name: str, folder: str, index_stem: str, *, blocking: bool) -> None:
        self.name = name
        self.journal = Journal(folder)
        self.index = self._own_index = Index(index_stem, blocking=blocking)
        self._old_index = Index(index_stem, blocking=False, version=LAST_RELEASE)
        self.uses = UseLog(folder)
        self._blocking = blocking

    def exists(self) -> bool:
        return bool(files.stamp(self.journal.path))

    def refresh(self) -> bool:
        """Bring the index up to date. False if that was too much work for a hook."""
        self.use_own_index()
        self.index.database.follow_file()
        was_far_behind = False
        while self.index.meta().get("stamp") != files.stamp(self.journal.path):
            if not self._blocking:
                position = self._position()
                if not position["offset"] and self.index.meta().get("offset"):
                    return False  # emptying a large index is slow too
                if self.journal.size() - position["offset"] > _HOOK_CATCH_UP_BYTES:
                    return False
            from rainman_core.system.gc_pause import CollectorPause

            with CollectorPause(), self.index.database:
                if self._index_batch():
                    break
            was_far_behind = True
        if was_far_behind:
            self.index.postings.merge_after_bulk()
        return True

    def use_old_index(self) -> bool:
        """While an upgrade's index is built, read the old one, if it has the whole journal."""
        old = self._old_index
        try:
            stamp = old.meta().get("stamp") if files.stamp(old.database.path) else None
        except sqlite3.Error:
            stamp = None
        if stamp != files.stamp(self.journal.path):
            old.database.close()
            return False
        self.index.database.close()
        self.index = old
        return True

    def use_own_index(self) -> None:
        self._old_index.database.close()
        self.index = self._own_index

    def mark(self, offset: int) -> str:
        """Changes when anything before `offset` may have: an edit in place rebuilds the index."""
        return f"{self.index.meta().get('build')}:{self.journal.mark(offset)}"

    def _position(self) -> dict[str, Any]:
        """How far the index has read, or the start if the journal is no longer what it read."""
        meta = self.index.meta()
        offset = meta.get("offset", 0)
        edited_in_place = (
            meta.get("stamp")
            and meta["stamp"] != files.stamp(self.journal.path)
            and meta.get("size") == self.journal.size()
        )
        if not offset or edited_in_place or meta["mark"] != self.journal.mark(offset):
            return dict(_FRESH)
        return meta

    def _index_batch(self) -> bool:
        """Index the next entries, and say whether they were the last."""
        stamp = files.stamp(self.journal.path)
        position = self._position()
        if not position["offset"]:
            self.index.clear()
            self.index.set_meta(build=new_id())
        offset, finished = position["offset"], True
        lines: list[Entry | None] = []
        for offset, _, entry in self.journal.read(position["offset"]):
            lines.append(entry)
            if len(lines) == _INDEXED_LINES or offset - position["offset"] > _INDEXED_BYTES:
                finished = offset >= files.size_in(stamp)
                break
        self._index_lines(position, lines, offset, stamp, finished=finished)
        return finished

    def _index_written(self, entries: list[Entry], start: int) -> None:
        """What this process has just appended at `start` need not be read and checked again."""
        from rainman_core.system.gc_pause import CollectorPause

        with CollectorPause(), self.index.database:
            position, stamp = self._position(), files.stamp(self.journal.path)
            if start and position["offset"] == start:  # else a reader was quicker, or a line torn
                self._index_lines(position, entries, files.size_in(stamp), stamp, finished=True)

    def _index_lines(
        self,
        position: dict[str, Any],
        lines: Sequence[Entry | None],
        offset: int,
        stamp: str,
        *,
        finished: bool,
    ) -> None:
        entries = [entry for entry in lines if entry]
        self._apply(entries)
        self.index.set_meta(
            offset=offset,
            mark=self.journal.mark(offset),
            stamp=stamp if finished else None,
            complete=finished or bool(position.get("complete") or position.get("stamp")),
            size=files.size_in(stamp),
            clock=max([position["clock"], *[entry["clock"] for entry in entries]]),
            entries=position["entries"] + len(entries),
            damaged=position["damaged"] + lines.count(None),
        )

    def _apply(self, entries: Iterable[Entry]) -> None:
        changes: dict[str, Memory | None] = {}
        run = self.index.database.rows
        may_be_blocked = self.has_tombstones()
        for entry in entries:
            memory_id = entry_id(entry)
            if entry["op"] == "put":
                changes[memory_id] = Memory.from_dict(entry["memory"] | {"layer": self.name})
                if may_be_blocked:
                    run("DELETE FROM tombstones WHERE name = ?", [memory_id])
            elif entry["op"] == "drop":
                changes[memory_id], may_be_blocked = None, True
                for name in [memory_id, *entry.get("blocks", ())] if entry.get("reason") else ():
                    run("REPLACE INTO tombstones VALUES(?, ?)", [str(name), str(entry["reason"])])
            elif entry["op"] == "note":
                note = json.dumps(entry.get("note") or {}, ensure_ascii=False)
                run("REPLACE INTO notes VALUES(?, ?, ?)", [memory_id, entry["clock"], note])
        self.index.write(changes)

    def has_tombstones(self) -> bool:
        return bool(self.index.database.rows("SELECT 1 FROM tombstones LIMIT 1"))

    def tombstones(self, names: Iterable[str]) -> dict[str, str]:
        """Why each of these ids, events or texts is blocked: "forgotten" or "merged"."""
        sql = f"SELECT name, reason FROM tombstones WHERE name {AMONG}"
        return dict(self.index.database.rows(sql, [json.dumps(list(names))]))

    def append(self, entries: Sequence[Entry], device: str) -> None:
        """Write entries durably, then index them. The caller holds the lock."""
        self.refresh()
        clock, start = self.index.meta().get("clock", 0), self.journal.size()
        written = [
            {"op": entry["op"], "device": device, "clock": clock + step} | entry
            for step, entry in enumerate(entries, 1)
        ]
        self.journal.append(written)
        try:
            if len(written) >= _BULK_ENTRIES:
                self._index_written(written, start)
            self.refresh()
            if self._needs_compacting():
                self.compact()
        except (sqlite3.Error, OSError):
            return  # the write stands, and the next reader catches up or rebuilds

    def _needs_compacting(self) -> bool:
        meta = self.index.meta()
        if meta["damaged"] or not self.journal.header():
            return True
        if meta["entries"] < _MIN_DEAD_ENTRIES:
            return False
        others = "SELECT (SELECT count(*) FROM tombstones) + (SELECT count(*) FROM notes)"
        live = self.index.postings.size() + self.index.database.rows(others)[0][0]
        return bool(meta["entries"] - live > max(live, _MIN_DEAD_ENTRIES))

    def compact(self, revise: Callable[[Entry], Entry | None] | None = None) -> None:
        """Rewrite the journal without its dead entries. The caller holds the lock."""
        self.refresh()
        revised: list[Entry] = []
        count = 0

        def track(entry: Entry) -> Entry | None:
            nonlocal count
            count += 1
            result = revise(entry) if revise else entry
            if result is not entry:
                revised.append(result or {"op": "drop", "id": entry_id(entry)})
            return result

        aside = self.journal.write_compacted(track)
        # Inside the transaction, so that no reader sees a new generation and starts a rebuild.
        with self.index.database:
            files.replace(aside, self.journal.path)
            self._apply(revised)
            size, stamp = self.journal.size(), files.stamp(self.journal.path)
            mark = self.journal.mark(size)
            self.index.set_meta(
                offset=size, size=size, stamp=stamp, mark=mark, entries=count, damaged=0
            )

    def problems(self) -> list[str]:
        found = [f"damaged lines were kept aside in {p}" for p in self.journal.damaged_files()]
        meta = self.index.meta()
        if meta.get("damaged"):
            found.append(f"{meta['damaged']} damaged lines in {self.journal.path} were skipped")
        if not self.journal.size():
            found.append(f"{self.journal.path} {EMPTIED}")
        return found
