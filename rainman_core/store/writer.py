"""Durable writes to the layers, one process at a time. Callers have validated them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, TypeVar

from rainman_core.memory import Memory
from rainman_core.project import identity
from rainman_core.store.journal_layer import JournalLayer
from rainman_core.store.project_layer import ProjectLayer, note_on
from rainman_core.store.store import Store
from rainman_core.store.team_journal import revised
from rainman_core.system.errors import StoreError
from rainman_core.system.lock import BLOCKING_SECONDS, locked

T = TypeVar("T")
_NON_BLOCKING_SECONDS = 0.2


class Writer:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.env = store.env
        self._device = ""
        self._held: set[str] = set()

    def journal_of(self, layer: str) -> JournalLayer:
        """The project layer has no journal: its lock, notes and tombstones are the local one's."""
        return self.store.global_layer if layer == "global" else self.store.local_layer()

    def holding(self, layer: str, work: Callable[[], T], *, wait: bool = True) -> T:
        """Run `work` under the layer's lock, on fresh indexes. Take local before global."""
        try:
            target = self.journal_of(layer)
            if target.name in self._held:
                return work()
            timeout = BLOCKING_SECONDS if self.store.blocking else _NON_BLOCKING_SECONDS
            with locked(target.journal.path, timeout if wait else 0):
                self._held.add(target.name)
                self.store.writing += 1
                try:
                    target.journal.check_writable()
                    return self.store.reading(partial(self._start, target, work), refresh=True)
                finally:
                    self._held.remove(target.name)
                    self.store.writing -= 1
        except OSError as error:
            place = error.filename or self.env.dirs.data
            raise StoreError(f"cannot write {place}: {error.strerror or error}") from error

    def _start(self, target: JournalLayer, work: Callable[[], T]) -> T:
        if self.store.lagging:  # it would miss tombstones, and number its entries wrongly
            raise StoreError("the index is being rebuilt")
        target.journal.remove_abandoned()
        for layer in self.store.layers if target.name == "local" else ():
            if isinstance(layer, ProjectLayer):
                layer.remove_abandoned()
        return work()

    def append(self, layer: str, entries: Sequence[dict[str, Any]]) -> None:
        """Add to a layer's journal; to the copy of the team's remote if `layer` is "team"."""
        if entries:
            self._device = self._device or identity.device_id(self.env.dirs.data)
            journal = self.store.team_journal() if layer == "team" else self.journal_of(layer)
            journal.append(entries, self._device)

    def save(self, layer: str, memories: Sequence[Memory], *, shared: bool = False) -> None:
        """Store memories. The team's version changes only if `shared`; else just the note on it."""
        if layer != "project":
            self.append(layer, [{"op": "put", "memory": each.to_stored()} for each in memories])
        else:
            if shared:
                self.publish(memories)
            theirs = self.store.project_layer().as_shared(memory.id for memory in memories)
            notes = {m.id: note_on(theirs[m.id], m) for m in memories if m.id in theirs}
            self.append(layer, [{"op": "note", "id": id, "note": n} for id, n in notes.items()])
        self.store.refresh_after_write()

    def publish(self, memories: Sequence[Memory]) -> None:
        """Change what the team has. A memory that only the remote holds is given no file."""
        project = self.store.project_layer()
        remote = project.team.records(memory.id for memory in memories) if project.team else {}
        project.write_files(m for m in memories if project.names_of(m.id) or not remote.get(m.id))
        self.publish_to_remote([memory for memory in memories if memory.id in remote])

    def publish_to_remote(self, memories: Sequence[Memory]) -> None:
        """Make these the team's versions, which the next sync sends."""
        if memories:
            team = self.store.team_journal()
            team.journal.check_writable()
            before = team.records(memory.id for memory in memories)
            records = [revised(before.get(m.id), m, self.env.now()) for m in memories]
            self.append("team", [{"op": "put", "memory": record} for record in records])

    def drop(self, layer: str, ids: Iterable[str], **tombstone: object) -> None:
        """Take memories out. With a `reason`, their ids and any names in `blocks` stay blocked."""
        drops: list[dict[str, Any]] = [{"op": "drop", "id": id, **tombstone} for id in ids]
        if layer == "project":
            project = self.store.project_layer()
            if project.team:  # the team learns that it is gone, and nothing of this user's events
                self.append("team", [{n: v for n, v in d.items() if n != "blocks"} for d in drops])
            for drop in drops:
                project.delete_files(drop["id"])
            notes = [{"op": "note", "id": drop["id"], "note": {}} for drop in drops]
            drops = notes + drops if tombstone else notes
        self.append(layer, drops)
        self.store.refresh_after_write()
