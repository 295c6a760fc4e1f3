"""Server-sent events that say only that something changed. The page then asks again."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable

import anyio
from starlette.concurrency import run_in_threadpool

from rainman_core.engine import Engine
from rainman_core.lifecycle import overview
from rainman_core.project import state_files
from rainman_core.project.pause import is_paused
from rainman_core.system import files

# Polling, because the folders may not exist yet, and network drives send no notifications.
_POLL_SECONDS = 0.2


async def changes(root: str, is_stopping: Callable[[], bool]) -> AsyncIterator[str]:
    """The first event comes at once, since the page may have missed some."""
    watcher = Engine(root)  # its own, as the page's may be busy. It never opens an index.
    seen: list[object] = []
    while not is_stopping():
        stamps = await run_in_threadpool(_stamps, watcher)
        if stamps != seen:
            seen = stamps
            yield "data: changed\n\n"
        await anyio.sleep(_POLL_SECONDS)


def _stamps(engine: Engine) -> list[object]:
    logs = files.list_folder(state_files.path(engine.env, state_files.ACTIVITY))
    return [*overview.file_stamps(engine), is_paused(engine.env), *map(files.stamp, logs)]
