"""The start of a context in a host that has no hook for it, or none whose words reach the model.

The first prompt or tool call after it stands in.
"""

from __future__ import annotations

import os

from rainman_core.system import files
from rainman_ingest.hosts.dialect import read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from rainman_hooks.call import Call

_UNBRIEFED = ".unbriefed"
_SCANNED = ".scanned"
_MOST_BYTES = 8 << 20


def missed(call: Call) -> Literal["fresh", "compact"] | None:
    """How the context has started anew, if no hook could say anything then. Each is found once."""
    call.engine.state_dir()  # which gives a new project the id that is in these paths
    hook, unbriefed = call.hook, call.log.path(_UNBRIEFED)
    if hook.kind == "session_start" and hook.start == "fresh" and not hook.reaches_model:
        files.append_line(unbriefed, "")
    if hook.kind not in ("prompt", "tool_use") or not hook.reaches_model:
        return None
    if os.path.exists(unbriefed):
        files.remove(unbriefed)
        return "fresh"
    return "compact" if _has_compacted(call) else None


def _has_compacted(call: Call) -> bool:
    """Looks only at the lines written since the last hook."""
    transcript, path = call.hook.transcript, call.log.path(_SCANNED)
    size = files.size_in(files.stamp(transcript))
    saved = files.read_bytes(path) if os.path.exists(path) else b""
    start = max(min(int(saved), size) if saved.isdigit() else 0, size - _MOST_BYTES)
    added = read_bytes(transcript, start, _MOST_BYTES)
    lines = added[: added.rfind(b"\n") + 1]
    if not lines:
        return False
    # Not synced, which the agent would wait for. Losing it only repeats a brief.
    files.write_bytes(path, b"%d" % (start + len(lines)), durable=False)
    marks = call.host.compaction_marks
    return any(all(mark in line for mark in marks) for line in lines.split(b"\n"))
