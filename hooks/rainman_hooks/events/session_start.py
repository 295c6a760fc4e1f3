"""SessionStart: the start-up brief, or after a compaction the recovery brief."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_hooks.call import Call


def handle(call: Call) -> None:
    source = call.text("source")
    if source == "compact":
        call.record("window")
        if call.may_push("recovery"):
            _give_recovery_brief(call)
        return
    call.learn()  # what a killed session left
    call.jobs.append("chores")
    if source in ("resume", "fork"):
        return  # the context still holds what it was given
    call.record("window")
    if call.may_push("startup"):
        from rainman_hooks.startup import give_startup_brief

        call.engine.store.reading(lambda: give_startup_brief(call))


def _give_recovery_brief(call: Call) -> None:
    from rainman_hooks.recovery.brief import recovery_brief

    body = recovery_brief(call.engine, call.payload)
    cited = call.engine.store.find_many(re.findall(r"\[([^\s,\[\]]{1,60})[,\]]", body))
    call.say("recovery", body, cited)
