"""The team's layer: one JSON file per memory in `.rainman/memories/`.

Anyone who can commit can write these files, so each is read like any outside input and gets `team`
trust. What this user has to add (uses, approval, a pin, automatic links) is a note in their own
local journal, which the index lays over the file.
"""

from __future__ import annotations

import json
import os
import time

from rainman_core import files
from rainman_core.errors import InvalidInput
from rainman_core.memory import Memory
from rainman_core.store.index import Index
from rainman_core.store.memory_files import MemoryFiles, file_name, read_memory_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from rainman_core.store.journal_layer import JournalLayer
    from rainman_core.store.uses import UseLog

HOOK_CATCH_UP_FILES = 20
_MANY_FILES = 500
_SCAN_EVERY_SECONDS = 1.0
# All else in a note, approval above all, holds only for the exact text that it was made on.
_OUTLAST_AN_EDIT = ("uses", "recall_count", "links")


class ProjectLayer:
    name = "project"

    def __init__(
        self,
        shared_dir: str,
        index_stem: str,
        local: JournalLayer | None,
        admit: Callable[[Memory], object],
        *,
        patient: bool,
    ) -> None:
        self.files = MemoryFiles(shared_dir)
        self.index = Index(index_stem, patient=patient)
        self.local = local
        self._admit = admit
        self._patient = patient
        self._next_scan = 0.0

    @property
    def uses(self) -> UseLog | None:
        return self.local.uses if self.local else None

    def exists(self) -> bool:
        return self.files.exists()

    def refresh(self) -> bool:
        """Bring the index up to date. False if that was too much work for a hook."""
        self.index.database.follow_file()
        noted = self._notes("SELECT value FROM meta WHERE name = 'notes_clock'")
        stamp = f"{self.files.folder}:{files.stamp(self.files.folder)}:{noted}"
        # Git replaces files, which the folder's stamp shows. Only an edit in place needs each
        # file's stamp, and a hook leaves that to the next asked recall or background run.
        is_due = self._patient and time.monotonic() >= self._next_scan
        if not is_due and self.index.meta().get("stamp") == stamp:
            return True
        changed = self._changed_files()
        if not self._patient and len(changed) > HOOK_CATCH_UP_FILES:
            return False
        if changed or self.index.meta().get("stamp") != stamp:
            with self.index.database:
                self._index_files(self._changed_files())
                self.index.set_meta(stamp=stamp)
        return True

    def _notes(self, sql: str, *arguments: str) -> list[Any]:
        if self.local is None or not self.local.exists():
            return []
        return self.local.index.database.rows(sql, arguments)

    def _changed_files(self) -> dict[str, str]:
        """The stamp of each file that is new or changed, and an empty one for each that is gone."""
        clocks = dict(self._notes("SELECT id, clock FROM notes"))
        stamps = self.files.stamps()
        if len(stamps) > _MANY_FILES:  # a loop of reads must not look at every file each time
            self._next_scan = time.monotonic() + _SCAN_EVERY_SECONDS
        changed = {}
        for name, stamp, memory_id in self.index.database.rows("SELECT name, stamp, id FROM files"):
            current = stamps.pop(os.fsdecode(name), "")
            if stamp != f"{current}/{clocks.get(memory_id, 0)}":
                changed[os.fsdecode(name)] = current
        return changed | stamps

    def _index_files(self, changed: dict[str, str]) -> None:
        run = self.index.database.rows
        memories: dict[str, Memory | None] = {}
        for name in changed:
            for (memory_id,) in run("SELECT id FROM files WHERE name = ?", [os.fsencode(name)]):
                memories[memory_id] = None
            run("DELETE FROM files WHERE name = ?", [os.fsencode(name)])
        for name, stamp in sorted(changed.items()):
            if not stamp:
                continue
            memory_id, clock, problem = "", 0, ""
            try:
                memory = self.read_file(name)
                memory_id = memory.id
                noted = self._notes("SELECT clock, json FROM notes WHERE id = ?", memory_id)
                clock, note = noted[0] if noted else (0, "{}")
                memories[memory_id] = _with_note(memory, json.loads(note))
            except (InvalidInput, OSError) as error:
                problem = str(error)
            row = [os.fsencode(name), f"{stamp}/{clock}", memory_id, problem]
            run("INSERT INTO files VALUES(?, ?, ?, ?)", row)
        # A copy of a deleted file may hold the same id: have it read again.
        for memory_id in [known for known, memory in memories.items() if known and not memory]:
            run("UPDATE files SET stamp = '' WHERE id = ?", [memory_id])
        self.index.write(memories)

    def read_file(self, name: str) -> Memory:
        """The memory as the team has it. Raises InvalidInput, saying what is wrong with it."""
        memory = read_memory_file(self.files.path(name))
        self._admit(memory)
        return memory

    def names_of(self, memory_id: str) -> list[str]:
        rows = self.index.database.rows("SELECT name FROM files WHERE id = ?", [memory_id])
        return sorted(os.fsdecode(name) for (name,) in rows)

    def write_file(self, memory: Memory) -> None:
        """Put the memory's shared fields in the work tree."""
        self.files.write((self.names_of(memory.id) or [file_name(memory.id)])[-1], memory)

    def note_for(self, memory: Memory) -> dict[str, Any]:
        """How `memory` differs from its file."""
        shared = self.read_file((self.names_of(memory.id) or [file_name(memory.id)])[-1])
        theirs = vars(shared)
        fields = {name: value for name, value in vars(memory).items() if value != theirs[name]}
        fields.pop("unknown", None)
        return {"text": shared.content, "fields": fields}

    def delete_files(self, memory_id: str) -> None:
        for name in self.names_of(memory_id):
            files.remove(self.files.path(name))

    def problems(self) -> list[str]:
        rows = self.index.database.rows("SELECT name, problem FROM files WHERE problem != ''")
        return [
            f"{self.files.path(os.fsdecode(name))} was skipped: {problem}" for name, problem in rows
        ]


def _with_note(memory: Memory, note: dict[str, Any]) -> Memory:
    fields = note.get("fields", {})
    if note.get("text") != memory.content:
        fields = {name: fields[name] for name in _OUTLAST_AN_EDIT if name in fields}
    links = fields.get("links", {}) | memory.links
    return Memory.from_dict(memory.to_stored() | fields | {"links": links})
