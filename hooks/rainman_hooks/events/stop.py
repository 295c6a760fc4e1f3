"""Stop, SubagentStop and SessionEnd: learn, and say nothing. Output would force another turn."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_hooks.call import Call


def handle(call: Call) -> None:
    if call.event == "SubagentStop" and call.payload.get("agent_type") == "":
        return  # a compaction's summariser
    call.learn()
    if call.event == "SessionEnd":
        call.jobs.append("chores")
    # These hooks are asynchronous, so a short wait is free, and the next session finds the lessons.
    call.waits_for_worker = True
