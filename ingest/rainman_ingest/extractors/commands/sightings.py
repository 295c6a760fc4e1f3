"""Evidence across sessions: in which of them a thing was seen, until it is worth a lesson.

A fork or a subagent is not another session.
"""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from rainman_core.project import recent_sessions, state_files
from rainman_core.project.environment import Environment
from rainman_core.system import files
from rainman_core.system.lock import locked
from rainman_ingest import serialization
from rainman_ingest.extractors.base import Session

_VERSION = 1
_MOST_THINGS = 600
_MOST_SESSIONS = 40


@dataclass
class Sightings:
    # By a session's first run, which its forks share: the session that they count as.
    sessions: dict[str, str] = field(default_factory=dict)
    last: float = 0.0
    dropped_at: float = 0.0  # what was seen before this no longer counts
    notes: dict[str, str] = field(default_factory=dict)  # the extractor's own

    @classmethod
    def of(cls, env: Environment, keys: Collection[str]) -> dict[str, Sightings]:
        """This project's, only to be read."""
        things = _read(_path(env, everywhere=False))
        return {key: serialization.load(cls, things[key]) for key in keys if key in things}

    @property
    def ids(self) -> list[str]:
        return list(dict.fromkeys(self.sessions.values()))

    def add(self, session: Session, at: float) -> None:
        if at > self.dropped_at:
            self.sessions.setdefault(session.timeline.commands.first_run or session.id, session.id)
            self.sessions = dict(list(self.sessions.items())[-_MOST_SESSIONS:])
            self.last = max(self.last, at)

    def drop(self, at: float) -> None:
        if at >= self.last:
            self.sessions, self.notes, self.dropped_at = {}, {}, at


@contextmanager
def sightings(env: Environment, key: str, *, everywhere: bool = False) -> Iterator[Sightings]:
    """To be changed in place. What counts `everywhere` must hold no text: `forget` looks nearer."""
    with _things(_path(env, everywhere)) as things:
        seen = serialization.load(Sightings, things.pop(key, {}))
        yield seen
        seen.notes = env.redactor.value(seen.notes)
        things[key] = serialization.dump(seen)


def drop_sessions(env: Environment, dropped: Collection[str]) -> None:
    recent_sessions.change(env, {}, dropped)
    for everywhere in (False, True):
        with _things(_path(env, everywhere)) as things:
            for key in list(things):
                seen = serialization.load(Sightings, things.pop(key))
                seen.sessions = {run: id for run, id in seen.sessions.items() if id not in dropped}
                if seen.sessions:
                    things[key] = serialization.dump(seen)


@contextmanager
def _things(path: str) -> Iterator[dict[str, object]]:
    with locked(path):
        things = _read(path)
        yield things
        latest = dict(list(things.items())[-_MOST_THINGS:])
        files.write_json(path, {"version": _VERSION, "things": latest})


def _read(path: str) -> dict[str, object]:
    saved = files.read_json(path)
    is_ours = isinstance(saved, dict) and saved.get("version") == _VERSION
    return dict(saved["things"]) if is_ours else {}


def _path(env: Environment, everywhere: bool) -> str:
    if everywhere:
        return os.path.join(env.dirs.data, state_files.SIGHTINGS)
    return state_files.path(env, state_files.SIGHTINGS, create=True)
