"""A prompt: the fix for a pasted error, or what bears on the prompt. Usually nothing."""

from __future__ import annotations

from rainman_core.model.filters import Filter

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
    elif prompt:
        if not call.has_transcript():
            call.learn()
        call.engine.reading(lambda: _push(call, prompt))


def _push(call: Call, prompt: str) -> None:
    if call.engine.is_empty():
        return
    if call.may_push("error"):
        from rainman_hooks.push.error_push import known_fixes

        fixes = call.best(known_fixes(call.engine, prompt))
        if fixes:
            call.push("error", fixes, "The error in this prompt has been seen before.")
            return
    if call.may_push("prompt"):
        hits = call.engine.sure_hits(prompt, Filter())[:_MOST_PUSHED]
        hits = call.engine.with_rivals(hits, _MOST_PUSHED, Filter())[:_MOST_PUSHED]
        call.push("prompt", call.unseen(hit.memory for hit in hits))
