"""A turn, a subagent or the session ends: learn, and say nothing. Output would force a turn."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_hooks.call import Call


def handle(call: Call) -> None:
    call.learn()
    if call.hook.kind == "session_end":
        call.jobs.append("maintenance")
    # In an asynchronous hook a short wait is free, and the next session then finds the lessons.
    call.waits_for_worker = not call.hook.is_awaited
