"""The brief's sections on what was said: limits that still hold, and requests as history."""

from __future__ import annotations

from rainman_core.describe import age
from rainman_hooks.recovery.layout import Line, Section
from rainman_ingest.language.sentences import shorten
from rainman_ingest.transcripts.digest.conversation import Conversation, Refused, Request

_CHOICE_EXCHANGES = 3  # after this many more, a choice has been acted on
_BARE_REFUSAL_EXCHANGES = 3
_STANDS_ALONE = 60  # a shorter request usually leans on the one before it
_OUTCOMES = {"answered": "you answered it", "interrupted": "the user broke it off"}


def limits(conversation: Conversation, now: float, subagent: bool) -> Section:
    current = conversation.exchange
    ranked: list[tuple[int, float, str]] = []
    for limit in conversation.constraints:
        is_current = limit["exchange"] == current
        when = "" if is_current else f" ({age(limit['time'], now)})"
        rank = 0 if is_current else 1 if limit["standing"] else 2
        ranked.append((rank, limit["time"], f'"{limit["text"]}"{when}'))
    for refusal in conversation.refusals:
        recent = current - refusal["exchange"] <= _BARE_REFUSAL_EXCHANGES
        if recent or refusal["explained"]:
            ranked.append((1 if recent else 2, refusal["time"], _refusal(refusal, now)))
    for choice in conversation.choices:
        if current - choice["exchange"] <= _CHOICE_EXCHANGES:
            text = f'Asked "{choice["question"]}", the user chose "{choice["answer"]}"'
            ranked.append((2, choice["time"], text))
    lines = [Line(text) for *_, text in sorted(ranked, key=lambda item: (item[0], -item[1]))]
    if conversation.proposal and not subagent:
        lines.insert(
            0, Line(f'You asked, and the user has not answered: "{conversation.proposal}"')
        )
    speaker = "your assignment" if subagent else "the user"
    return Section(f"Still in force, in the words of {speaker}:", "constraint", 1400, lines)


def _refusal(refusal: Refused, now: float) -> str:
    what = {"ExitPlanMode": "the plan", "Bash": "", "PowerShell": ""}.get(
        refusal["tool"], refusal["tool"]
    )
    target = f"`{refusal['target']}`" if refusal["target"] else ""
    text = " ".join(
        filter(None, ["The user refused", what, target, f"({age(refusal['time'], now)})"])
    )
    said = "saying" if refusal["explained"] else "and next said"
    return f'{text}, {said}: "{refusal["reason"]}"' if refusal["reason"] else text


def requests(conversation: Conversation, now: float, subagent: bool) -> Section:
    """Only what the agent is still working on is given as a request. All else is history."""
    current = [r for r in conversation.requests if r["exchange"] == conversation.exchange]
    earlier = [r for r in conversation.requests if r not in current]
    lines = [Line(_current(request, now, subagent)) for request in current]
    history = []
    if current and len(current[0]["text"]) < _STANDS_ALONE and not current[0]["answers"]:
        history += [r for r in earlier if len(r["text"]) >= _STANDS_ALONE][-1:]
    opening = conversation.opening
    if opening and all(opening["time"] != r["time"] for r in [*current, *history]):
        history.append(opening)
    for request in history:
        which = "first request" if request is opening else "the request before"
        text = shorten(request["text"], 200)
        lines.append(
            Line(f'History, not an order ({which}, {age(request["time"], now)}): "{text}"')
        )
    return Section("Requests:", "request", 900, lines)


def _current(request: Request, now: float, subagent: bool) -> str:
    if request["outcome"]:
        outcome = f"{_OUTCOMES[request['outcome']]}, {age(request['time'], now)}"
        label = "added in mid-turn" if request["mid_turn"] else "latest request"
        return f'History, not an order ({label}; {outcome}): "{shorten(request["text"], 240)}"'
    label = "Your assignment" if subagent else "Latest request"
    label = "Added while you worked" if request["mid_turn"] else f"{label}, in progress"
    answering = f' (in answer to your "{request["answers"]}")' if request["answers"] else ""
    return f'{label}: "{request["text"]}"{answering}'
