"""Syncing one layer with its log on a remote: pull, merge, push, tidy."""

from __future__ import annotations

import random
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from itertools import islice
from tempfile import SpooledTemporaryFile

from rainman_core.engine import Engine
from rainman_core.store.journal_layer import BATCH
from rainman_core.sync.changes import Arrival, Change, Version, is_version
from rainman_core.sync.ledger import Known, Ledger
from rainman_core.sync.log import SEGMENT_BYTES, SEGMENT_CHANGES, Damaged, Segment
from rainman_core.sync.outbox import Outbox, StartOver
from rainman_core.sync.remote_log import RemoteLog
from rainman_core.sync.report import Report
from rainman_core.system import vault
from rainman_core.system.errors import SyncError

# Given a label and a number of steps, it yields a function to call after each.
Progress = Callable[[str, int], AbstractContextManager[Callable[[], None]]]

_TRIES = 12
_SEGMENTS_AT_ONCE = 4
_DOWNLOADS_IN_MEMORY = 32 << 20


class LayerSync:
    def __init__(
        self,
        engine: Engine,
        layer: str,
        remote: RemoteLog,
        ledger: Ledger,
        report: Report,
        progress: Progress,
    ) -> None:
        self._engine = engine
        self._layer = layer
        self._remote = remote
        self._ledger = ledger
        self._report = report
        self._progress = progress
        store = engine.store
        is_team = layer == "project"
        self._journal = store.team_journal() if is_team else engine.writer.journal_of(layer)
        self._outbox = Outbox(self._journal, ledger)

    def run(self, *, repair: bool = False) -> None:
        def attempt() -> None:
            nonlocal repair
            started = self._engine.now()
            self._begin_anew() if repair else self._open()
            self._pull()
            self._take_in_files()
            self._push()
            repair = False
            self._report.erased |= self._remote.tidy()
            self._ledger.set(synced_at=started)

        self._journal.journal.check_writable()
        _retrying(attempt)

    def dry_run(self) -> None:
        """Count what a sync would do, and change no memory here or there."""
        _retrying(self._count)

    def _count(self) -> None:
        self._open()
        arriving = [
            (change._replace(body={"reason": change.body.get("reason")}), known)
            for _, changes, _ in self._arrivals()
            for known in [self._ledger.latest(change.key for change in changes)]
            for change in changes
        ]
        outgoing = {c.key: c for batch, _ in self._outgoing() for c, _ in batch}
        # Only now, since all of the above may have to start over.
        for change, known in arriving:
            was_here = is_version(known.get(change.key, Known()).fingerprint)
            self._report.count_arrival(change, was_here=was_here)
            self._report.deleted += change.forgets and was_here
        for change in (outgoing | self._files_ahead()).values():
            self._report.count_outgoing(change)

    def _open(self) -> None:
        self._remote.open()
        with self._ledger.database:
            if not self._ledger.is_continued_by(self._remote.head):
                self._ledger.reset()
                self._report.notices.append(
                    "the remote was replaced or restored, so everything is compared again"
                )
            if not self._ledger.get("log"):
                self._ledger.reach(self._remote.head, 0)
        self._scan()

    def _begin_anew(self) -> None:
        """Save what can be read of a damaged log, and start an empty one in its place."""
        try:
            self._open()
        except Damaged:
            if not self._journal.exists():
                raise SyncError("repair the remote from a machine that has its memories") from None
        else:
            self._pull(salvaging=True)
        self._remote.open_empty()
        with self._ledger.database:
            self._ledger.reset()
            self._ledger.set(unswept=1)

    def _scan(self) -> None:
        self._engine.writer.holding(self._layer, self._outbox.scan)

    def _pull(self, *, salvaging: bool = False) -> None:
        head = self._remote.head
        if head.segments and head.segments[-1].last > self._ledger.get("step"):
            from rainman_core.sync.inbox import Inbox  # redaction is slow to import

            inbox = Inbox(self._engine, self._layer, self._outbox, self._ledger, self._report)
            for arrival in _joined(self._arrivals(salvaging=salvaging)):
                inbox.take(arrival, head)
        self._ledger.reach(head, head.step)

    def _arrivals(self, *, salvaging: bool = False) -> Iterator[Arrival]:
        """The unread segments. All are checked first, so that a bad one changes nothing."""
        read = self._ledger.get("step")
        segments = [segment for segment in self._remote.head.segments if segment.last > read]
        if not segments:
            return
        sizes: dict[Segment, int] = {}
        latest: dict[str, int] = {}
        is_sealed = vault.of_home(self._engine.dirs.data).seals  # then all stay off the disk
        with SpooledTemporaryFile(0 if is_sealed else _DOWNLOADS_IN_MEMORY) as downloads:
            with self._progress(f"Fetching the {self._layer} layer", len(segments)) as advance:
                for segment in segments:
                    try:
                        data = self._remote.download(segment)
                        latest.update((c.key, c.step) for c in self._remote.decode(segment, data))
                        sizes[segment] = downloads.write(data)
                    except Damaged:
                        if not salvaging:
                            raise
                        self._report.notices.append(f"the segment {segment.name} was given up")
                    advance()
            downloads.seek(0)
            with self._progress(f"Merging the {self._layer} layer", len(segments)) as advance:
                for segment, size in sizes.items():
                    decoded = self._remote.decode(segment, downloads.read(size))
                    new = [change for change in decoded if change.step > read]
                    current = {c.key: c for c in new if c.step == latest[c.key]}
                    steps = [(c.step, c.key, latest[c.key]) for c in new]
                    yield Arrival(segment.last, list(current.values()), steps)
                    advance()

    def _take_in_files(self) -> None:
        """After the pull, so that a file which the remote has already replaced is not sent."""

        def take_in() -> None:
            project = self._engine.store.project_layer()
            ids = project.ahead_of_remote()
            for start in range(0, len(ids), BATCH):
                shared = project.as_shared(ids[start : start + BATCH])
                self._engine.writer.publish_to_remote(list(shared.values()))
            self._engine.store.refresh_after_write()

        if self._layer == "project":
            self._engine.writer.holding("project", take_in)

    def _files_ahead(self) -> dict[str, Change]:
        def read() -> list[Change]:
            project = self._engine.store.project_layer()
            shared = project.as_shared(project.ahead_of_remote())
            return [Change("put", id, {"content": m.content}) for id, m in shared.items()]

        changes = self._engine.store.reading(read) if self._layer == "project" else []
        return {change.key: change for change in changes}

    def _push(self) -> None:
        self._scan()
        step = self._remote.head.step
        total = -(-self._ledger.count_pending() // SEGMENT_CHANGES)
        with self._progress(f"Sending the {self._layer} layer", total) as advance:
            batches: list[list[Version]] = []
            read: list[str] = []
            for batch, keys in self._outgoing():
                batches += [batch] if batch else []
                read += keys
                if len(batches) == _SEGMENTS_AT_ONCE:
                    self._send(batches, read)
                    batches, read = [], []
                advance()
            self._send(batches, read)
        if self._ledger.get("unswept") and self._remote.head.step == step:
            # A killed sync's segment counts as on its way in, until the head moves past it.
            self._remote.append([])
            self._ledger.reach(self._remote.head, self._remote.head.step)

    def _outgoing(self) -> Iterator[tuple[list[Version], list[str]]]:
        """A segment's worth of real changes at a time, with all the keys that were looked at."""

        offset = -1

        def read() -> list[Change]:
            nonlocal offset
            if not self._outbox.is_scanned():
                raise StartOver
            offsets = self._ledger.pending_after(offset, SEGMENT_CHANGES)
            changes = self._outbox.read(offsets, SEGMENT_BYTES)
            offset = offsets[len(changes) - 1] if changes else offset
            return changes

        while changes := self._engine.writer.holding(self._layer, read):
            yield self._outbox.news_among(changes), [change.key for change in changes]

    def _send(self, batches: list[list[Version]], read: list[str]) -> None:
        fingerprints = {change.key: own for batch in batches for change, own in batch}
        segments = [[change for change, _ in batch] for batch in batches]
        sent = self._remote.append(segments) if segments else []
        with self._ledger.database:
            self._ledger.record([(change, fingerprints[change.key]) for change in sent])
            self._ledger.settle(read)
            self._ledger.reach(self._remote.head, self._remote.head.step)
        for change in sent:
            self._report.count_outgoing(change)


def _retrying(attempt: Callable[[], None]) -> None:
    for tries in range(_TRIES):
        try:
            return attempt()
        except StartOver:
            time.sleep(random.uniform(0, min(0.02 * 2**tries, 3)))
    raise SyncError(f"other devices wrote first {_TRIES} times in a row; try again")


def _joined(arrivals: Iterator[Arrival]) -> Iterator[Arrival]:
    """Each write to an index has a fixed cost, so segments are taken several at a time."""
    while group := list(islice(arrivals, _SEGMENTS_AT_ONCE)):
        changes = [change for arrival in group for change in arrival.changes]
        yield Arrival(group[-1].step, changes, [row for arrival in group for row in arrival.steps])
