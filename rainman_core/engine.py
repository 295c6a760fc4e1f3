"""Reading and writing one project's memories. Everything above this module goes through it.

Hooks import this module, so whatever only writers need is imported when it is first used.
"""

from __future__ import annotations

import os
import time

from rainman_core.model.filters import ACTIVE, Filter
from rainman_core.project.environment import Environment
from rainman_core.project.identity import id_of_its_own
from rainman_core.store.store import Store
from rainman_core.system import vault
from rainman_core.system.errors import RainmanError, StoreError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from rainman_core.memory import Memory
    from rainman_core.project.settings import Settings
    from rainman_core.redaction import Redactor
    from rainman_core.search.hit import Hit
    from rainman_core.store.writer import Writer
    from rainman_core.write.writing import Saved, Verdicts


class Engine:
    """One project's memory. Not for two threads at once; any number of processes may share it.

    An engine that is not `blocking` never waits for a lock or a rebuild: it reads the index as it
    is, and sets `lagging`.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        *,
        clock: Callable[[], float] = time.time,
        blocking: bool = True,
    ) -> None:
        self.env = Environment(folder, clock)
        if blocking and (home := vault.of_home(self.env.dirs.data)).key_id:
            home.unlock()  # before any work; a hook does this itself, with less patience
        if blocking and (own_id := id_of_its_own(self.env.project, self.env.dirs.data)):
            _split_off(self.env, own_id)  # a hook leaves this to its worker
        self.now, self.dirs, self.project = clock, self.env.dirs, self.env.project
        self.blocking = blocking
        self.state_dir = self.env.state_dir
        self.store = store = Store(self.env, blocking=blocking)
        self._writer: Writer | None = None
        # Plain reads are the store's own, and are described there.
        self.get, self.find, self.find_many = store.resolve, store.find, store.find_many
        self.select, self.count, self.scan = store.select, store.count, store.scan
        self.ids_starting_with, self.problems = store.ids_starting_with, store.problems
        self.reading, self.close = store.reading, store.close

    @property
    def settings(self) -> Settings:
        return self.env.settings

    @property
    def redactor(self) -> Redactor:
        return self.env.redactor

    @property
    def writer(self) -> Writer:
        if self._writer is None:
            from rainman_core.store.writer import Writer

            self._writer = Writer(self.store)
        return self._writer

    @property
    def lagging(self) -> bool:
        return self.store.lagging

    def is_empty(self) -> bool:
        return not self.reading(lambda: self.store.layers)

    def is_outdated(self, memory: Memory) -> bool:
        """Whether a shared memory's file has changed since the index read it."""
        return memory.layer == "project" and self.store.project_layer().has_changed(memory.id)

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
        from rainman_core.search.serving import best_matches

        now = self.now() if as_of is None else as_of
        if as_of is not None:
            where = where.within(None, as_of)
        hits = best_matches(
            self.store, query, limit, where, now, files=files, keys=keys, forgiving=forgiving
        )
        if track:
            self._log_use(used(hits), now)
        return hits

    def context(self, limit: int = 10, where: Filter = ACTIVE) -> list[Hit]:
        """The strongest memories, with no query. This is not a use of them."""
        from rainman_core.search.serving import strongest

        return strongest(self.store, limit, where)

    def sure_hits(self, prompt: str, where: Filter = ACTIVE) -> list[Hit]:
        """The few memories that clearly bear on a prompt, and usually none. This is no use."""
        from rainman_core.search.confidence import sure_hits

        return sure_hits(self.store, prompt, where)

    def settled_conversation(self, prompt: str, *, opens_session: bool = False) -> Memory | None:
        """The conversation that a prompt is surely about, and usually none. This is no use."""
        from rainman_core.search.conversations import settled

        return self.store.searching(lambda: settled(self.store, prompt, ACTIVE, opens_session))

    def amended_conversation(self, opening: str, files: set[str], at: float) -> Memory | None:
        from rainman_core.model.conversation import SETTLED
        from rainman_core.search.conversations import taken_up

        where = Filter(layers=["local"], categories=[SETTLED], before=at)
        return self.store.searching(lambda: taken_up(self.store, opening, files, where))

    def with_rivals(self, hits: list[Hit], limit: int, where: Filter = ACTIVE) -> list[Hit]:
        """The hits, each beside whatever contradicts it or may have replaced it."""
        from rainman_core.search.disputes import with_rivals

        return with_rivals(self.store, hits, limit, where)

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
                if layer.uses.record(ids, at) and self.store.blocking and not self.store.lagging:
                    from rainman_core.write.writing import fold_uses

                    fold_uses(self.writer, layer.name, wait=False)
            except (OSError, StoreError):
                return  # a store that cannot be written can still answer

    def add(self, memory: Memory) -> Saved:
        """Store a memory, or refresh its duplicate. `service.remember` also settles corrections."""
        from rainman_core.write.writing import add

        return add(self.writer, memory)

    def learn(self, memories: Iterable[Memory]) -> list[Saved]:
        """Store those not known, merged or forgotten. `service.learn` also settles corrections."""
        from rainman_core.write.writing import learn

        return learn(self.writer, memories)

    def put(self, memories: Iterable[Memory], on_verdict: Verdicts | None = None) -> int:
        """Store or replace by id, in bulk, merging nothing. Returns how many changed."""
        from rainman_core.write.writing import put

        return put(self.writer, memories, on_verdict)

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

        return update(self.writer, list(ids), change, shared=shared)

    def remove(self, ids: Iterable[str]) -> int:
        """Take memories out with no tombstone, so that their source can bring them back."""
        from rainman_core.write.writing import remove

        return remove(self.writer, list(ids))


def _split_off(env: Environment, own_id: str) -> None:
    from rainman_core.project.splitting import split_off
    from rainman_core.system import faults

    try:
        split_off(env, own_id)
    except (OSError, RainmanError) as error:  # a store that cannot be written can still answer
        faults.log("split", error)
