"""`/rainman:guard [off] [ID [CHECK]]`. The hook acts, as only it knows that a person typed this."""

from __future__ import annotations

from rainman_core.lifecycle import guards
from rainman_core.project import notices
from rainman_core.project.describe import one_line
from rainman_core.system.errors import RainmanError
from rainman_hooks.call import Call
from rainman_ingest.hosts.transcripts import transcripts_of

_MOST_LISTED = 15


def handle(call: Call) -> None:
    words = call.hook.prompt.split(None, 2)[1:]
    try:
        outcome = _change(call, *words) if words else _listing(call)
    except RainmanError as error:
        outcome = f"Nothing was changed: {error}."
    if words:  # the model could misreport it
        notices.leave(call.engine.env, f"Rainman: {outcome}")
    call.say("guard", f"The result of /rainman:guard:\n{outcome}", [])


def _change(call: Call, first: str, rest: str = "") -> str:
    by = "user" if _is_from_a_person(call) else "agent"
    if first in ("off", "--off"):
        was_on = guards.turn_off(call.engine, rest, by=by)
        return "The guard is off." if was_on else "That guard was not on."
    guard = guards.set_guard(call.engine, first, rest.strip().strip("`"), by=by)
    return _line(guard)


def _is_from_a_person(call: Call) -> bool:
    """An agent can start a scripted session, run the hook itself, or have a timer send a prompt."""
    hook, host = call.hook, call.host
    if hook.is_scripted or (host.is_agent_shell() and not host.project_folder()):
        return False
    return not transcripts_of(hook.host).agent_sent(hook.transcript, hook.prompt)


def _listing(call: Call) -> str:
    lines = [_line(guard) for guard in guards.listed(call.engine)[:_MOST_LISTED]]
    return "\n".join(lines) or "No guard is on or proposed."


def _line(guard: guards.Guard) -> str:
    state = "On" if guard.is_on else "Proposed"
    return f"{state}: `{guard.check}`, for “{one_line(guard.rule.content, 100)}” ({guard.rule.id})"
