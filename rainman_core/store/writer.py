"""Durable writes to the layers, one process at a time. Callers have passed the gate."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from rainman_core import files, identity
from rainman_core.errors import StoreError
from rainman_core.memory import Memory
from rainman_core.store.journal_layer import JournalLayer
from rainman_core.store.layers import Store
from rainman_core.store.lock import PATIENT_SECONDS, locked

T = TypeVar("T")
_IMPATIENT_SECONDS = 0.2


class Writer:
    def __init__(self, store: Store, data_dir: str) -> None:
        self._store = store
        self._data_dir = data_dir
        self._device = ""
        self._held: set[str] = set()

    def journal_of(self, layer: str) -> JournalLayer:
        """The project layer has no journal: its lock, notes and tombstones are the local one's."""
        return self._store.global_layer if layer == "global" else self._store.local_layer()

    def holding(self, layer: str, work: Callable[[], T]) -> T:
        """Run `work` under the layer's lock, on fresh indexes. Take local before global."""
        try:
            target = self.journal_of(layer)
            if target.name in self._held:
                return work()
            timeout = PATIENT_SECONDS if self._store.patient else _IMPATIENT_SECONDS
            with locked(target.journal.path, timeout):
                self._held.add(target.name)
                try:
                    target.journal.check_writable()
                    _remove_abandoned(target.journal.path)
                    return self._store.reading(work, refresh=True)
                finally:
                    self._held.remove(target.name)
        except OSError as error:
            place = error.filename or self._data_dir
            raise StoreError(f"cannot write {place}: {error.strerror or error}") from error

    def append(self, layer: str, entries: Sequence[dict[str, Any]]) -> None:
        if entries:
            self._device = self._device or identity.device_id(self._data_dir)
            self.journal_of(layer).append(entries, self._device)

    def save(self, layer: str, memories: Sequence[Memory], *, shared: bool = False) -> None:
        """Store memories. A project memory's file changes only if `shared`; else just its note."""
        if layer != "project":
            self.append(layer, [{"op": "put", "memory": each.to_stored()} for each in memories])
        else:
            project = self._store.project_layer()
            for memory in memories if shared else ():
                project.write_file(memory)
            notes = [{"op": "note", "id": m.id, "note": project.note_for(m)} for m in memories]
            self.append(layer, notes)
        self._store.refresh_after_write()

    def drop(self, layer: str, ids: Iterable[str], **tombstone: object) -> None:
        """Take memories out. With a `reason`, their ids and any names in `blocks` stay blocked."""
        entries: list[dict[str, Any]] = []
        for memory_id in ids:
            if layer == "project":
                self._store.project_layer().delete_files(memory_id)
                entries.append({"op": "note", "id": memory_id, "note": {}})
            if layer != "project" or tombstone:
                entries.append({"op": "drop", "id": memory_id, **tombstone})
        self.append(layer, entries)
        self._store.refresh_after_write()


def _remove_abandoned(journal_path: str) -> None:
    """A killed rewrite leaves its half-written copy, and only the lock's holder makes those."""
    for path in files.list_folder(os.path.dirname(journal_path)):
        if path.startswith(journal_path) and path.endswith(".tmp"):
            files.remove(path)
