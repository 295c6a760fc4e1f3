"""Reading either kind of store, without writing a byte beside it."""

from __future__ import annotations

import json
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing

from rainman_core.lifecycle.json_stream import read_values
from rainman_core.system.errors import InvalidInput

_MAX_BYTES = 256 << 20
_PLAIN_TABLE = """
    SELECT 1 FROM sqlite_master, pragma_table_xinfo('memories') AS field
    WHERE sqlite_master.name = 'memories' AND sqlite_master.type = 'table'
    AND field.name = 'data' AND NOT field.hidden
"""


def read_store(path: str) -> Iterator[object]:
    """Each record, or in place of a broken one the InvalidInput that says why."""
    if os.path.getsize(path) > _MAX_BYTES:
        yield InvalidInput("the file is over 256 MB")
    elif path.endswith(".json"):
        with open(path, "rb") as stream:
            yield from (value for _, value in read_values(stream))
    else:
        try:
            yield from _read_database(path)
        except sqlite3.Error as error:
            yield InvalidInput(str(error))


def _read_database(path: str) -> Iterator[object]:
    """From a copy: even a reader makes SQLite create side files and fold in the log."""
    with tempfile.TemporaryDirectory(prefix="rainman-") as folder:
        copy = os.path.join(folder, "copy.db")
        for suffix in ("", "-wal"):
            if os.path.isfile(path + suffix) and not (suffix and os.path.islink(path + suffix)):
                shutil.copyfile(path + suffix, copy + suffix)
        with closing(sqlite3.connect(copy)) as database:
            # A view or a computed column would run a stranger's SQL, perhaps for ever.
            if not database.execute(_PLAIN_TABLE).fetchall():
                raise sqlite3.DatabaseError("it has no table of memories")
            database.text_factory = bytes
            for (data,) in database.execute("SELECT data FROM memories ORDER BY rowid"):
                try:
                    yield json.loads(data)
                except (TypeError, ValueError, RecursionError):
                    yield InvalidInput("a row is not valid JSON")
