"""The one engine behind the hooks, the MCP server and the command.

Hooks import this module, so whatever only writers need is imported when it is first used.
"""

from __future__ import annotations

import os
import time

from rainman_core.model.filters import ACTIVE, Filter
from rainman_core.project.legacy import places
from rainman_core.project.project import Project
from rainman_core.project.settings import Settings
from rainman_core.store.store import Store
from rainman_core.system import files
from rainman_core.system.dirs import Dirs
from rainman_core.system.errors import StoreError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence

    from rainman_core.forget.forget import Forgotten
    from rainman_core.memory import Memory
    from rainman_core.project.validation import Gate
    from rainman_core.redaction import Redactor
    from rainman_core.search.hit import Hit
    from rainman_core.store.writer import Writer
    from rainman_core.write.writing import Saved, Verdicts

_SPARE_HITS = 10


class Engine:
    """One project's memory. Not for two threads at once; any number of processes may share it.

    An engine that is not `blocking` never waits for a lock or a rebuild: it reads the index as it
    is, and sets `store.lagging`.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        *,
        clock: Callable[[], float] = time.time,
        blocking: bool = True,
    ) -> None:
        self.now = clock
        self.dirs = Dirs()
        self.project = Project(folder)
        self.store = Store(self.project, self.dirs, self._new_gate, blocking=blocking)
        self._settings: tuple[list[str], Settings] | None = None
        self._redactor: tuple[Settings, Redactor] | None = None
        self._writer: Writer | None = None

    @property
    def settings(self) -> Settings:
        """Read again whenever a file changes, so that a running server follows.

        That takes some twenty calls of `stat`, so a search asks once.
        """
        paths = {"user": os.path.join(self.dirs.config, "config.json")}
        if self.store.project_id():
            folder = self.store.folder(self.store.project_id())
            paths["project"] = os.path.join(folder, "config.json")
        shared = os.path.join(self.project.shared_dir, "config.json")
        if not (os.path.islink(shared) or os.path.islink(self.project.shared_dir)):
            paths["repository"] = shared
        inherited = places.settings_files(self.project)
        stamps = [files.stamp(path) for path in (*paths.values(), *inherited)]
        if self._settings is None or self._settings[0] != stamps:
            self._settings = stamps, Settings(paths, inherited)
        return self._settings[1]

    @property
    def redactor(self) -> Redactor:
        settings = self.settings
        if self._redactor is None or self._redactor[0] is not settings:
            from rainman_core.redaction import Redactor

            patterns, paths = settings["extra_redaction_patterns"], settings["path_denylist"]
            self._redactor = settings, Redactor(patterns, paths)
        return self._redactor[1]

    @property
    def writer(self) -> Writer:
        if self._writer is None:
            from rainman_core.store.writer import Writer

            self._writer = Writer(self.store, self.dirs.data, self.now)
        return self._writer

    def state_dir(self, create: bool = True) -> str:
        """This project's private folder for JSON state, all of which `forget` goes through."""
        project_id = self.store.project_id() or self.store.project_id(create=create)
        path = os.path.join(self.store.folder(project_id or "none"), "state")
        return files.make_folder(path) if create else path

    def get(self, id_or_prefix: str) -> Memory:
        return self.store.resolve(id_or_prefix)

    def find(self, memory_id: str) -> Memory | None:
        return self.store.find_many([memory_id]).get(memory_id)

    def select(self, where: Filter = ACTIVE, limit: int | None = None) -> Iterator[Memory]:
        """The matching memories, newest first."""
        return self.store.select(where, limit)

    def recall(
        self,
        query: str,
        limit: int = 5,
        where: Filter = ACTIVE,
        *,
        track: bool = True,
        as_of: float | None = None,
        files: Sequence[str] = (),
        keys: Sequence[str] = (),
        forgiving: bool = True,
    ) -> list[Hit]:
        """The memories that bear on `query`, best first.

        `files` and `keys` are exact evidence, and `forgiving` allows for mistyped words. `as_of`
        sees only older memories, and takes that moment as now.
        """
        from rainman_core.search.hit import used
        from rainman_core.search.query import Query
        from rainman_core.search.recall import recall

        now = self.now() if as_of is None else as_of
        if as_of is not None:
            where = where.but(before=min(as_of, where.before or as_of))
        settings = self.settings
        where = settings.policy.narrow(where, now)

        def search(count: int) -> list[Hit]:
            asked = Query(self.store.layers_for(where), query, files=files, keys=keys)
            return recall(self, asked, count, where, now, settings["scoring"], forgiving=forgiving)

        def served(hits: list[Hit], count: int) -> list[Hit]:
            hits = self._served(hits, count, where, now, settings)
            if where.states != ACTIVE.states:
                return hits
            # Sleep archives what has expired, but may not have run yet.
            return [hit for hit in hits if not hit.memory.has_expired(now)]

        found = self.store.searching(lambda: search(limit))
        hits = served(found, limit)
        if len(hits) < limit <= len(found):  # what may not be served took places
            wider = 2 * limit + _SPARE_HITS
            hits = served(served(self.store.searching(lambda: search(wider)), wider)[:limit], limit)
        if track:
            self._log_use(used(hits), now)
        return hits

    def context(self, limit: int = 10, where: Filter = ACTIVE) -> list[Hit]:
        """The strongest memories, with no query. This is not a use of them."""
        from rainman_core.search.context import context

        now, settings = self.now(), self.settings
        where = settings.policy.narrow(where, now)
        strongest = self.store.reading(lambda: context(self, limit, where))
        hits = self._served(strongest, limit, where, now, settings)
        current = [hit for hit in hits if not hit.memory.has_expired(now)]
        return sorted(current, key=lambda hit: not hit.memory.pinned)

    def _served(
        self, hits: list[Hit], limit: int, where: Filter, now: float, settings: Settings
    ) -> list[Hit]:
        """Each text once, with whatever disputes it, as far as the policy allows."""
        from rainman_core.search.disputes import with_rivals, without_copies

        may_serve = settings.policy.may_serve
        hits = [hit for hit in with_rivals(self, hits, limit, where) if may_serve(hit.memory, now)]
        kept = without_copies([hit.memory for hit in hits])
        return [hit for hit in hits if hit.memory in kept]

    def record_use(self, ids: Iterable[str], at: float | None = None) -> None:
        """Count a use. The same `at` counts once, so an event's own time makes replays harmless."""
        memories = list(self.store.find_many(ids).values())
        self._log_use(memories, self.now() if at is None else at)

    def _log_use(self, memories: list[Memory], at: float) -> None:
        for is_global in (False, True):
            ids = [memory.id for memory in memories if (memory.layer == "global") == is_global]
            if not ids:
                continue
            try:
                layer = self.store.global_layer if is_global else self.store.local_layer()
                if layer.uses.record(ids, at) and self.store.blocking:
                    from rainman_core.write.writing import fold_uses

                    fold_uses(self, layer.name)
            except (OSError, StoreError):
                return  # a store that cannot be written can still answer

    def add(self, memory: Memory) -> Saved:
        """Store what a person or an agent asked for, or refresh its duplicate."""
        from rainman_core.write.writing import add

        return add(self, memory)

    def learn(self, memories: Iterable[Memory]) -> list[Saved]:
        """Store what was learned from events. Known, merged and forgotten ones are skipped."""
        from rainman_core.write.writing import learn

        return learn(self, memories)

    def put(self, memories: Iterable[Memory], on_verdict: Verdicts | None = None) -> int:
        """Store or replace by id, in bulk, merging nothing. Returns how many changed."""
        from rainman_core.write.writing import put

        return put(self, memories, on_verdict)

    def update(
        self, memory_id: str, change: Callable[[Memory], object], *, shared: bool = False
    ) -> Memory | None:
        """Change a memory under its layer's lock; None if it is gone.

        A project memory changes for this user alone, unless `shared` rewrites its file.
        """
        return next(iter(self.update_many([memory_id], change, shared=shared)), None)

    def update_many(
        self, ids: Iterable[str], change: Callable[[Memory], object], *, shared: bool = False
    ) -> list[Memory]:
        from rainman_core.write.writing import update

        return update(self, list(ids), change, shared=shared)

    def remove(self, ids: Iterable[str]) -> int:
        """Take memories out with no tombstone, so that their source can bring them back."""
        from rainman_core.write.writing import remove

        return remove(self, list(ids))

    def forget(self, id_or_prefix: str) -> Forgotten:
        """Erase a memory for good."""
        from rainman_core.forget.forget import forget

        return forget(self, id_or_prefix)

    def close(self) -> None:
        self.store.close()

    def _new_gate(self) -> Gate:
        from rainman_core.project.validation import Gate

        return Gate(self)
