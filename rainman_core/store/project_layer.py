"""The team's layer: the files of `.rainman/memories/`, and what a team remote has brought.

Anyone in the team can write these, so each is read like any outside input and gets `team` trust.
What this user has to add (uses, approval, a pin, automatic links) is a note in their own local
journal. The index holds one memory for each id: the later of file and remote, under the note.

With many files, a running process may take a second to see one that was edited in place.
"""

from __future__ import annotations

import json
import os
import time

from rainman_core.memory import Memory
from rainman_core.store.index import AMONG, Index
from rainman_core.store.journal_layer import BATCH
from rainman_core.store.memory_files import MemoryFiles, file_name, read_memory_file
from rainman_core.system import files
from rainman_core.system.errors import InvalidInput

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from rainman_core.project.environment import Environment
    from rainman_core.project.validation import Validator
    from rainman_core.store.journal_layer import JournalLayer
    from rainman_core.store.team_journal import TeamJournal
    from rainman_core.store.uses import UseLog

_HOOK_CATCH_UP = 20  # memories
_MANY_FILES = 500
_SCAN_EVERY_SECONDS = 1.0
# All else in a note, approval above all, holds only for the exact text that it was made on.
_OUTLAST_AN_EDIT = ("uses", "recall_count", "links")


class ProjectLayer:
    name = "project"

    def __init__(
        self, shared_dir: str, index_stem: str, env: Environment, *, blocking: bool
    ) -> None:
        self.files = MemoryFiles(shared_dir)
        self.index = Index(index_stem, blocking=blocking)
        self.local: JournalLayer | None = None
        self.team: TeamJournal | None = None
        self._env = env
        self._validator: Validator | None = None  # making one costs more than reading a file
        self._blocking = blocking
        self._next_scan = 0.0

    @property
    def uses(self) -> UseLog | None:
        return self.local.uses if self.local else None

    def exists(self) -> bool:
        return self.team is not None or self.files.exists()

    def refresh(self) -> bool:
        """Bring the index up to date. False if that was too much work for a hook."""
        self.index.database.follow_file()
        self._validator = None  # the settings may have changed
        if self.team and not self.team.refresh():
            return False
        clocks, meta = self._clocks(), self.index.meta()
        if self._follows_other_journals(meta, clocks):
            if not self._blocking:
                return False
            with self.index.database:
                self.index.clear()
            meta = {}
        stamp = self._folder_stamp()
        # Git replaces files, which the folder's stamp shows. Only an edit in place needs each
        # file's stamp, and a hook leaves that to the next asked recall or background run.
        is_due = self._blocking and time.monotonic() >= self._next_scan
        changed = self._changed_files() if is_due or meta.get("stamp") != stamp else {}
        behind = sum(clock - meta.get(name, 0) for name, clock in clocks.items())
        if not (changed or behind) and meta.get("stamp") == stamp:
            return True
        if not self._blocking and len(changed) + len(self._noted()[0]) > _HOOK_CATCH_UP:
            return False
        while True:
            with self.index.database:
                ids, reached = self._noted()
                self._index(ids, changed)
                self.index.set_meta(stamp=stamp, journal=self._journal_path(), **reached)
            if len(ids) < BATCH:
                return True
            changed = {}

    def _folder_stamp(self) -> str:
        return f"{self.files.folder}:{files.stamp(self.files.folder)}"

    def _journals(self) -> dict[str, JournalLayer]:
        named = {"notes": self.local, "team": self.team}
        return {name: layer for name, layer in named.items() if layer and layer.exists()}

    def _journal_path(self) -> str:
        return self.local.journal.path if self.local else ""

    def _clocks(self) -> dict[str, int]:
        sql = "SELECT coalesce(max(clock), 0) FROM notes"
        found = {n: layer.index.database.rows(sql)[0][0] for n, layer in self._journals().items()}
        return {"notes": 0, "team": 0} | found

    def _follows_other_journals(self, meta: dict[str, Any], clocks: dict[str, int]) -> bool:
        """As after a restored backup, or when another project has taken this folder."""
        is_ahead = any(meta.get(name, 0) > clock for name, clock in clocks.items())
        return is_ahead or meta.get("journal", "") not in ("", self._journal_path())

    def _noted(self) -> tuple[list[str], dict[str, int]]:
        """The next ids with a new note or a new team record, and the clocks that they reach."""
        meta = self.index.meta()
        limit = BATCH if self._blocking else _HOOK_CATCH_UP + 1
        sql = "SELECT id, clock FROM notes WHERE clock > ? ORDER BY clock LIMIT ?"
        ids, reached = [], {}
        for name, layer in self._journals().items():
            for memory_id, clock in layer.index.database.rows(sql, [meta.get(name, 0), limit]):
                ids.append(memory_id)
                reached[name] = clock
        return ids, reached

    def _changed_files(self) -> dict[str, str]:
        """The stamp of each file that is new or changed, and an empty one for each that is gone."""
        stamps = self.files.stamps()
        if len(stamps) > _MANY_FILES:  # a loop of reads must not look at every file each time
            self._next_scan = time.monotonic() + _SCAN_EVERY_SECONDS
        changed = {}
        for name, stamp in self.index.database.rows("SELECT name, stamp FROM files"):
            current = stamps.pop(os.fsdecode(name), "")
            if stamp != current:
                changed[os.fsdecode(name)] = current
        return changed | stamps

    def _index(self, noted: list[str], changed: dict[str, str]) -> None:
        run = self.index.database.rows
        ids, read = set(noted), {}
        for name, stamp in changed.items():
            key = os.fsencode(name)
            ids.update(row[0] for row in run("SELECT id FROM files WHERE name = ?", [key]))
            run("DELETE FROM files WHERE name = ?", [key])
            if stamp:
                memory_id, problem = "", ""
                try:
                    read[name] = self.read_file(name)
                    memory_id = read[name].id
                except (InvalidInput, OSError) as error:
                    problem = str(error)
                run("INSERT INTO files VALUES(?, ?, ?, ?, 0)", [key, stamp, memory_id, problem])
                ids.add(memory_id)
        ids.discard("")
        shared, ahead = self._resolve(ids, read)
        self.index.database.connection.executemany(
            "UPDATE files SET ahead = ? WHERE id = ?", [(id in ahead, id) for id in ids]
        )
        notes = self.notes(shared)
        self.index.write({id: _with_note(shared.get(id), notes.get(id)) for id in ids})

    def _resolve(
        self, ids: Iterable[str], read: dict[str, Memory]
    ) -> tuple[dict[str, Memory], set[str]]:
        """Each memory as the team has it, and those whose file is ahead of the remote."""
        shared = {}
        sql = f"SELECT id, max(name) FROM files WHERE id {AMONG} GROUP BY id"
        for memory_id, key in self.index.database.rows(sql, [json.dumps(list(ids))]):
            name = os.fsdecode(key)
            try:
                shared[memory_id] = read.get(name) or self.read_file(name)
            except (InvalidInput, OSError):
                continue  # it has changed since, and the next scan will see that
        ahead = set(shared)
        if self.team:
            from rainman_core.store.team_journal import as_memory, covers

            for memory_id in self.team.tombstones(shared):
                del shared[memory_id]
                ahead.remove(memory_id)
            for memory_id, record in self.team.records(ids).items():
                if record and (memory_id not in shared or covers(record, shared[memory_id])):
                    shared[memory_id] = as_memory(record)
                    ahead.discard(memory_id)
        return shared, ahead

    def notes(self, ids: Iterable[str]) -> dict[str, str]:
        if self.local is None or not self.local.exists():
            return {}
        sql = f"SELECT id, json FROM notes WHERE id {AMONG}"
        return dict(self.local.index.database.rows(sql, [json.dumps(list(ids))]))

    def read_file(self, name: str) -> Memory:
        """Raises InvalidInput, saying what is wrong with the file."""
        memory = read_memory_file(self.files.path(name))
        if self._validator is None:
            from rainman_core.project.validation import Validator

            self._validator = Validator(self._env)
        self._validator.validate(memory)
        return memory

    def as_shared(self, ids: Iterable[str]) -> dict[str, Memory]:
        """The memories as the team has them, without this user's notes."""
        return self._resolve(list(ids), {})[0]

    def ahead_of_remote(self) -> list[str]:
        """The ids of the files that hold what the team's remote has not seen."""
        rows = self.index.database.rows("SELECT DISTINCT id FROM files WHERE ahead")
        return [memory_id for (memory_id,) in rows]

    def names_of(self, memory_id: str) -> list[str]:
        rows = self.index.database.rows("SELECT name FROM files WHERE id = ?", [memory_id])
        return sorted(os.fsdecode(name) for (name,) in rows)

    def has_changed(self, memory_id: str) -> bool:
        """Whether its file is no longer what the index read. A hook's index may lag."""
        rows = self.index.database.rows("SELECT name, stamp FROM files WHERE id = ?", [memory_id])
        return any(files.stamp(self.files.path(os.fsdecode(name))) != was for name, was in rows)

    def write_files(self, memories: Iterable[Memory]) -> None:
        """Put the memories' shared fields in the work tree."""
        written, was_current = {}, self.index.meta().get("stamp") == self._folder_stamp()
        for memory in memories:
            name = (self.names_of(memory.id) or [file_name(memory.id)])[-1]
            self.files.write(name, memory)
            written[name] = files.stamp(self.files.path(name))
        with self.index.database:
            self._index([], written)
            if was_current:  # our own write is no reason to look at every file again
                self.index.set_meta(stamp=self._folder_stamp())

    def delete_files(self, memory_id: str) -> None:
        for name in self.names_of(memory_id):
            files.remove(self.files.path(name))

    def remove_abandoned(self) -> None:
        """What a killed writer left would be committed with the rest."""
        if self.files.exists():
            files.remove_abandoned(self.files.folder, ".json")
        if self.team:
            self.team.journal.remove_abandoned()

    def problems(self) -> list[str]:
        run = self.index.database.rows
        rows = run("SELECT name, problem FROM files WHERE problem != ''")
        if self.team:
            hidden = "SELECT name FROM files WHERE id != '' AND id NOT IN (SELECT id FROM memories)"
            rows += [(name, "it was forgotten, so delete it") for (name,) in run(hidden)]
        return [f"{self.files.path(os.fsdecode(name))} was skipped: {why}" for name, why in rows]


def note_on(shared: Memory, mine: Memory) -> dict[str, Any]:
    """How this user's view of a memory differs from the team's."""
    theirs = vars(shared)
    fields = {name: value for name, value in vars(mine).items() if value != theirs[name]}
    fields.pop("unknown", None)
    return {"text": shared.content, "fields": fields}


def _with_note(memory: Memory | None, stored_note: str | None) -> Memory | None:
    if not (memory and stored_note):
        return memory
    note = json.loads(stored_note)
    fields = note.get("fields", {})
    if note.get("text") != memory.content:
        fields = {name: fields[name] for name in _OUTLAST_AN_EDIT if name in fields}
    links = fields.get("links", {}) | memory.links
    # The note has what only this user knows of the past, and a merge may have added to it since.
    history = fields.get("history", [])
    noted = [revision.get("content") for revision in history]
    history += [revision for revision in memory.history if revision.get("content") not in noted]
    return Memory.from_dict(memory.to_stored() | fields | {"links": links, "history": history})
