"""Finding this device's own changes, by following a layer's journal. Needs the layer's lock."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from rainman_core.project.traces import COPIES_BLOCK
from rainman_core.store.journal import entry_id
from rainman_core.store.journal_layer import JournalLayer
from rainman_core.sync.changes import Change, Version, key_of
from rainman_core.sync.ledger import Known, Ledger

_BATCH = 5_000
# They mirror one work tree, and each machine makes its own.
_OF_A_WORK_TREE = ("outline", "section")


class StartOver(Exception):
    """The ledger or the head is out of date, and the sync begins again."""


class Outbox:
    def __init__(self, layer: JournalLayer, ledger: Ledger) -> None:
        self.layer = layer
        self._journal = layer.journal
        self._ledger = ledger

    def scan(self) -> None:
        """Mark what was written since the last scan; all, if the journal has been rewritten."""
        ledger = self._ledger
        offset = ledger.get("offset") if self.is_scanned() else 0
        is_whole, clock = not offset, ledger.get("clock") if offset else 0
        with ledger.database:
            if is_whole:
                ledger.settle(None)
            lines = self._journal.read(offset)
            while batch := list(islice(lines, _BATCH)):
                *starts, offset = offset, *(end for end, _, _ in batch)
                entries = [(e, start) for start, (_, _, e) in zip(starts, batch, strict=True) if e]
                clock = max([clock, *(entry["clock"] for entry, _ in entries)])
                ledger.mark_pending(
                    (key_of(entry["op"], entry_id(entry)), start)
                    for entry, start in entries
                    if may_leave(entry)
                )
            # A journal that was deleted, cut or restored has lost things; it has not changed them.
            has_lost = is_whole and (clock < ledger.get("clock") or ledger.misses_any())
            if has_lost:
                ledger.reset()
            else:
                ledger.set(offset=offset, mark=self.layer.mark(offset), clock=clock)
        if has_lost:
            raise StartOver

    def pass_over_arrivals(self, clock: int) -> None:
        """What was appended since the last scan came from the remote, and need not be read."""
        if self.is_scanned():
            size = self._journal.size()
            self._ledger.set(offset=size, mark=self.layer.mark(size), clock=clock)

    def is_scanned(self) -> bool:
        """False once the journal has been rewritten, which moves every pending entry."""
        offset = self._ledger.get("offset")
        return not offset or self._ledger.get("mark") == self.layer.mark(offset)

    def read(self, offsets: Iterable[int], most_bytes: float = float("inf")) -> list[Change]:
        """The changes that start at `offsets`, or as many as fit."""
        changes = []
        if offsets := list(offsets):
            for size, entry in self._journal.entries_at(offsets):
                changes.append(Change.from_entry(entry))
                most_bytes -= size
                if most_bytes < 0:
                    break
        return changes

    def news_among(self, changes: list[Change]) -> list[Version]:
        """Those that the remote lacks, with their fingerprints."""
        known = self._ledger.latest(change.key for change in changes)
        versions = [(change, change.fingerprint()) for change in changes]
        return [each for each in versions if _is_news(*each, known.get(each[0].key))]

    def unsent(self) -> Iterator[Change]:
        self.scan()
        offset = -1
        while offsets := self._ledger.pending_after(offset, _BATCH):
            yield from (change for change, _ in self.news_among(self.read(offsets)))
            offset = offsets[-1]

    def has_news(self) -> bool:
        return next(self.unsent(), None) is not None


def may_leave(entry: dict[str, Any]) -> bool:
    if entry["op"] != "put":
        return entry["op"] in ("drop", "note")
    record = entry["memory"]
    return not record.get("workspace") and record.get("form") not in _OF_A_WORK_TREE


def _is_news(change: Change, fingerprint: bytes, known: Known | None) -> bool:
    if known is None:
        # The remote need not hear of the end of what it never had, unless that blocks a text:
        # another machine may hold the same sentence under another id.
        blocks_a_text = COPIES_BLOCK in change.blocks or change.erases_a_text
        return blocks_a_text if change.op == "drop" else bool(change.body)
    return fingerprint != known.fingerprint
