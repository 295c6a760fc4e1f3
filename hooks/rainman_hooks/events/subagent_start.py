"""A subagent starts: the standing rules, which it would not otherwise see."""

from __future__ import annotations

from rainman_hooks.push.rules import standing_rules, unread_rules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_hooks.call import Call


def handle(call: Call) -> None:
    if call.may_push("subagent"):
        rules = standing_rules(call.engine, call.hook.session_id, call.hook.host)
        rules = call.unseen(rules, own_too=True)
        call.push("subagent", rules, omitted=unread_rules(call.engine))
