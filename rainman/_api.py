"""The public Python API. docs/reference.md describes it."""

from __future__ import annotations

import os
from collections.abc import Iterable

from rainman_core import service
from rainman_core.engine import Engine
from rainman_core.memory import Memory
from rainman_core.model.filters import Filter
from rainman_core.search.hit import Hit
from rainman_core.system.errors import InvalidInput, RainmanError
from rainman_ingest.legacy.pickup import pick_up

__all__ = ["Hit", "Memory", "Rainman", "RainmanError"]


class Rainman:
    """The memory of the project at `project_dir`, by default the working directory.

    Use one object per thread. Methods raise `RainmanError`, whose message names the cause.
    """

    def __init__(self, project_dir: str | os.PathLike[str] | None = None) -> None:
        folder = os.getcwd() if project_dir is None else project_dir
        if not os.path.isdir(folder):
            raise InvalidInput(f"{folder} is not a folder")
        self._engine = Engine(folder)
        pick_up(self._engine)

    def add(
        self,
        content: str,
        category: str = "note",
        *,
        tags: Iterable[str] = (),
        file_refs: Iterable[str] = (),
        layer: str | None = None,
    ) -> Memory:
        """Store a lesson, or refresh its duplicate. A cut or a redaction gives a `UserWarning`."""
        import warnings

        from rainman.caller import written_by_caller

        memory = Memory(
            content,
            category=category,
            tags=_listed(tags),
            file_refs=map(os.fspath, _listed(file_refs)),
            source="api",
        )
        saved = service.remember(self._engine, written_by_caller(self._engine, memory, layer))
        for notice in saved.notices:
            warnings.warn(notice, stacklevel=2)
        return saved.memory

    def recall(
        self,
        query: str,
        limit: int = 5,
        track: bool = True,
        as_of: float | None = None,
        *,
        category: str | None = None,
    ) -> list[Hit]:
        """The memories that bear on `query`, best first, and none if nothing does.

        A question that is only about a time gets the work of that period, newest first.
        `as_of`, in epoch seconds, sees only older memories and takes that moment as now.
        """
        where = Filter(categories=[category] if category else [])
        return service.recall(
            self._engine, query, _positive(limit), where, track=track, as_of=as_of
        )

    def context(self, limit: int = 10) -> list[Hit]:
        """The strongest lessons, with no query."""
        return self._engine.context(_positive(limit))

    def forget(self, memory_id: str) -> Memory:
        """Erase the memory with this id or unique prefix, and return it."""
        from rainman.caller import check_may_erase

        check_may_erase(self._engine, self._engine.get(memory_id))
        return service.forget(self._engine, memory_id).memory

    def close(self) -> None:
        """Let go of the index files. The object stays usable."""
        self._engine.close()


def _listed(items: Iterable[str]) -> list[str]:
    return [items] if isinstance(items, str) else list(items)


def _positive(limit: int) -> int:
    if limit < 1:
        raise InvalidInput(f"limit must be at least 1, not {limit}")
    return limit
