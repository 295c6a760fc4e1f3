"""Locks between processes. The operating system frees one when its holder dies."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from rainman_core.system import files
from rainman_core.system.errors import StoreError

BLOCKING_SECONDS = 60.0
_MOST_ROUNDS = 5


@contextmanager
def locked(path: str, timeout: float = BLOCKING_SECONDS) -> Iterator[None]:
    """Hold `<path>.lock`.

    filelock polls, so waiters get no turns in order. The wait goes on while others are writing.
    """
    files.make_folder(os.path.dirname(path))
    lock = FileLock(f"{path}.lock", mode=files.PRIVATE)
    # A poll takes 0.2 ms: twenty waiters at 10 ms each would use 40% of the holder's core.
    poll_seconds = 0.01 if timeout < 1 else 0.05
    for rounds_left in reversed(range(_MOST_ROUNDS)):
        before = files.stamp(path)
        try:
            lock.acquire(timeout=timeout, poll_interval=poll_seconds)
            break
        except Timeout:
            if files.stamp(path) == before or not rounds_left:
                raise StoreError(f"another process has held {path}.lock for too long") from None
    try:
        yield
    finally:
        lock.release()
