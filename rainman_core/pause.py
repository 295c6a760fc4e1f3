"""Pauses. Each is kept as a span of time, so that what happened in it is never learned later."""

from __future__ import annotations

import json
import os

from rainman_core import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.engine import Engine

_FOREVER = float("inf")


def set_paused(engine: Engine, paused: bool, *, everywhere: bool) -> None:
    folder = engine.dirs.data if everywhere else engine.state_dir()
    entry = {"at": engine.now(), "paused": paused}
    files.append_line(os.path.join(folder, "pauses.jsonl"), "\n" + json.dumps(entry))


def pauses(engine: Engine) -> list[tuple[float, float]]:
    """The start and end of every pause of this project, or of all projects."""
    spans = []
    for folder in (engine.dirs.data, engine.state_dir(create=False)):
        start = None
        for entry in files.read_json_lines(os.path.join(folder, "pauses.jsonl")):
            if entry["paused"] and start is None:
                start = entry["at"]
            elif not entry["paused"] and start is not None:
                spans.append((start, entry["at"]))
                start = None
        if start is not None:
            spans.append((start, _FOREVER))
    return spans


def was_paused(engine: Engine, timestamp: float) -> bool:
    return any(start <= timestamp < end for start, end in pauses(engine))


def is_paused(engine: Engine) -> bool:
    return any(end == _FOREVER for _, end in pauses(engine))
