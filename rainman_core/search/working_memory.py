"""Working memory: the few memories that a session has lately recalled or been given."""

from __future__ import annotations

import json
import os
from contextlib import suppress

from rainman_core.memory import Memory
from rainman_core.model.filters import ACTIVE
from rainman_core.project import state_files
from rainman_core.project.activity import SessionLog, safe_name
from rainman_core.project.environment import Environment
from rainman_core.search import scoring
from rainman_core.search.hit import Hit
from rainman_core.store.store import Store
from rainman_core.system import files

_CAPACITY = 7
_SPAN_SECONDS = 2 * 3_600
_TERMINAL = "terminal"  # the session of whoever has none
_PRIMING = 0.2  # more than reranking takes from the second of two like matches
_ENTERING = 3  # of one recall's hits
_LONGEST_LOG = 8_000


class WorkingMemory:
    def __init__(self, store: Store, session: str) -> None:
        self._store = store
        self._session = safe_name(session or _TERMINAL)

    def focus(self, as_of: float | None = None) -> list[Memory]:
        """The latest first."""
        now = self._store.env.now() if as_of is None else as_of
        pushes = SessionLog(self._store.env, self._session).pushes()
        entries = files.read_json_lines(self._path())
        entries += [push for push in pushes if push.get("why") in ("prompt", "error", "file")]
        entries = [each for each in entries if as_of is None or each["at"] <= as_of]
        since = now - _SPAN_SECONDS
        recent = sorted((each for each in entries if each["at"] > since), key=lambda e: e["at"])
        ids = dict.fromkeys(name for entry in reversed(recent) for name in entry.get("ids", ()))
        latest = list(ids)[: 2 * _CAPACITY]
        where = self._store.env.settings.policy.narrow(ACTIVE, self._store.env.now())
        found = self._store.find_many(latest, where)
        return [found[name] for name in latest if name in found][:_CAPACITY]

    def attend(self, hits: list[Hit]) -> None:
        """Bring the best of a recall's hits into focus."""
        env, path = self._store.env, self._path()
        if not env.project_id():
            return
        line = json.dumps({"at": env.now(), "ids": [hit.memory.id for hit in hits[:_ENTERING]]})
        with suppress(OSError):  # a store that cannot be written can still answer
            if files.append_line(path, line) > _LONGEST_LOG:
                latest = files.read_json_lines(path)[-_CAPACITY:]
                files.write_bytes(path, "".join(f"{json.dumps(e)}\n" for e in latest).encode())

    def _path(self) -> str:
        return state_files.path(self._store.env, state_files.WORKING, f"{self._session}.jsonl")


def latest_session(env: Environment) -> str:
    """The session that last recalled anything, or was given anything."""
    logs = [
        path
        for folder in (state_files.WORKING, state_files.ACTIVITY)
        for path in files.list_folder(state_files.path(env, folder))
        if path.endswith(".jsonl")
    ]
    latest = max(logs, key=os.path.getmtime, default=_TERMINAL)
    return os.path.basename(latest).removesuffix(".jsonl")


def primed(hits: list[Hit], focus: list[Memory]) -> list[Hit]:
    """The hits in order again, after a small boost for those in focus or tied to it."""
    for hit in hits:
        _prime(hit, focus)
    return sorted(hits, key=lambda hit: -hit.score)


def _prime(hit: Hit, focus: list[Memory]) -> None:
    memory = hit.memory
    if any(
        memory.id == other.id
        or memory.id in other.links
        or other.id in memory.links
        or not set(memory.file_refs).isdisjoint(other.file_refs)
        for other in focus
    ):
        hit.explain["boosts"]["priming"] = _PRIMING
        hit.score = scoring.total(hit.explain)
