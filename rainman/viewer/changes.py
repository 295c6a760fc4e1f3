"""Server-sent events that say only that something changed. The page then asks again."""

from __future__ import annotations

import os
from collections.abc import AsyncIterator, Callable

import anyio
from starlette.concurrency import run_in_threadpool

from rainman_core import activity, files
from rainman_core.engine import Engine

# Polling, because the folders may not exist yet, and network drives send no notifications.
_POLL_SECONDS = 0.2


async def changes(root: str, is_stopping: Callable[[], bool]) -> AsyncIterator[str]:
    """The first event comes at once, since the page may have missed some."""
    watcher = Engine(root)  # its own, as the page's may be busy. It never opens an index.
    seen: list[str] = []
    while not is_stopping():
        stamps = await run_in_threadpool(_stamps, watcher)
        if stamps != seen:
            seen = stamps
            yield "data: changed\n\n"
        await anyio.sleep(_POLL_SECONDS)


def _stamps(engine: Engine) -> list[str]:
    """A file that is changed in place leaves its folder's stamp as it was."""
    folders = activity.folder(engine), os.path.join(engine.project.shared_dir, "memories")
    paths = [path for folder in folders for path in files.list_folder(folder)]
    return [engine.store.stamp(), *map(files.stamp, paths)]
