"""The searchable part of an index: which documents hold a term, and each document's terms.

A document is one FTS5 row for each strength that its terms have. The row id orders by strength
and then by age, so the start of a term's list is its best part, and a search can stop there.
"""

from __future__ import annotations

import json
import sqlite3
from collections import Counter
from itertools import chain

from rainman_core.store.term_weights import LEVELS, STRENGTH, term_levels

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from rainman_core.memory import Memory
    from rainman_core.store.database import Database

    Document = tuple[list[str], bytes]  # terms, and the level of each
    Wording = tuple[str, str, list[str], list[str]]

VERSION = 3
# Terms arrive ready made, so FTS5 must split at white space and nowhere else.
_TOKEN_CHARACTERS = "!#$%&''()*+,-./:;<=>?@[\\]^_`{|}~"
SCHEMA = (
    "CREATE VIRTUAL TABLE postings USING fts5(terms, content='', detail=none, columnsize=0,"
    f" tokenize=\"ascii tokenchars '{_TOKEN_CHARACTERS}'\")",
    # Room for a whole batch, which then makes one segment. Each segment costs every search.
    f"INSERT INTO postings(postings, rank) VALUES('hashsize', {32 << 20})",
    "CREATE TABLE documents(doc INTEGER PRIMARY KEY, terms TEXT, levels BLOB)",
    "CREATE TABLE frequencies(term TEXT PRIMARY KEY, count INTEGER) WITHOUT ROWID",
)
# No term holds a space, so the total can live among the frequencies.
_DOCUMENTS = " documents"
_DOC_BITS = 25  # with the level, a row id stays one of Python's small, quick integers
_LAST_DOC = (1 << _DOC_BITS) - 1
_LAST_ROW = LEVELS << _DOC_BITS | _LAST_DOC
_PURGE_BATCH = 2_000
_WORTH_MERGING = 10_000  # documents


class Postings:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._unmerged = 0

    def write(self, documents: dict[int, Memory | None]) -> None:
        """Index new or changed documents, and take out those that are None."""
        removed = self._load(documents)
        added = {doc: term_levels(*wording(memory)) for doc, memory in documents.items() if memory}
        stored = [(doc, " ".join(terms), levels) for doc, (terms, levels) in added.items()]
        run = self._database.connection.executemany
        run("INSERT INTO postings(postings, rowid, terms) VALUES('delete', ?, ?)", _rows(removed))
        run("DELETE FROM documents WHERE doc = ?", [(doc,) for doc in removed])
        run("INSERT INTO postings(rowid, terms) VALUES(?, ?)", _rows(added))
        run("INSERT INTO documents VALUES(?, ?, ?)", stored)
        self._unmerged += len(stored)
        change, lost = _count(added), _count(removed)
        change.subtract(lost)
        self._database.rows(
            "INSERT INTO frequencies SELECT key, value FROM json_each(?) WHERE true ORDER BY key"
            " ON CONFLICT(term) DO UPDATE SET count = count + excluded.count",
            [json.dumps(change, ensure_ascii=False)],
        )
        run("DELETE FROM frequencies WHERE term = ? AND count <= 0", [(term,) for term in lost])

    def merge_after_bulk(self) -> None:
        """Make one segment of those that many batches left, since a search looks into each."""
        if self._unmerged >= _WORTH_MERGING:
            self._unmerged = 0
            try:
                with self._database as connection:
                    connection.execute("INSERT INTO postings(postings) VALUES('optimize')")
            except sqlite3.Error:
                return  # the batches stand, and are only slower to search

    def clear(self) -> None:
        self._database.rows("INSERT INTO postings(postings) VALUES('delete-all')")
        self._database.rows("DELETE FROM documents")
        self._database.rows("DELETE FROM frequencies")

    def purge_deleted(self) -> None:
        """FTS5 keeps a deleted document's words in its segments; index the rest afresh."""
        self._database.rows("INSERT INTO postings(postings) VALUES('delete-all')")
        docs = [row[0] for row in self._database.rows("SELECT doc FROM documents")]
        for start in range(0, len(docs), _PURGE_BATCH):
            rows = _rows(self._load(docs[start : start + _PURGE_BATCH]))
            insert = "INSERT INTO postings(rowid, terms) VALUES(?, ?)"
            self._database.connection.executemany(insert, rows)

    def size(self) -> int:
        """How many documents there are."""
        return self.frequencies([_DOCUMENTS]).get(_DOCUMENTS, 0)

    def frequencies(self, wanted: Iterable[str]) -> dict[str, int]:
        """How many documents hold each term; terms that none holds are left out."""
        sql = "SELECT term, count FROM json_each(?) CROSS JOIN frequencies ON term = value"
        return dict(self._database.rows(sql, [json.dumps(list(wanted))]))

    def terms_starting_with(self, prefix: str, limit: int) -> dict[str, int]:
        sql = "SELECT term, count FROM frequencies WHERE term >= ? AND term < ? LIMIT ?"
        return dict(self._database.rows(sql, [prefix, prefix + "\U0010ffff", limit]))

    def tally(self, wanted: Iterable[tuple[str, float, int]]) -> dict[int, float]:
        """Sum weight × strength by document, over the strongest `limit` of each term's list."""
        sql = (
            f"SELECT json_group_array({_LAST_ROW} - rowid) FROM"
            " (SELECT rowid FROM postings WHERE postings MATCH ? ORDER BY rowid LIMIT ?)"
        )
        scores: dict[int, float] = {}
        last_doc, doc_bits = _LAST_DOC, _DOC_BITS  # locals, for the hottest loop of a search
        for term, weight, limit in wanted:
            gains = [weight * strength for strength in STRENGTH]
            # Quoting keeps a term from being read as syntax.
            for row in json.loads(self._database.rows(sql, [f'"{term}"', limit])[0][0]):
                doc = row & last_doc
                if doc in scores:
                    scores[doc] += gains[row >> doc_bits]
                else:
                    scores[doc] = gains[row >> doc_bits]
        return scores

    def scores_of(
        self, docs: Iterable[int], weights: Mapping[str, float]
    ) -> dict[int, tuple[dict[str, float], list[str]]]:
        """For each document: weight × strength of each weighted term it holds; all its terms."""
        wanted = set(weights)
        return {
            doc: (
                {
                    term: weights[term] * STRENGTH[levels[terms.index(term)]]
                    for term in sorted(wanted.intersection(terms))
                },
                terms,
            )
            for doc, (terms, levels) in self._load(docs).items()
        }

    def _load(self, docs: Iterable[int]) -> dict[int, Document]:
        sql = "SELECT doc, terms, levels FROM json_each(?) CROSS JOIN documents ON doc = value"
        documents = {}
        for doc, text, levels in self._database.rows(sql, [json.dumps(list(docs))]):
            terms = text.split() if isinstance(text, str) else None
            if terms is None or not isinstance(levels, bytes) or len(terms) != len(levels):
                raise sqlite3.DatabaseError("a document in the index is corrupt")
            documents[doc] = terms, levels
        return documents


def wording(memory: Memory) -> Wording:
    """All that a memory's terms are made from."""
    return memory.content, memory.title, memory.tags, memory.file_refs


def _rows(documents: Mapping[int, Document]) -> list[tuple[int, str]]:
    """In rising order of row id, since FTS5 starts a new segment at each step back."""
    by_level: list[list[tuple[int, str]]] = [[] for _ in STRENGTH]
    lines: list[list[str]] = [[] for _ in STRENGTH]
    for doc in sorted(documents, reverse=True):
        terms, levels = documents[doc]
        for term, level in zip(terms, levels, strict=True):
            lines[level].append(term)
        for level in set(levels):
            by_level[level].append((_LAST_ROW - (level << _DOC_BITS | doc), " ".join(lines[level])))
            lines[level].clear()
    return list(chain.from_iterable(reversed(by_level)))


def _count(documents: Mapping[int, Document]) -> Counter[str]:
    counts = Counter(chain.from_iterable(terms for terms, _ in documents.values()))
    if documents:
        counts[_DOCUMENTS] = len(documents)
    return counts
