"""Waiting for the work tree to change."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator

import watchfiles

from rainman_ingest.repository.references import DOCUMENTS, SOURCE_FILES

_NAMES = (*SOURCE_FILES.suffixes, *DOCUMENTS.suffixes, ".gitignore")
_TICK_MILLISECONDS = 200


def changes(root: str, stop: threading.Event | None = None) -> Iterator[None]:
    """Yields once as soon as the watch is in place, and then after each burst of changes."""

    def matters(change: watchfiles.Change, path: str) -> bool:
        if {".git", "node_modules"}.intersection(os.path.relpath(path, root).split(os.sep)):
            return False
        # A folder that is moved or deleted gives one event, under its own name.
        is_folder = os.path.isdir(path) or change == watchfiles.Change.deleted
        return is_folder or path.lower().endswith(_NAMES)

    bursts = watchfiles.watch(
        root,
        watch_filter=matters,
        stop_event=stop,
        rust_timeout=_TICK_MILLISECONDS,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    for number, burst in enumerate(bursts):
        if burst or not number:
            yield
