"""What a message from the user is: a prompt, a slash command, an interrupt or a plan."""

from __future__ import annotations

from dataclasses import replace

from rainman_core.system.patterns import pattern
from rainman_ingest.events import Event, Interrupt, Plan, Prompt
from rainman_ingest.hosts.claude_code.fields import tagged
from rainman_ingest.hosts.claude_code.machine_text import INTERRUPT, typed_text
from rainman_ingest.hosts.lines import bounded

_PLAN_OPENING = "Implement the following plan:"
_PLAN_FOOTER = "If you need specific details from before exiting plan mode"
# These steer the host. The agent never answers them.
_HOST_COMMAND = pattern(
    r"add-dir|agents|clear|compact|config|context|copy|cost|doctor|effort|exit|export|fast|help"
    r"|hooks|ide|login|logout|mcp|memory|model|permissions|plugin|reload-plugins|rename|resume"
    r"|rewind|status|tasks|theme|usage|rainman:.*"
)


def user_event(
    texts: list[str], at: Event, mid_turn: bool = False, scripted: bool = False
) -> Event | None:
    """The event for one message's text blocks, or None if a machine wrote them."""
    text = bounded("\n".join(filter(None, map(typed_text, texts))))
    if text.startswith(INTERRUPT):
        return Interrupt(**vars(at))
    if text.startswith(_PLAN_OPENING):
        plan = text.removeprefix(_PLAN_OPENING).partition(_PLAN_FOOTER)[0]
        return Plan(**vars(at), tool="ExitPlanMode", action="plan", text=plan.strip())
    prompt = Prompt(
        **vars(at), text=text.replace("\r\n", "\n"), mid_turn=mid_turn, scripted=scripted
    )
    if text.startswith(("<command-name>", "<command-message>")):
        name = tagged(text, "command-name").removeprefix("/")
        if not name or _HOST_COMMAND.fullmatch(name):
            return None
        return replace(prompt, text=tagged(text, "command-args"), command=f"/{name}")
    return prompt if text else None
