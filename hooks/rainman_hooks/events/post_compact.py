"""rainman-memory's old hook after a compaction: the rules, and what bears on the summary.

Claude Code gives the model nothing from this event, so it is only for hosts and scripts that call
`python -m rainman.hooks.post_compact` themselves.
"""

from __future__ import annotations

from rainman_hooks.push.rules import standing_rules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_hooks.call import Call

_MOST_PUSHED = 5


def handle(call: Call) -> None:
    if not (call.hook.legacy and call.may_push("recovery")):
        return
    call.record("window")
    engine = call.engine
    hits = engine.recall(call.hook.summary, _MOST_PUSHED, track=False, forgiving=False)
    memories = [hit.memory for hit in hits or engine.context(_MOST_PUSHED)]
    call.push("recovery", call.unseen([*standing_rules(engine), *memories]))
