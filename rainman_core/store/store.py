"""The three layers of one project, read as one store."""

from __future__ import annotations

import os
import sqlite3

from rainman_core.memory import Memory
from rainman_core.model.filters import ACTIVE, Filter
from rainman_core.store.database import Database, is_busy
from rainman_core.store.journal import FILE_NAME
from rainman_core.store.journal_layer import JournalLayer
from rainman_core.system import files
from rainman_core.system.errors import NotFound, StoreError
from rainman_core.system.untyped import encodable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import TypeVar

    from rainman_core.project.environment import Environment
    from rainman_core.store.project_layer import ProjectLayer
    from rainman_core.store.team_journal import TeamJournal

    Layer = JournalLayer | ProjectLayer
    T = TypeVar("T")

_LOAD_AT_ONCE = 500
_RECOVERIES = 2  # an index may be corrupt, and the disk too full for a new one
_READERS_WAIT_SECONDS = 0.25  # enough for an ordinary write to end
_INDEXED_BYTES_A_SECOND = 1e6
_LONGEST_WAIT_SECONDS = 15.0  # a batch of a rebuild takes less


class Store:
    """Reads go through `reading`, which sees other processes' writes and mends a corrupt index."""

    def __init__(self, env: Environment, *, blocking: bool) -> None:
        self.env = env
        self.blocking = blocking
        self.lagging = False  # a reader left an index behind its JSON
        self.writing = 0  # how many layers' locks are held; only then are other writers waited for
        self._held_by_others: set[str] = set()
        self.layers: list[Layer] = []  # those that hold anything, nearest first
        self.global_layer = JournalLayer(
            "global",
            os.path.join(env.dirs.data, "global"),
            os.path.join(env.dirs.cache, "global"),
            blocking=blocking,
        )
        self._local: JournalLayer | None = None
        self._shared: ProjectLayer | None = None
        self._team: TeamJournal | None = None
        self._depth = 0

    def local_layer(self) -> JournalLayer:
        """The local layer, for a writer: this gives the project an id."""
        return self._open_local(self.env.project_id(create=True))

    def _open_local(self, project_id: str) -> JournalLayer:
        if self._local is None:
            stem = os.path.join(self.env.dirs.cache, "projects", project_id)
            self._local = JournalLayer(
                "local", self.env.project_folder(), stem, blocking=self.blocking
            )
        return self._local

    def project_layer(self) -> ProjectLayer:
        if self._shared is None:
            import zlib

            from rainman_core.store.project_layer import ProjectLayer

            # One index per work tree, since each may have another branch checked out.
            root = os.fsencode(self.env.project.root)
            name = f"{zlib.crc32(root):08x}{zlib.adler32(root):08x}"
            stem = os.path.join(self.env.dirs.cache, "worktrees", name)
            shared_dir = self.env.project.shared_dir
            self._shared = ProjectLayer(shared_dir, stem, self.env, blocking=self.blocking)
        self._shared.local = self._local
        self._shared.team = self.team_journal() if self._has_team_journal() else None
        return self._shared

    def team_journal(self) -> TeamJournal:
        """What a team remote has brought. The project must have an id."""
        if self._team is None:
            from rainman_core.store.team_journal import TeamJournal

            stem = os.path.join(self.env.dirs.cache, "teams", self.env.project_id())
            self._team = TeamJournal("team", self._team_folder(), stem, blocking=self.blocking)
        return self._team

    def _team_folder(self) -> str:
        return os.path.join(self.env.project_folder(), "team")

    def _has_team_journal(self) -> bool:
        return self._local is not None and os.path.isdir(self._team_folder())

    def refresh(self) -> None:
        found: list[Layer] = [self.global_layer]
        if self.env.project_id():
            found.append(self._open_local(self.env.project_id()))
        if os.path.isdir(self.env.project.shared_dir) or self._has_team_journal():
            found.append(self.project_layer())
        self.layers = [layer for layer in reversed(found) if layer.exists()]
        self.lagging = False
        for layer in reversed(self.layers):  # the project layer reads the local one's notes
            if isinstance(layer, JournalLayer):
                layer.use_own_index()
            if layer.uses:
                layer.uses.refresh()
            if self.blocking and not self.writing:
                self.lagging |= not self._refresh_for_reading(layer)
                continue
            self._held_by_others.discard(layer.name)
            for database in _databases_of(layer):
                if database.is_private:
                    database.close()
            try:
                if not layer.refresh():
                    self.lagging = True
                    _use_old_index(layer)
            except sqlite3.OperationalError as error:
                if self.blocking or not is_busy(error):
                    raise

    def _refresh_for_reading(self, layer: Layer) -> bool:
        """False if another process holds the index, which is then read as it stands.

        That process may be stopped, as by Ctrl-Z. An index has every write that has returned,
        unless it is being built. A build is waited for while it advances, and else done in memory.
        """
        wait = 0.0 if layer.name in self._held_by_others else _READERS_WAIT_SECONDS
        self._held_by_others.discard(layer.name)
        if _try_refresh(layer, wait):
            return True
        reached = None
        while not (meta := _meta_of(layer)).get("complete"):
            if _use_old_index(layer):
                break
            if reached == (reached := meta.get("revision", "")):
                for database in _databases_of(layer):
                    database.go_private()
                return layer.refresh()
            size = layer.journal.size() if isinstance(layer, JournalLayer) else 0
            if _try_refresh(layer, min(size / _INDEXED_BYTES_A_SECOND, _LONGEST_WAIT_SECONDS)):
                return True
        self._held_by_others.add(layer.name)
        return False

    def refresh_after_write(self) -> None:
        """The JSON is safe by now, so a fault in an index must not fail or repeat the write."""
        try:
            self.refresh()
        except (sqlite3.Error, OSError):
            self.lagging = True

    def finish_bulk_write(self) -> None:
        for layer in self.layers:
            layer.index.postings.merge_after_bulk()

    def reading(self, work: Callable[[], T], *, refresh: bool = False) -> T:
        """Run `work` on fresh indexes, and again on rebuilt ones if one proves unusable.

        Nested calls share the outer call's refresh, unless they ask for their own.
        """
        if self._depth:
            if refresh:
                self.refresh()
            return work()
        self._depth += 1
        try:
            for _ in range(_RECOVERIES):
                try:
                    self.refresh()
                    return work()
                except sqlite3.DatabaseError as error:
                    if is_busy(error):
                        raise
                    for database in self._databases():
                        database.recover_from(error)
            self.refresh()
            return work()
        except sqlite3.DatabaseError as error:
            raise StoreError(f"cannot use the index in {self.env.dirs.cache}: {error}") from error
        finally:
            self._depth -= 1

    def searching(self, search: Callable[[], T]) -> T:
        """As `reading`, for work that writes nothing, and blind to what others write meanwhile.

        So no document vanishes between two statements, and SQLite takes its lock only once.
        """

        def in_one_transaction() -> T:
            connections = [layer.index.database.connection for layer in self.layers]
            idle = [connection for connection in connections if not connection.in_transaction]
            try:
                for connection in idle:
                    connection.execute("BEGIN")
                return search()
            finally:
                for connection in idle:
                    connection.rollback()

        return self.reading(in_one_transaction)

    def layers_for(self, where: Filter) -> list[Layer]:
        return [layer for layer in self.layers if not where.layers or layer.name in where.layers]

    def load(self, layer: Layer, docs: Iterable[int]) -> dict[int, Memory]:
        memories = layer.index.load(docs)
        if layer.uses and layer.uses.pending:
            for memory in memories.values():
                layer.uses.apply(memory)
        return memories

    def find_many(self, ids: Iterable[str], where: Filter | None = None) -> dict[str, Memory]:
        """The memories that exist and pass `where`. Of two with one id, the nearer counts."""

        def work() -> dict[str, Memory]:
            found: dict[str, Memory] = {}
            for layer in reversed(self.layers_for(where) if where else self.layers):
                docs: Iterable[int] = layer.index.docs_of(wanted).values()
                docs = layer.index.passing(docs, where) if where else docs
                found.update((memory.id, memory) for memory in self.load(layer, docs).values())
            return found

        wanted = list(ids)
        return self.reading(work) if wanted else {}

    def find(self, memory_id: str) -> Memory | None:
        return self.find_many([memory_id]).get(memory_id)

    def ids_starting_with(self, prefix: str, most: int) -> set[str]:
        """At most so many from each layer."""

        def work() -> set[str]:
            indexes = [layer.index for layer in self.layers]
            return {each for index in indexes for each in index.ids_starting_with(prefix, most)}

        return self.reading(work)

    def resolve(self, prefix: str) -> Memory:
        """The memory with this id, or the only one whose id starts so."""
        prefix = encodable(prefix.strip())
        spellings = {prefix, prefix.lower()} if prefix else set()
        ids = {each for spelling in spellings for each in self.ids_starting_with(spelling, 4)}
        if len(ids) > 1 and prefix not in ids:
            raise NotFound(f"more than one id starts with {prefix!r}: {', '.join(sorted(ids))}")
        for memory in self.find_many([prefix] if prefix in ids else ids).values():
            return memory
        raise NotFound(f"no memory has the id {prefix[:80]!r}")

    def select(
        self, where: Filter = ACTIVE, limit: int | None = None, order: str = "timestamp"
    ) -> Iterator[Memory]:
        """The matching memories, the latest first by "timestamp" or by "last_used"."""

        def matching() -> list[tuple[float, str]]:
            layers = self.layers_for(where)
            return [row for layer in layers for row in layer.index.select(where, order, limit)]

        rows = sorted(self.reading(matching), reverse=True)
        ids = list(dict.fromkeys(memory_id for _, memory_id in rows))[:limit]
        for start in range(0, len(ids), _LOAD_AT_ONCE):
            chunk = ids[start : start + _LOAD_AT_ONCE]
            found = self.find_many(chunk, where)  # a nearer layer may have the id, and not pass
            yield from (found[memory_id] for memory_id in chunk if memory_id in found)

    def scan(self, form: str) -> list[Memory]:
        """This user's own memories of one form, from the journals: for while an index lags."""
        journals = [layer.journal for layer in self.layers if isinstance(layer, JournalLayer)]
        return [Memory.from_dict(record) for journal in journals for record in journal.scan(form)]

    def count(self, where: Filter = ACTIVE) -> int:
        def work() -> int:
            counts = [layer.index.count_by("+kind", where) for layer in self.layers_for(where)]
            return sum(sum(each.values()) for each in counts)

        return self.reading(work)

    def problems(self) -> list[str]:
        """What was damaged or skipped, for the user to hear about."""

        def work() -> list[str]:
            return [text for layer in self.layers for text in layer.problems()] + [
                f"another process is writing the {name} layer, and its unfinished work is left out"
                for name in sorted(self._held_by_others)
            ]

        return self.reading(work)

    def stamp(self) -> str:
        """Changes whenever any process writes a layer or records a use."""
        paths = [os.path.join(self.env.project.shared_dir, "memories")]
        journals = [self.global_layer]
        if self.env.project_id():
            journals.append(self._open_local(self.env.project_id()))
            paths.append(os.path.join(self._team_folder(), FILE_NAME))
        paths += [path for layer in journals for path in (layer.journal.path, layer.uses.path)]
        return " ".join(map(files.stamp, paths))

    def close(self) -> None:
        for database in self._databases():
            database.close()

    def _databases(self) -> list[Database]:
        layers = (self.global_layer, self._local, self._shared, self._team)
        return [layer.index.database for layer in layers if layer]


def _databases_of(layer: Layer) -> list[Database]:
    team = None if isinstance(layer, JournalLayer) else layer.team
    return [each.index.database for each in (layer, team) if each]


def _use_old_index(layer: Layer) -> bool:
    return isinstance(layer, JournalLayer) and layer.use_old_index()


def _try_refresh(layer: Layer, wait_seconds: float) -> bool:
    databases = _databases_of(layer)
    try:
        for database in databases:
            database.wait_seconds = wait_seconds
        return layer.refresh()
    except sqlite3.OperationalError as error:
        if not is_busy(error):
            raise
        return False
    finally:
        for database in databases:
            database.wait_seconds = None


def _meta_of(layer: Layer) -> dict[str, object]:
    """Empty while the index has no tables yet."""
    database = layer.index.database
    database.wait_seconds = 0.0
    try:
        meta = layer.index.meta()
    except sqlite3.OperationalError as error:
        if not is_busy(error):
            raise
        return {}
    finally:
        database.wait_seconds = None
    return meta | {"complete": meta.get("stamp") or meta.get("complete")}
