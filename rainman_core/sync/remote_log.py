"""One log on one remote: reading its segments, and appending to it on condition."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from rainman_core.sync import log, tidying
from rainman_core.sync.changes import Change
from rainman_core.sync.encryption import Key
from rainman_core.sync.ledger import Ledger
from rainman_core.sync.log import Head, Segment
from rainman_core.sync.outbox import StartOver
from rainman_core.sync.storage import Storage


class RemoteLog:
    """Whatever finds that the head has moved raises StartOver."""

    def __init__(self, storage: Storage, key: Key | None, ledger: Ledger) -> None:
        self._storage = storage
        self._key = key
        self._ledger = ledger
        self.head = Head()

    def open(self) -> None:
        data = self._storage.read_head()
        self.head = Head() if data is None else log.decode_head(data, self._key)

    def open_empty(self) -> None:
        """Begin a new log in this one's place. Each device notices, and sends all that it has."""
        self.head = Head(step=max(filter(None, map(log.step_of, self._storage.names())), default=0))

    def download(self, segment: Segment) -> bytes:
        data = self._storage.read(segment.name)
        if data is None:
            self.open()
            if segment in self.head.segments:
                raise log.Damaged(f"the segment {segment.name}", "is missing")
            raise StartOver  # another device has just tidied it away
        return data

    def decode(self, segment: Segment, data: bytes) -> list[Change]:
        return log.decode_segment(segment, data, self._key)

    def append(self, batches: Iterable[Sequence[Change]]) -> list[Change]:
        """Publish a segment for each batch, all or none. Returns the changes with their steps."""
        writer, step = self._ledger.new_writer(), self.head.step
        segments, added, sent = list(self.head.segments), {}, []
        for step, batch in enumerate(batches, self.head.step + 1):
            changes = [change._replace(step=step, writer=writer) for change in batch]
            segment, data = log.encode_segment(changes, (step, step), self.head, writer, self._key)
            segments.append(segment)
            added[segment.name] = data
            sent += changes
        self._publish(self.head.next(segments, max(step - self.head.step, 1)), added)
        return sent

    def tidy(self) -> bool:
        """Erase and merge what is due, then delete what is no longer listed. True if it erased."""
        has_erased = False
        while True:
            with self._ledger.database:
                waste = {each.name: self._ledger.waste_in(each) for each in self.head.segments}
            run = tidying.next_run(self.head.segments, waste)
            if not run:
                break
            has_erased |= any(waste[segment.name][1] for segment in run)
            self._rewrite(run)
        if self._ledger.get("unswept"):
            for name in filter(self.head.is_garbage, self._storage.names()):
                self._storage.delete(name)
            self._ledger.set(unswept=0)
        return has_erased

    def _rewrite(self, run: list[Segment]) -> None:
        changes = [change for each in run for change in self.decode(each, self.download(each))]
        latest = self._ledger.latest(change.key for change in changes)
        live = [c for c in changes if c.key not in latest or latest[c.key].step <= c.step]
        segments, added = self.head.segments, {}
        start = segments.index(run[0])
        kept = [*segments[:start], *segments[start + len(run) :]]
        if live:
            steps, writer = (run[0].first, run[-1].last), self._ledger.writer()
            segment, data = log.encode_segment(live, steps, self.head, writer, self._key)
            kept.insert(start, segment)
            added[segment.name] = data
        self._publish(self.head.next(kept), added)
        self._ledger.reach(self.head, self.head.step)

    def _publish(self, head: Head, added: Mapping[str, bytes]) -> None:
        self._ledger.set(unswept=1)  # should this be cut short, the next sync clears up
        listed = {segment.name for segment in head.segments}
        if not self._storage.publish(log.encode_head(head, self._key), added, listed):
            raise StartOver
        self.head = head
