"""PreCompact: one line for the summariser, in plain text, as this event takes no JSON."""

from __future__ import annotations

from rainman_hooks.recovery import delivery

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_hooks.call import Call

_REQUEST = (
    "Keep the user's constraints and refusals word for word, the exact commands that failed and"
    " that worked, and anything that still awaits the user's approval."
)


def handle(call: Call) -> None:
    call.learn()
    delivery.order(call)
    if call.may_push("summary") and not call.text("custom_instructions").strip():
        call.say_plainly("summary", _REQUEST)
