"""A session starts: the start-up brief, or after a compaction the recovery brief."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_hooks.call import Call

# Someone coming from rainman-memory has their memories in the first brief, if there is time.
_PICK_UP_BYTES = 100_000


def handle(call: Call) -> None:
    if call.hook.start != "compact":
        call.learn()  # what a killed session left
        call.jobs.append("maintenance")
    # A resumed context still holds what it was given.
    if call.hook.start != "resume" and call.hook.reaches_model:
        open_context(call, call.hook.start)


def open_context(call: Call, start: str) -> None:
    """To a new context, whose `start` is "fresh" or "compact"."""
    if _asks_for_notes(call):
        from rainman_hooks.push.rules import INSTRUCTION

        call.closing = INSTRUCTION
    call.record("window", chars=len(call.closing))
    if start == "compact" and call.may_push("recovery"):
        from rainman_hooks.recovery import delivery

        delivery.give(call)
    elif start == "fresh" and call.may_push("startup"):
        from rainman_ingest.legacy.pickup import pick_up_with_notice

        pick_up_with_notice(call.engine, first_within=_PICK_UP_BYTES)
        call.engine.reading(lambda: give_brief(call))


def _asks_for_notes(call: Call) -> bool:
    """A subagent's or a script's reply is read by a program, and holds no person's words."""
    is_for_a_person = not (call.agent or call.is_scripted or call.hook.legacy)
    return bool(is_for_a_person and call.settings["notes"] and call.settings["learn"])


def give_brief(call: Call) -> None:
    from rainman_hooks.push.rules import instructions, unread_rules
    from rainman_hooks.push.startup import startup_memories

    said = instructions(call.engine, call.hook.host).values()
    memories = call.unseen(startup_memories(call.engine, said, call.hook.host))
    call.push("startup", memories, omitted=unread_rules(call.engine))
