"""Pauses. Each is kept as a span of time, so that what happened in it is never learned later."""

from __future__ import annotations

import json
import os
import time

from rainman_core.project.state_files import PAUSES
from rainman_core.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.project.environment import Environment

_FOREVER = float("inf")
_HOOK_LAG_SECONDS = 5  # a prompt is stamped a moment before its hook runs
_NOTICEABLE_SECONDS = 180


def set_paused(env: Environment, paused: bool, *, everywhere: bool) -> None:
    folder = env.dirs.data if everywhere else env.state_dir()
    _note(os.path.join(folder, PAUSES), env.now(), paused)


def pauses(env: Environment) -> list[tuple[float, float]]:
    """The start and end of every pause of this project, or of all projects."""
    folders = (env.dirs.data, env.state_dir(create=False))
    return [span for folder in folders for span in _spans(os.path.join(folder, PAUSES))]


def unseen_times(env: Environment, session_id: str) -> list[tuple[float, float]]:
    """When nothing may be learned from a session: in a pause, or while learning was off."""
    spans = [*pauses(env), *_times_switched_off(env)]
    seen: dict[float, list[float]] = {}
    for entry in files.read_json_lines(_sightings_path(env)):
        if entry.get("session") == session_id:
            seen.setdefault(entry["pause_end"], []).append(entry["at"])
    unseen = []
    for start, end in spans:
        if times := seen.get(end):
            parts = [(start, min(times) - _HOOK_LAG_SECONDS), (max(times) + _HOOK_LAG_SECONDS, end)]
            unseen += [part for part in parts if part[0] < part[1]]
        else:
            unseen.append((start, end))
    return unseen


def note_session(env: Environment, session_id: str) -> None:
    """Note a session that runs inside a pause that has ended, as after a fast clock was set right.

    The pause keeps its span, since what was said in it still bears the fast clock's times.
    """
    now = env.now()
    for start, end in [*pauses(env), *_times_switched_off(env)]:
        if start <= now < end < _FOREVER:
            entry = {"session": session_id, "pause_end": end, "at": now}
            files.append_line(_sightings_path(env), json.dumps(entry))


def clock_problems(env: Environment) -> list[str]:
    ahead = max((end for _, end in pauses(env) if end < _FOREVER), default=0) - env.now()
    text = (
        f"a pause was ended under a clock that ran fast, {ahead / 3600:.1f} hours ahead of now;"
        " sessions are learned from, but commits that are dated within that pause are not"
    )
    return [text] if ahead > _NOTICEABLE_SECONDS else []


def is_paused(env: Environment) -> bool:
    return any(end == _FOREVER for _, end in pauses(env))


def note_switches(env: Environment, *, just_set: bool = False) -> None:
    """Note when `enabled` or `learn` goes off or on. A file edited by hand is seen by a hook."""
    settings, path = env.settings, _switches_path(env)
    is_off = not (settings["enabled"] and settings["learn"])
    if is_off != any(end == _FOREVER for _, end in _spans(path)):
        now = env.now()
        edits = [os.path.getmtime(each) for each in settings.paths.values() if os.path.exists(each)]
        _note(path, now if just_set else min(now, max([now - _HOOK_LAG_SECONDS, *edits])), is_off)


def _times_switched_off(env: Environment) -> list[tuple[float, float]]:
    """Those that have ended: while only learning is off, the recovery brief still reads."""
    return [span for span in _spans(_switches_path(env)) if span[1] != _FOREVER]


def _switches_path(env: Environment) -> str:
    """Not in the project's own folder, which would leave an id in an excluded repository."""
    import zlib

    checksum = zlib.crc32(os.fsencode(env.project.common_dir or env.project.root))
    return os.path.join(env.dirs.data, "switches", f"{checksum:08x}.jsonl")


def _sightings_path(env: Environment) -> str:
    return _switches_path(env).removesuffix(".jsonl") + "-sessions.jsonl"


def _note(path: str, at: float, paused: bool) -> None:
    # When the monotonic clock began, by the wall clock: this falls only if that is set back.
    entry = {"at": at, "paused": paused, "epoch": round(time.time() - time.monotonic())}
    files.append_line(path, json.dumps(entry), durable=True)


def _spans(path: str) -> list[tuple[float, float]]:
    spans: list[tuple[float, float]] = []
    start = None
    for entry in files.read_json_lines(path):
        if entry["paused"] and start is None:
            start = entry
        elif not entry["paused"] and start is not None:
            spans += _closed(start, entry)
            start = None
    return spans if start is None else [*spans, (start["at"], _FOREVER)]


def _closed(start: dict[str, float], end: dict[str, float]) -> list[tuple[float, float]]:
    """If the clock was set back meanwhile, the pause is hidden as either clock would show it."""
    back = start.get("epoch", 0) - end.get("epoch", _FOREVER)
    if back <= 1:
        return [(start["at"], end["at"])]
    return [(start["at"], end["at"] + back), (start["at"] - back, end["at"])]
