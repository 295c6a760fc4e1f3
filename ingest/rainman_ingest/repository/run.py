"""What the sources of one ingest share: a report, saved state, and a lock."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeVar

from filelock import FileLock

from rainman_core.engine import Engine
from rainman_core.files import read_json, write_json

Item = TypeVar("Item")
Progress = Callable[[int, int], None]  # done, and of how many

# Raise this when the same source would give other memories: everything is then read again.
_VERSION = 1
_BATCH = 500


@dataclass
class Report:
    written: int = 0  # new, or changed in place
    retired: int = 0
    renamed: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)

    def skip(self, reason: str, example: str = "") -> None:
        self.skipped[reason] += 1
        self.examples.setdefault(reason, example)


def no_progress(done: int, total: int) -> None:
    """For runs that nobody watches."""


def repository_lock(engine: Engine, timeout: float = -1) -> FileLock:
    """Held by whoever changes this project's references, in any worktree."""
    path = os.path.join(engine.state_dir(), "repository.lock")
    return FileLock(path, timeout=timeout, mode=0o600)


def load_state(engine: Engine, name: str) -> dict[str, Any]:
    """State only saves work, so a damaged or foreign file counts as none."""
    state = read_json(_state_path(engine, name))
    return state if isinstance(state, dict) and state.get("version") == _VERSION else {}


def save_state(engine: Engine, name: str, **state: object) -> None:
    write_json(_state_path(engine, name), {"version": _VERSION, **state})


def batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    """Short turns at the store's lock, and little to do again after Ctrl-C."""
    iterator = iter(items)
    while batch := list(islice(iterator, _BATCH)):
        yield batch


def _state_path(engine: Engine, name: str) -> str:
    return os.path.join(engine.state_dir(), f"repository-{name}.json")
