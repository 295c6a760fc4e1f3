"""This machine's copy of what a team remote holds, kept outside the work tree.

It has no search index of its own: the project layer lays it together with the repository's files.
A record lists the `versions` of its file that it has taken in or replaced, so that an old checkout
neither hides nor undoes a later edit.
"""

from __future__ import annotations

import json

from rainman_core.memory import Memory, derive_id
from rainman_core.store.index import AMONG
from rainman_core.store.journal import entry_id
from rainman_core.store.journal_layer import JournalLayer
from rainman_core.store.memory_files import shared_record
from rainman_core.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from rainman_core.store.journal import Entry

    Record = dict[str, Any]

VERSIONS = "versions"
KEPT_VERSIONS = 200


class TeamJournal(JournalLayer):
    """Each latest record is a row of the index's `notes`, and a dropped one is null there."""

    def create(self) -> None:
        """From now on, what is forgotten in the project layer is noted for the remote."""
        files.make_folder(self.journal.folder)

    def _apply(self, entries: Iterable[Entry]) -> None:
        import orjson

        changes = {entry_id(entry): entry for entry in entries if entry["op"] in ("put", "drop")}
        run = self.index.database.connection.executemany
        rows = [(id, e["clock"], orjson.dumps(e.get("memory"))) for id, e in changes.items()]
        run("REPLACE INTO notes VALUES(?, ?, ?)", rows)
        run("DELETE FROM tombstones WHERE name = ?", [(memory_id,) for memory_id in changes])
        forgotten = [(id,) for id, entry in changes.items() if entry.get("reason") == "forgotten"]
        run("INSERT INTO tombstones VALUES(?, 'forgotten')", forgotten)

    def records(self, ids: Iterable[str]) -> dict[str, Record | None]:
        """The record of each id that the team has ever had; None if it was dropped."""
        sql = f"SELECT id, json FROM notes WHERE id {AMONG}"
        rows = self.index.database.rows(sql, [json.dumps(list(ids))])
        return {memory_id: json.loads(text) for memory_id, text in rows}


def as_memory(record: Record) -> Memory:
    memory = Memory.from_dict(record)
    memory.layer, memory.trust = "project", "team"
    memory.unknown.pop(VERSIONS, None)
    return memory


def covers(record: Record, in_file: Memory) -> bool:
    """Whether the team's record is that file's version, or a later one."""
    history = record.get("history", ())
    return _version(in_file) in record.get(VERSIONS, ()) or (
        len(in_file.history) < len(history)
        and any(revision.get("content") == in_file.content for revision in history)
    )


def revised(record: Record | None, memory: Memory, now: float) -> Record:
    """The team's record once `memory` has taken its place. No earlier text is lost."""
    new = shared_record(memory)
    versions = [_version(memory)]
    if record:
        versions = [*record.get(VERSIONS, ()), *versions]
        history = joined_history(record, new, now)
        new |= {"history": history} if history else {}
    return new | {VERSIONS: list(dict.fromkeys(versions))[-KEPT_VERSIONS:]}


def joined_history(loser: Record, winner: Record, now: float) -> list[Record]:
    """Both records' earlier texts, and the loser's present one."""
    history = list(loser.get("history", ()))
    history += [revision for revision in winner.get("history", ()) if revision not in history]
    if loser["content"] not in [winner["content"], *(each.get("content") for each in history)]:
        trust = loser.get("trust", "team")
        history.append({"content": loser["content"], "at": now, "trust": trust, "by": "sync"})
    return history


def _version(memory: Memory) -> str:
    # A file with no time of its own has its checkout's, which differs between machines.
    record = shared_record(memory) | {"timestamp": 0, "history": len(memory.history)}
    return derive_id(json.dumps(record, sort_keys=True))
