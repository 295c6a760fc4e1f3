"""What one ingest leaves for the next, and the lock under which it changes."""

from __future__ import annotations

from typing import Any

from filelock import FileLock

from rainman_core.engine import Engine
from rainman_core.project import state_files
from rainman_core.system.files import read_json, write_json

# Raise this when the same source would give other memories: everything is then read again.
_VERSION = 1


def repository_lock(engine: Engine, timeout: float = -1) -> FileLock:
    """Held by whoever changes this project's references, in any worktree."""
    path = state_files.path(engine.env, f"{state_files.REPOSITORY}.lock", create=True)
    return FileLock(path, timeout=timeout, mode=0o600)


def load_state(engine: Engine, name: str) -> dict[str, Any]:
    """State only saves work, so a damaged or foreign file counts as none."""
    state = read_json(_state_path(engine, name))
    return state if isinstance(state, dict) and state.get("version") == _VERSION else {}


def save_state(engine: Engine, name: str, **state: object) -> None:
    write_json(_state_path(engine, name), {"version": _VERSION, **state})


def _state_path(engine: Engine, name: str) -> str:
    return state_files.path(engine.env, f"{state_files.REPOSITORY}-{name}.json", create=True)
