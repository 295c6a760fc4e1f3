"""One project's vectors for one model, by the hash of their text. They are a cache."""

import json
import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rainman_core.memory import Memory
from rainman_core.project.environment import Environment
from rainman_core.search.semantic.choice import Unavailable
from rainman_core.store.database import SEALED_SUFFIX, Database, is_busy
from rainman_core.store.index import AMONG, text_hash
from rainman_core.store.store import Store

_SCHEMA = ("CREATE TABLE vectors(hash INTEGER PRIMARY KEY, vector BLOB)",)


class Vectors:
    def __init__(self, database: Database) -> None:
        self._database = database

    def hashes(self) -> set[int]:
        return {row[0] for row in self._database.rows("SELECT hash FROM vectors")}

    def get(self, hashes: Iterable[int]) -> dict[int, bytes]:
        sql = f"SELECT hash, vector FROM vectors WHERE hash {AMONG}"
        return dict(self._database.rows(sql, [json.dumps(list(hashes))]))

    def put(self, vectors: dict[int, bytes]) -> None:
        with self._database as connection:
            connection.executemany("REPLACE INTO vectors VALUES(?, ?)", vectors.items())

    def erase(self, hashes: Iterable[int]) -> None:
        sql = f"DELETE FROM vectors WHERE hash {AMONG}"
        with self._database as connection:
            erased = connection.execute(sql, [json.dumps(list(hashes))]).rowcount
        if erased:
            self._database.wipe_free_space()


def folder(env: Environment) -> Path:
    return Path(env.dirs.cache, "vectors")


def path_for(env: Environment, model_key: str) -> str:
    return str(folder(env) / f"{env.project_id() or 'none'}-{model_key}.db")


@contextmanager
def opened(path: str) -> Iterator[Vectors]:
    database = Database(path, _SCHEMA, blocking=True)
    try:
        yield Vectors(database)
    except sqlite3.DatabaseError as error:
        if not is_busy(error):
            database.discard()
        raise Unavailable(f"the vectors cannot be used ({error})") from error
    finally:
        database.close()


def wanted_hashes(store: Store) -> set[int]:
    layers = store.reading(lambda: store.layers)
    return {digest for layer in layers for _, digest in layer.index.text_hashes()}


def erase_forgotten(store: Store, memory: Memory) -> None:
    """Much of a text can be read back from its vector, so that goes too, for every model."""
    erase_unused(store, [text_hash(memory)] if memory.layer == "global" else [])


def erase_unused(store: Store, elsewhere: Collection[int] = ()) -> None:
    """This project's vectors of texts that are gone, and those named from all other projects."""
    own = os.path.basename(path_for(store.env, "")).removesuffix(".db")
    for path in [*folder(store.env).glob("*.db"), *folder(store.env).glob(f"*.db{SEALED_SUFFIX}")]:
        try:
            with opened(str(path)) as vectors:
                if path.name.startswith(own):
                    vectors.erase(vectors.hashes() - wanted_hashes(store))
                elif elsewhere:
                    vectors.erase(elsewhere)
        except Unavailable:
            continue  # a corrupt file has been thrown away whole
