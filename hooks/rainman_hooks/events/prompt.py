"""A prompt: the fix for a pasted error, a task to take up, or one record. Usually nothing."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_hooks.call import Call

_FORGET = "/rainman:forget"
_REMEMBER = "/rainman:remember"
_EARLY = 3  # prompts; later ones are not counted


def handle(call: Call) -> None:
    prompt = call.hook.prompt
    if prompt.startswith("/rainman:"):
        if call.is_scripted:
            return  # the agent still follows the command, with its own trust
        if prompt.split(None, 1)[0] == _REMEMBER and len(prompt) > len(_REMEMBER):
            call.jobs.append("remember")
        elif prompt.split(None, 1)[0] == _FORGET:
            call.record("forget")  # lets the MCP server erase what is not the agent's own
        else:
            from rainman_hooks.events import commands

            commands.handle(call)
    elif prompt:
        if not call.has_transcript():
            call.learn()
        call.engine.reading(lambda: _push(call, prompt))


def _push(call: Call, prompt: str) -> None:
    if call.agent or call.is_scripted or not call.may_push("prompt"):
        _push_memories(call, prompt, opens_session=False)
        return
    events = [entry.get("event") for entry in call.log.entries() if not entry.get("agent")]
    place = events.count("prompt") + 1
    # A resumed session has no window of its own, and a compacted one has several.
    if place <= _EARLY and events.count("window") == 1 and "handover" not in events:
        from rainman_hooks.push.handover import handover

        if task := handover(call.engine, call.log.session_id, prompt, place):
            call.record("handover")
            call.say("prompt", task, [])
    if not call.has_spoken():
        _push_memories(call, prompt, opens_session=place == 1 and events.count("window") <= 1)
    if place <= _EARLY and (events or not call.engine.is_empty()):
        call.record("prompt")


def _push_memories(call: Call, prompt: str, *, opens_session: bool) -> None:
    if call.engine.is_empty():
        return
    if call.may_push("error"):
        from rainman_hooks.push.error_push import known_fixes

        fixes = call.best(known_fixes(call.engine, prompt))
        if fixes:
            call.push("error", fixes, "The error in this prompt has been seen before.")
            return
    if call.may_push("prompt"):
        from rainman_hooks.push.on_prompt import candidates

        unseen = filter(None, map(call.unseen, candidates(call.engine, prompt, opens_session)))
        call.push("prompt", next(unseen, []))
