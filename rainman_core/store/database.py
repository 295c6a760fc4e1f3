"""A disposable SQLite file: made on demand, and thrown away when it is outdated or corrupt."""

from __future__ import annotations

import os
import sqlite3

from rainman_core.system import files, vault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import TracebackType
    from typing import Any

SEALED_SUFFIX = ".sealed"  # so that no process opens a file of the other form
_BLOCKING_SECONDS = 120.0
_IMBLOCKING_SECONDS = 0.1
_CACHE_KIB = 32_000  # a ceiling, which only a rebuild or a long-lived reader reaches
# By message, as Python 3.10 does not give SQLite's error codes.
_DISK_FAULTS = ("disk is full", "disk I/O error", "readonly database", "unable to open")


class Database:
    """`with database:` is a write transaction, which also keeps other processes' writers out."""

    def __init__(self, path: str, schema: Sequence[str], *, blocking: bool) -> None:
        self._clear_path = path.removesuffix(SEALED_SUFFIX)
        self._schema = schema
        self._timeout = _BLOCKING_SECONDS if blocking else _IMBLOCKING_SECONDS
        self._connection: sqlite3.Connection | None = None
        self._inode: int | None = None
        self._in_memory = False
        self.is_private = False  # a copy in memory stands in for a file that another process holds
        self.wait_seconds: float | None = None  # for the write lock, in place of the usual wait

    @property
    def path(self) -> str:
        return self._clear_path + SEALED_SUFFIX * vault.of(self._clear_path).seals

    @property
    def connection(self) -> sqlite3.Connection:
        if self._connection is None:
            self._connection = self._connect()
            self.rows(f"PRAGMA cache_size = -{_CACHE_KIB}")
            if not self.rows("PRAGMA user_version")[0][0]:
                try:
                    self._create()
                except sqlite3.Error:
                    self.close()  # or the next statement would find no tables
                    raise
        return self._connection

    def rows(self, sql: str, arguments: Sequence[Any] = ()) -> list[Any]:
        return self.connection.execute(sql, arguments).fetchall()

    def __enter__(self) -> sqlite3.Connection:
        self.connection.execute("PRAGMA synchronous = NORMAL")
        if self.wait_seconds is None:
            self.connection.execute("BEGIN IMMEDIATE")
            return self.connection
        self.rows(f"PRAGMA busy_timeout = {self.wait_seconds * 1000:.0f}")
        try:
            self.connection.execute("BEGIN IMMEDIATE")
        finally:
            self.rows(f"PRAGMA busy_timeout = {self._timeout * 1000:.0f}")
        return self.connection

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        if self.connection.in_transaction:
            self.connection.execute("ROLLBACK" if kind else "COMMIT")

    def follow_file(self) -> None:
        """Let go of a file that was deleted or replaced while a long-lived process held it."""
        if self._inode is not None and self._inode != self._current_inode():
            self.close()

    def wipe_free_space(self) -> None:
        """Leave no deleted text in free pages or in the write-ahead log."""
        if self._in_memory:  # the file is as it was, and cannot be written
            self.discard()
            return
        self.connection.execute("VACUUM")
        self.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def recover_from(self, error: sqlite3.Error) -> None:
        """Throw a corrupt file away. On a full or read-only disk keep it, and work in memory."""
        if not any(cause in str(error) for cause in _DISK_FAULTS):
            try:
                self.discard()
                return
            except OSError:
                pass  # the folder is read-only, or on Windows another process has the file open
        self.close()
        self._in_memory = True

    def go_private(self) -> None:
        self.close()
        self._in_memory = self.is_private = True

    def discard(self) -> None:
        self.close()
        for suffix in ("-wal", "-shm", ""):
            files.remove(self.path + suffix)

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
        self._connection = self._inode = None
        self._in_memory = self.is_private = False

    def _connect(self) -> sqlite3.Connection:
        home = vault.of(self._clear_path)
        cipher = home.unlock() if home.seals else None
        path = self._clear_path + SEALED_SUFFIX * home.seals
        if not (self._in_memory or os.access(path, os.W_OK)):
            try:
                for suffix in ("-wal", "-shm"):  # a deleted database's log must not join a new one
                    if not os.path.exists(path) and os.path.exists(path + suffix):
                        files.remove(path + suffix)
                files.touch(path)  # SQLite's side files copy its private mode
            except OSError:
                self._in_memory = True  # with a read-only cache, recall is slow but still works
        path = ":memory:" if self._in_memory else path
        self._inode = self._current_inode()
        if cipher:
            return cipher.connect(path, self._timeout, encrypted=not self._in_memory)
        return sqlite3.connect(
            path, timeout=self._timeout, isolation_level=None, check_same_thread=False
        )

    def _create(self) -> None:
        _switch_to_wal(self.connection)
        with self as connection:
            if not self.rows("PRAGMA user_version")[0][0]:
                for statement in self._schema:
                    connection.execute(statement)
                connection.execute("PRAGMA user_version = 1")

    def _current_inode(self) -> int | None:
        try:
            return os.stat(self.path).st_ino
        except OSError:
            return None


def convert(path: str, home: vault.Vault) -> None:
    """Copy a database into the other form, unless one has been begun there."""
    is_sealed, cipher = path.endswith(SEALED_SUFFIX), home.unlock()
    target = path.removesuffix(SEALED_SUFFIX) if is_sealed else path + SEALED_SUFFIX
    aside = f"{target}.{os.urandom(4).hex()}.tmp"
    source = cipher.connect(path, _BLOCKING_SECONDS, encrypted=is_sealed)
    try:
        files.touch(aside)
        key = "" if is_sealed else cipher.database_key
        source.execute("ATTACH ? AS copy KEY ?", [aside, key])
        source.execute("SELECT sqlcipher_export('copy')")
        version = source.execute("PRAGMA user_version").fetchone()[0]
        source.execute(f"PRAGMA copy.user_version = {version}")
        source.execute("PRAGMA copy.journal_mode = WAL")
        source.execute("DETACH copy")
        if not os.path.exists(target):
            files.replace(aside, target)
    finally:
        source.close()
        files.remove(aside)


def _switch_to_wal(connection: sqlite3.Connection) -> None:
    """SQLite skips its busy timeout for this switch, and processes may create the file at once."""
    import time

    for tries_left in reversed(range(50)):
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if not (tries_left and is_busy(error)):
                raise
            time.sleep(0.02)


def is_busy(error: sqlite3.Error) -> bool:
    return "locked" in str(error) or "busy" in str(error)
