"""The searchable part of an index: which documents hold a term, and each document's terms."""

from __future__ import annotations

import json
from collections import Counter

from rainman_core.terms import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from rainman_core.memory import Memory
    from rainman_core.store.database import Database

VERSION = 1
# Terms arrive ready made, so FTS5 must split at white space and nowhere else.
_TOKEN_CHARACTERS = "!#$%&''()*+,-./:;<=>?@[\\]^_`{|}~"
SCHEMA = (
    "CREATE VIRTUAL TABLE postings USING fts5(terms, content='', detail=none, columnsize=0,"
    f" tokenize=\"ascii tokenchars '{_TOKEN_CHARACTERS}'\")",
    "CREATE TABLE documents(doc INTEGER PRIMARY KEY, terms TEXT)",
    "CREATE TABLE frequencies(term TEXT PRIMARY KEY, count INTEGER) WITHOUT ROWID",
)
# No term holds a space, so the totals can live among the frequencies.
_DOCUMENTS = " documents"
_LENGTH = " length"


def field_terms(memory: Memory) -> str:
    """One line of terms for each field: content, title, tags, paths."""
    fields = (memory.content, memory.title, " ".join(memory.tags), " ".join(memory.file_refs))
    return "\n".join(" ".join(terms(text)) if text else "" for text in fields)


class Postings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def write(self, documents: dict[int, Memory | None]) -> None:
        """Index new or changed documents, and take out those that are None."""
        old = self.terms_of(documents)
        new = {doc: field_terms(memory) for doc, memory in documents.items() if memory}
        removed = sorted((doc, text) for doc, text in old.items() if new.get(doc) != text)
        added = sorted((doc, text) for doc, text in new.items() if old.get(doc) != text)
        run = self._database.connection.executemany
        run("INSERT INTO postings(postings, rowid, terms) VALUES('delete', ?, ?)", removed)
        run("DELETE FROM documents WHERE doc = ?", [(doc,) for doc, _ in removed])
        run("INSERT INTO postings(rowid, terms) VALUES(?, ?)", added)
        run("INSERT INTO documents VALUES(?, ?)", added)
        change, lost = _count(added), _count(removed)
        change.subtract(lost)
        run(
            "INSERT INTO frequencies VALUES(?, ?)"
            " ON CONFLICT(term) DO UPDATE SET count = count + excluded.count",
            sorted(change.items()),
        )
        run("DELETE FROM frequencies WHERE term = ? AND count <= 0", [(term,) for term in lost])

    def clear(self) -> None:
        self._database.rows("INSERT INTO postings(postings) VALUES('delete-all')")
        self._database.rows("DELETE FROM documents")
        self._database.rows("DELETE FROM frequencies")

    def purge_deleted(self) -> None:
        """FTS5 keeps a deleted document's words in its segments; index the rest afresh."""
        self._database.rows("INSERT INTO postings(postings) VALUES('delete-all')")
        self._database.rows("INSERT INTO postings(rowid, terms) SELECT doc, terms FROM documents")

    def totals(self) -> tuple[int, int]:
        """How many documents there are, and how many terms in all."""
        found = self.frequencies([_DOCUMENTS, _LENGTH])
        return found.get(_DOCUMENTS, 0), found.get(_LENGTH, 0)

    def frequencies(self, wanted: Iterable[str]) -> dict[str, int]:
        """How many documents hold each term; terms that none holds are left out."""
        sql = "SELECT term, count FROM frequencies WHERE term IN (SELECT value FROM json_each(?))"
        return dict(self._database.rows(sql, [json.dumps(list(wanted))]))

    def documents_with(self, term: str, limit: int) -> list[int]:
        """The newest documents that hold `term`. Quoting keeps it from being read as syntax."""
        sql = (
            "SELECT json_group_array(rowid) FROM"
            " (SELECT rowid FROM postings WHERE postings MATCH ? ORDER BY rowid DESC LIMIT ?)"
        )
        docs: list[int] = json.loads(self._database.rows(sql, [f'"{term}"', limit])[0][0])
        return docs

    def terms_of(self, docs: Iterable[int]) -> dict[int, str]:
        sql = "SELECT doc, terms FROM documents WHERE doc IN (SELECT value FROM json_each(?))"
        return dict(self._database.rows(sql, [json.dumps(list(docs))]))


def _count(documents: list[tuple[int, str]]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for _, text in documents:
        words = text.split()
        counts.update(set(words))
        counts[_DOCUMENTS] += 1
        counts[_LENGTH] += len(words)
    return counts
