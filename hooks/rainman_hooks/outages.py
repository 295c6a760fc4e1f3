"""Telling the user, once, of a fault that has stopped learning or the recovery brief."""

from __future__ import annotations

import os
import time

from rainman_core.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rainman_ingest.hosts import HookEvent

# By where a fault was logged. The hooks name themselves in `learning` and `briefing`.
_STOPPED = {
    **dict.fromkeys(("background:start", "background:index", "background:learn"), "learn"),
    "background:brief": "give a recovery brief",
    "learning": "learn",
    "briefing": "give a brief",
}
_RECENT_SECONDS = 86_400


def stage_of(hook: HookEvent) -> str:
    if hook.kind in ("stop", "subagent_stop", "session_end"):
        return "learning"
    return "briefing" if hook.kind in ("session_start", "pre_compact") else ""


def untold_faults(data: str, hook: HookEvent) -> list[str]:
    """Usually this costs one look at a file that is not there."""
    if hook.kind == "session_start" and os.path.exists(data) and not os.access(data, os.W_OK):
        # There is nowhere to log that, or to note that it was told.
        return [f"Rainman cannot learn: make {data} writable, or set RAINMAN_HOME."]
    stamp = files.stamp(os.path.join(data, "faults.jsonl"))
    seen = os.path.join(data, "told", "faults-read.json")
    if not stamp or files.read_json(seen) == stamp:
        return []
    from rainman_core.system import faults

    try:
        files.write_json(seen, stamp)
    except OSError:
        return []
    lines = dict.fromkeys(map(_line, faults.recent(time.time() - _RECENT_SECONDS)))
    return [line for line in lines if line and is_news(data, line)][:3]


def is_news(data: str, text: str) -> bool:
    """True once for each text."""
    from rainman_core.memory import derive_id

    marker = os.path.join(data, "told", derive_id(text))
    try:
        return not os.path.exists(marker) and files.append_line(marker, "") == 1
    except OSError:
        return False


def _line(fault: dict[str, Any]) -> str:
    stopped = _STOPPED.get(str(fault.get("stage") or fault.get("where")))
    # Settings are told of at once, and a late brief comes with the next prompt.
    is_late = fault.get("error") == "TimeoutError" and fault.get("stage") == "briefing"
    if not stopped or is_late or fault.get("error") == "SettingsError":
        return ""
    cause = fault.get("detail") or fault.get("error")
    return f"Rainman could not {stopped} ({cause}). `rainman doctor` gives the remedy."
