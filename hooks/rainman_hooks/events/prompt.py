"""A prompt: the fix for a pasted error, a task to take up, or one record. Usually nothing."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_hooks.call import Call

_FORGET = "/rainman:forget"
_REMEMBER = "/rainman:remember"
_MOST_PUSHED = 3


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
    if call.may_push("prompt") and not (call.agent or call.is_scripted):
        from rainman_hooks.push.handover import handover

        if task := handover(call.engine, call.log, prompt, call.record):
            call.say("prompt", task, [])
            return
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

        unseen = filter(None, map(call.unseen, candidates(call.engine, prompt)))
        call.push("prompt", next(unseen, []))
