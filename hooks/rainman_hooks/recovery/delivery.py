"""Getting the recovery brief to the agent even on a machine too busy to build it in a hook's time.

The worker prepares it while the summary is being written. A brief that still misses the hook's
deadline stays owed, and a later hook gives it.
"""

from __future__ import annotations

import os
import time

from rainman_core.project.activity import BRIEF_SUFFIX, SessionLog, safe_name
from rainman_core.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rainman_core.engine import Engine
    from rainman_hooks.call import Call

_VERSION = 1
_OWED = ".owed"
_GOOD_FOR_SECONDS = 600
_LONGEST_SUMMARY_BYTES = 1 << 20


def order(call: Call) -> None:
    """Before a compaction. With learning off, nothing of the conversation may be stored."""
    if call.may_push("recovery") and call.settings["learn"] and call.has_transcript():
        call.jobs.append("brief")


def prepare(engine: Engine, payload: dict[str, Any]) -> None:
    """The worker's job."""
    path = _path(engine, payload, BRIEF_SUFFIX)
    size = files.size_in(files.stamp(_transcript(payload)))
    files.write_json(path, {"version": _VERSION, "size": size} | _build(engine, payload))


def give(call: Call) -> None:
    """After a compaction."""
    if call.settings["learn"]:
        _note_debt(call)
    brief = _take_prepared(call)
    if not brief or _has_gone_on(_transcript(call.payload), brief["size"]):
        brief = _build(call.engine, call.payload)
    _say(call, brief)


def give_if_owed(call: Call) -> None:
    """From a later hook that has nothing else to say."""
    owed = _path(call.engine, call.payload, _OWED)
    if not _is_recent(owed):
        return
    if prepared := _take_prepared(call):
        _say(call, prepared)
    elif _note_debt(call) == 2:  # one worker is enough
        call.jobs.append("brief")


def _build(engine: Engine, payload: dict[str, Any]) -> dict[str, Any]:
    started = time.monotonic()
    import re

    from rainman_hooks.recovery.brief import recovery_brief

    body = recovery_brief(engine, payload, time.monotonic() - started)
    cited = engine.find_many(re.findall(r"\[([^\s,\[\]]{1,60})[,\]]", body))
    return {"text": body, "ids": list(cited)}


def _say(call: Call, brief: dict[str, Any]) -> None:
    call.say("recovery", brief["text"], brief["ids"])
    _try_remove(_path(call.engine, call.payload, _OWED))


def _note_debt(call: Call) -> int:
    """How many hooks have now been unable to give the brief."""
    try:
        call.engine.state_dir()
        return files.append_line(_path(call.engine, call.payload, _OWED), "")
    except OSError:
        return 0  # a store that cannot be written can still speak


def _take_prepared(call: Call) -> dict[str, Any] | None:
    """Of hooks that run side by side, only the one that removes it gets it."""
    path = _path(call.engine, call.payload, BRIEF_SUFFIX)
    prepared = files.read_json(path) if _is_recent(path) else None
    is_ours = isinstance(prepared, dict) and prepared.get("version") == _VERSION
    return prepared if is_ours and _try_remove(path) else None


def _has_gone_on(transcript: str, size: int) -> bool:
    """Whether anything but the summary was written since, as after a compaction that failed."""
    try:
        with open(transcript, "rb") as stream:
            stream.seek(size)
            added = stream.read(_LONGEST_SUMMARY_BYTES)
    except OSError:
        return False
    return len(added) == _LONGEST_SUMMARY_BYTES or any(
        b'"isCompactSummary"' not in line and (b'"role"' in line or b'"queued_command"' in line)
        for line in added.split(b"\n")
    )


def _transcript(payload: dict[str, Any]) -> str:
    transcript, agent = str(payload.get("transcript_path") or ""), payload.get("agent_id")
    if not agent:
        return transcript
    from rainman_ingest.transcripts.reading import subagent_transcript

    return subagent_transcript(transcript, str(agent))


def _path(engine: Engine, payload: dict[str, Any], suffix: str) -> str:
    log = SessionLog(engine.env, str(payload.get("session_id") or ""))
    return log.path(f".next-{safe_name(str(payload.get('agent_id') or 'main'))}{suffix}")


def _is_recent(path: str) -> bool:
    try:
        return abs(time.time() - os.path.getmtime(path)) < _GOOD_FOR_SECONDS
    except OSError:
        return False


def _try_remove(path: str) -> bool:
    try:
        os.remove(path)
    except OSError:
        return False
    return True
