"""Working memory: the few memories that a session has lately recalled or been given."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from contextlib import suppress

from rainman_core.engine import Engine
from rainman_core.memory import Memory
from rainman_core.model.filters import ACTIVE, Filter
from rainman_core.project.activity import SessionLog, safe_name
from rainman_core.search import scoring
from rainman_core.search.disputes import with_rivals
from rainman_core.search.hit import Hit, used
from rainman_core.system import files

_CAPACITY = 7
_SPAN_SECONDS = 2 * 3_600
_TERMINAL = "terminal"  # the session of whoever has none
_PRIMING = 0.1
_ENTERING = 3  # of one recall's hits
_RUNNERS_UP = 3
_LONGEST_LOG = 8_000


class WorkingMemory:
    def __init__(self, engine: Engine, session: str) -> None:
        self._engine = engine
        self._session = safe_name(session or _TERMINAL)

    def focus(self, as_of: float | None = None) -> list[Memory]:
        """The latest first."""
        now = self._engine.now() if as_of is None else as_of
        pushes = SessionLog(self._engine, self._session).pushes()
        entries = files.read_json_lines(self._path())
        entries += [push for push in pushes if push.get("why") in ("prompt", "error", "file")]
        entries = [each for each in entries if as_of is None or each["at"] <= as_of]
        since = now - _SPAN_SECONDS
        recent = sorted((each for each in entries if each["at"] > since), key=lambda e: e["at"])
        ids = dict.fromkeys(name for entry in reversed(recent) for name in entry.get("ids", ()))
        latest = list(ids)[: 2 * _CAPACITY]
        where = self._engine.settings.policy.narrow(ACTIVE, self._engine.now())
        found = self._engine.store.find_many(latest, where)
        return [found[name] for name in latest if name in found][:_CAPACITY]

    def recall(
        self,
        query: str,
        limit: int,
        where: Filter = ACTIVE,
        *,
        track: bool = True,
        files: Sequence[str] = (),
        keys: Sequence[str] = (),
    ) -> list[Hit]:
        """As the engine's, but of the hits those in focus, or tied to it, get a small boost."""
        engine, focus = self._engine, self.focus()
        wider = limit + _RUNNERS_UP * bool(focus)
        hits = engine.recall(query, wider, where, track=False, files=files, keys=keys)
        if focus:
            for hit in hits:
                _prime(hit, focus)
            best = sorted(hits, key=lambda hit: -hit.score)[:limit]
            hits = with_rivals(
                engine, best, limit, engine.settings.policy.narrow(where, engine.now())
            )
        if track and hits:
            engine.record_use([memory.id for memory in used(hits)])
            with suppress(OSError):  # a store that cannot be written can still answer
                self._attend([hit.memory.id for hit in hits[:_ENTERING]])
        return hits

    def _attend(self, ids: list[str]) -> None:
        if not self._engine.store.project_id():
            return
        path, line = self._path(), json.dumps({"at": self._engine.now(), "ids": ids})
        if files.append_line(path, line) > _LONGEST_LOG:
            latest = files.read_json_lines(path)[-_CAPACITY:]
            files.write_bytes(path, "".join(f"{json.dumps(each)}\n" for each in latest).encode())

    def _path(self) -> str:
        folder = os.path.join(self._engine.state_dir(create=False), "working")
        return os.path.join(folder, f"{self._session}.jsonl")


def own_session() -> str:
    """Claude Code names the session to the agent's shell and to its MCP servers alike."""
    return os.environ.get("CLAUDE_CODE_SESSION_ID", "")


def latest_session(engine: Engine) -> str:
    """The session that last recalled anything, or was given anything."""
    state = engine.state_dir(create=False)
    logs = [
        path
        for folder in ("working", "activity")
        for path in files.list_folder(os.path.join(state, folder))
        if path.endswith(".jsonl")
    ]
    latest = max(logs, key=os.path.getmtime, default=_TERMINAL)
    return os.path.basename(latest).removesuffix(".jsonl")


def drop_old_logs(engine: Engine) -> None:
    for path in files.list_folder(os.path.join(engine.state_dir(create=False), "working")):
        if all(entry["at"] < engine.now() - _SPAN_SECONDS for entry in files.read_json_lines(path)):
            files.remove(path)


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
