"""Before a compaction: one line for the summariser, and the worker prepares the recovery brief."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_hooks.call import Call

_REQUEST = (
    "Keep the user's constraints and refusals word for word, the exact commands that failed and"
    " that worked, and anything that still awaits the user's approval."
)


def handle(call: Call) -> None:
    call.learn()
    # With learning off, nothing of the conversation may be stored.
    if call.may_push("recovery") and call.settings["learn"] and call.has_transcript():
        call.jobs.append("brief")
    if call.may_push("summary") and not call.hook.instructions:
        call.say_plainly("summary", _REQUEST)
