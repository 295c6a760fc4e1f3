"""Following a rename at the moment that a memory is asked for, when there is time to run git."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from rainman_core.engine import Engine
from rainman_core.memory import Memory
from rainman_core.project import staleness
from rainman_core.system.errors import RainmanError


def update_names(engine: Engine, memories: Iterable[Memory]) -> None:
    """Bring these memories up to date, in the store and in place, before they are shown."""
    doubtful = [
        memory
        for memory in memories
        if memory.kind != "reference" and staleness.check(memory, engine.project).is_missing_files
    ]
    if doubtful:
        from rainman_ingest.repository.renames import follow_renames

        with suppress(RainmanError, OSError):  # showing needs neither git nor a writable store
            follow_renames(engine, doubtful)
            for memory in doubtful:
                stored = engine.find(memory.id) or memory
                memory.file_refs, memory.metadata = stored.file_refs, stored.metadata
