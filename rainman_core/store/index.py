"""One layer's index: its records, what filters look at, and its postings."""

from __future__ import annotations

import json
import os
import sqlite3
from operator import attrgetter

from rainman_core.memory import Memory, derive_id
from rainman_core.model.cards import CARD
from rainman_core.store import postings
from rainman_core.store.database import Database
from rainman_core.system.untyped import encodable
from rainman_core.text import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Mapping
    from typing import Any

    from rainman_core.model.filters import Filter

    Facts = tuple[float, float, str, str]  # timestamp, last use, form, source

# Part of the file name, so that two releases on one machine do not rebuild each other's index.
VERSION = f"3.{postings.VERSION}.{terms.VERSION}"
# The last release's. It has the same tables, and nearly the same terms.
LAST_RELEASE = "3.3.2"
_COLUMNS = (
    "kind",
    "category",
    "form",
    "trust",
    "state",
    "source",
    "workspace",
    "pinned",
    "sentiment",
)
_facts = attrgetter(*_COLUMNS)
_labels = attrgetter("kind", "keys", "links")
_SCHEMA = (
    "CREATE TABLE meta(name TEXT PRIMARY KEY, value) WITHOUT ROWID",
    "CREATE TABLE memories(doc INTEGER PRIMARY KEY, id TEXT UNIQUE, timestamp REAL,"
    f" last_used REAL, text_hash INTEGER, {', '.join(_COLUMNS)})",
    "CREATE INDEX by_time ON memories(timestamp)",
    "CREATE INDEX by_form ON memories(form, timestamp)",
    "CREATE INDEX by_use ON memories(kind, last_used)",
    "CREATE INDEX by_pin ON memories(timestamp) WHERE pinned",
    "CREATE TABLE records(doc INTEGER PRIMARY KEY, json TEXT)",
    "CREATE TABLE handles(handle TEXT, doc INTEGER, PRIMARY KEY(handle, doc)) WITHOUT ROWID",
    "CREATE INDEX by_doc ON handles(doc)",
    # A journal's tombstones and notes, and the files behind the project layer.
    "CREATE TABLE tombstones(name TEXT PRIMARY KEY, reason TEXT) WITHOUT ROWID",
    "CREATE TABLE notes(id TEXT PRIMARY KEY, clock INTEGER, json TEXT)",
    "CREATE INDEX by_clock ON notes(clock)",
    "CREATE TABLE files(name TEXT PRIMARY KEY, stamp TEXT, id TEXT, problem TEXT, ahead INTEGER)",
    "CREATE INDEX by_memory ON files(id)",
    *postings.SCHEMA,
)
_PLAIN_TABLES = ("meta", "memories", "records", "handles", "tombstones", "notes", "files")
_WORTH_ORJSON = 1_000  # records; below that its import costs more than it saves
AMONG = "IN (SELECT value FROM json_each(?))"


class Index:
    """`doc` numbers are this index's own, and last until it is rebuilt."""

    def __init__(self, path_stem: str, *, blocking: bool, version: str = VERSION) -> None:
        self.database = Database(f"{path_stem}-{version}.sqlite", _SCHEMA, blocking=blocking)
        self.postings = postings.Postings(self.database)

    def meta(self) -> dict[str, Any]:
        return dict(self.database.rows("SELECT name, value FROM meta"))

    def set_meta(self, **values: object) -> None:
        self.database.connection.executemany("REPLACE INTO meta VALUES(?, ?)", values.items())

    def clear(self) -> None:
        for table in _PLAIN_TABLES:
            self.database.rows(f"DELETE FROM {table}")
        self.postings.clear()

    def write(self, changes: Mapping[str, Memory | None]) -> None:
        """Store each memory under its id, or take it out if None. Needs a transaction."""
        known = self.docs_of(changes)
        before = self.load(known.values())
        next_doc = self.database.rows("SELECT coalesce(max(doc), 0) + 1 FROM memories")[0][0]
        # A use, a link or a new state leaves the terms as they are, and they are the slow part.
        reworded: dict[int, Memory | None] = {}
        relabelled: dict[int, Memory] = {}
        touched: dict[int, Memory] = {}
        for memory_id, memory in changes.items():
            doc = known.get(memory_id, next_doc)
            old = before.get(doc)
            if old and memory and postings.wording(old) == postings.wording(memory):
                (touched if _has_same_handles(old, memory) else relabelled)[doc] = memory
            elif memory or memory_id in known:
                reworded[doc] = memory
                next_doc += doc == next_doc
        replaced = [(doc,) for doc in known.values() if doc not in touched]
        for table in ("memories", "records", "handles"):
            self.database.connection.executemany(f"DELETE FROM {table} WHERE doc = ?", replaced)
        self._update(touched)
        self._insert({doc: memory for doc, memory in reworded.items() if memory} | relabelled)
        self.postings.write(reworded)
        self.set_meta(revision=os.urandom(8))

    def _insert(self, memories: dict[int, Memory]) -> None:
        run = self.database.connection.executemany
        run(
            f"INSERT INTO memories VALUES(?, ?, ?, ?, ?{', ?' * len(_COLUMNS)})",
            [
                (doc, m.id, m.timestamp, _last_used(m), text_hash(m), *_facts(m))
                for doc, m in memories.items()
            ],
        )
        run("INSERT INTO records VALUES(?, ?)", _records(memories))
        run("INSERT OR IGNORE INTO handles VALUES(?, ?)", _handles(memories))

    def _update(self, memories: dict[int, Memory]) -> None:
        run = self.database.connection.executemany
        run(
            f"UPDATE memories SET timestamp = ?, last_used = ?, {' = ?, '.join(_COLUMNS)} = ?"
            " WHERE doc = ?",
            [(m.timestamp, _last_used(m), *_facts(m), doc) for doc, m in memories.items()],
        )
        run("REPLACE INTO records VALUES(?, ?)", _records(memories))

    def docs_of(self, ids: Iterable[str]) -> dict[str, int]:
        sql = f"SELECT id, doc FROM memories WHERE id {AMONG}"
        return dict(self.database.rows(sql, [json.dumps(list(ids))]))

    def ids_of(self, docs: Iterable[int]) -> dict[int, str]:
        sql = f"SELECT doc, id FROM memories WHERE doc {AMONG} ORDER BY doc"
        return dict(self.database.rows(sql, [json.dumps(list(docs))]))

    def text_hashes(self) -> list[tuple[int, int]]:
        return self.database.rows("SELECT doc, text_hash FROM memories ORDER BY doc")

    def load(self, docs: Iterable[int]) -> dict[int, Memory]:
        sql = f"SELECT doc, json FROM records WHERE doc {AMONG}"
        rows = self.database.rows(sql, [json.dumps(list(docs))])
        try:
            return {doc: Memory.from_dict(json.loads(text)) for doc, text in rows}
        except (ValueError, TypeError) as error:
            raise sqlite3.DatabaseError(f"a record in the index is corrupt: {error}") from None

    def ids_starting_with(self, prefix: str, limit: int) -> list[str]:
        sql = "SELECT id FROM memories WHERE id >= ? AND id < ? LIMIT ?"
        return [row[0] for row in self.database.rows(sql, [prefix, prefix + "\U0010ffff", limit])]

    def select(self, where: Filter, order: str, limit: int | None) -> list[tuple[float, str]]:
        """The time and id of each match, latest first by `timestamp` or `last_used`."""
        condition, arguments = _condition(where)
        sql = f"SELECT {order}, id FROM memories WHERE {condition} ORDER BY {order} DESC LIMIT ?"
        return self.database.rows(sql, [*arguments, -1 if limit is None else limit])

    def passing(self, docs: Iterable[int], where: Filter) -> dict[int, Facts]:
        """Those of `docs` that `where` allows, with what ranking needs before it loads one."""
        condition, arguments = _condition(where)
        # CROSS JOIN fixes the order: look each doc up, rather than scan by the condition.
        sql = (
            "SELECT doc, timestamp, last_used, form, source FROM json_each(?) AS wanted"
            f" CROSS JOIN memories ON doc = wanted.value WHERE {condition}"
        )
        rows = self.database.rows(sql, [json.dumps(list(docs)), *arguments])
        return {row[0]: row[1:] for row in rows}

    def few_of_forms(self, forms: Collection[str], most: int) -> set[int] | None:
        """Every document of these forms; None if there are more than `most`, or none is named."""
        if not forms:
            return None
        sql = "SELECT count(*), json_group_array(doc) FROM"
        sql += f" (SELECT doc FROM memories WHERE form {AMONG} LIMIT ?)"
        [(count, docs)] = self.database.rows(sql, [json.dumps(list(forms)), most + 1])
        return set(json.loads(docs)) if count <= most else None

    def docs_by_handle(self, handle: str, limit: int) -> list[int]:
        """The latest documents with a handle such as "key:<key>", "file:<path>" or "link:<id>"."""
        sql = "SELECT doc FROM handles WHERE handle = ? ORDER BY doc DESC LIMIT ?"
        storable = encodable(handle)
        return [row[0] for row in self.database.rows(sql, [storable, limit])]

    def count_by(self, column: str, where: Filter) -> dict[str, int]:
        condition, arguments = _condition(where)
        sql = f"SELECT {column}, count(*) FROM memories WHERE {condition} GROUP BY 1"
        return dict(self.database.rows(sql, arguments))

    def count_handles(self, kind: str, where: Filter) -> dict[str, int]:
        """How many memories have each "tag", or cite each "file"."""
        condition, arguments = _condition(where)
        sql = (
            "SELECT handle, count(*) FROM handles CROSS JOIN memories USING(doc)"
            f" WHERE handle >= ? AND handle < ? AND {condition} GROUP BY handle"
        )
        rows = self.database.rows(sql, [f"{kind}:", f"{kind};", *arguments])
        return {handle[len(kind) + 1 :]: count for handle, count in rows}


def searched_text(memory: Memory) -> str:
    """What a sentence model reads of a memory."""
    names = " ".join(path.rpartition("/")[2] for path in memory.file_refs[:5])
    title = "" if memory.title in memory.content else memory.title
    return "\n".join(filter(None, [title, memory.content, names]))


def text_hash(memory: Memory) -> int:
    return int(derive_id(searched_text(memory)), 16)


def _records(memories: dict[int, Memory]) -> list[tuple[int, str]]:
    if len(memories) < _WORTH_ORJSON:
        encode = json.JSONEncoder(ensure_ascii=False).encode
        return [(doc, encode(memory.to_stored())) for doc, memory in memories.items()]
    import orjson

    return [(doc, orjson.dumps(memory.to_stored()).decode()) for doc, memory in memories.items()]


def _last_used(memory: Memory) -> float:
    return max([memory.timestamp, *memory.uses])


def _has_same_handles(old: Memory, new: Memory) -> bool:
    """Of two memories with the same wording."""
    return _labels(old) == _labels(new) and old.metadata.get(CARD) == new.metadata.get(CARD)


def _handles(memories: dict[int, Memory]) -> list[tuple[str, int]]:
    from rainman_core.model.sameness import essence_key

    items = memories.items()
    return [
        *[(f"key:{key}", doc) for doc, memory in items for key in memory.keys],
        *[(f"tag:{tag.casefold()}", doc) for doc, memory in items for tag in memory.tags],
        *[(f"file:{path}", doc) for doc, memory in items for path in memory.file_refs],
        *[(f"link:{target}", doc) for doc, memory in items for target in memory.links],
        *[(f"key:{essence_key(memory)}", doc) for doc, memory in items if memory.kind == "lesson"],
    ]


def _condition(where: Filter) -> tuple[str, list[object]]:
    handles = {
        "key": where.key,
        "tag": where.tag and where.tag.casefold(),
        "file": where.file,
        "link": where.links_to,
    }
    clauses = ["pinned" if where.pinned else "1"]
    arguments: list[object] = []
    # A unary plus keeps SQLite from scanning by a broad column when a narrow one is at hand.
    narrow = where.pinned or any(handles.values())
    choices = {
        "+form" if narrow else "form": where.forms,
        "+kind" if narrow or where.forms else "kind": where.kinds,
        "category": where.categories,
        "trust": where.trusts,
        "state": where.states,
    }
    for column, values in choices.items():
        if values:
            clauses.append(f"{column} IN ({', '.join('?' * len(values))})")
            arguments += values
    for prefix, value in handles.items():
        if value:
            clauses.append("doc IN (SELECT doc FROM handles WHERE handle = ?)")
            arguments.append(encodable(f"{prefix}:{value}"))
    comparisons = {
        "instr(source, ?) = 1": where.source,
        "timestamp >= ?": where.since,
        "timestamp < ?": where.before,
        "workspace = ?": where.workspace,
    }
    for clause, operand in comparisons.items():
        if operand is not None:
            clauses.append(clause)
            arguments.append(operand)
    return " AND ".join(clauses), arguments
