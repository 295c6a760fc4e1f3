"""Getting the recovery brief to the agent even on a machine too busy to build it in a hook's time.

The worker prepares it while the summary is being written. A brief that still misses the hook's
deadline stays pending, and a later hook gives it.
"""

from __future__ import annotations

import os
import time

from rainman_core.project.activity import BRIEF_SUFFIX
from rainman_core.system import files
from rainman_hooks.call import PENDING_BRIEF

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rainman_hooks.call import Call

_VERSION = 1
_GOOD_FOR_SECONDS = 600


def prepare(call: Call) -> None:
    """The worker's job."""
    size = files.size_in(files.stamp(call.hook.own_transcript))
    files.write_json(
        call.brief_path(BRIEF_SUFFIX), {"version": _VERSION, "size": size} | _build(call)
    )


def give(call: Call) -> None:
    """After a compaction."""
    if call.settings["learn"]:
        _mark_pending(call)
    brief = _take_prepared(call)
    # A compaction that failed leaves a brief behind, and the session goes on.
    if not brief or call.host.has_gone_on(call.hook.own_transcript, brief["size"]):
        brief = _build(call)
    _say(call, brief)


def give_pending(call: Call) -> None:
    """From a later hook that has nothing else to say."""
    if not _is_recent(call.brief_path(PENDING_BRIEF)):
        return
    if prepared := _take_prepared(call):
        _say(call, prepared)
    elif _mark_pending(call) == 2:  # one worker is enough
        call.jobs.append("brief")


def _build(call: Call) -> dict[str, Any]:
    started = time.monotonic()
    import re

    from rainman_hooks.recovery.brief import recovery_brief

    body = recovery_brief(call.engine, call.hook, time.monotonic() - started)
    cited = call.engine.find_many(re.findall(r"\[([^\s,\[\]]{1,60})[,\]]", body))
    return {"text": body, "ids": list(cited)}


def _say(call: Call, brief: dict[str, Any]) -> None:
    call.say("recovery", brief["text"], brief["ids"])
    _try_remove(call.brief_path(PENDING_BRIEF))


def _mark_pending(call: Call) -> int:
    """How many hooks have now been unable to give the brief."""
    try:
        call.engine.state_dir()
        return files.append_line(call.brief_path(PENDING_BRIEF), "")
    except OSError:
        return 0  # a store that cannot be written can still speak


def _take_prepared(call: Call) -> dict[str, Any] | None:
    """Of hooks that run side by side, only the one that removes it gets it."""
    path = call.brief_path(BRIEF_SUFFIX)
    prepared = files.read_json(path) if _is_recent(path) else None
    is_ours = isinstance(prepared, dict) and prepared.get("version") == _VERSION
    return prepared if is_ours and _try_remove(path) else None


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
