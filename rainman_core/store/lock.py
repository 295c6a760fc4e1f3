"""Locks between processes. The operating system frees one when its holder dies."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from rainman_core import files
from rainman_core.errors import StoreError

PATIENT_SECONDS = 60.0


@contextmanager
def locked(path: str, timeout: float = PATIENT_SECONDS) -> Iterator[None]:
    """Hold `<path>.lock`."""
    files.make_folder(os.path.dirname(path))
    lock = FileLock(f"{path}.lock", mode=files.PRIVATE)
    try:
        lock.acquire(timeout=timeout, poll_interval=0.01)
    except Timeout:
        raise StoreError(f"another process has held {lock.lock_file} for too long") from None
    try:
        yield
    finally:
        lock.release()
