"""The view that the page opens on: the account that `rainman status` gives."""

from __future__ import annotations

from rainman.viewer.asked import Asked
from rainman.viewer.details import guard_state
from rainman.viewer.listing import Json, row
from rainman_core.engine import Engine
from rainman_core.lifecycle.account import account_of
from rainman_core.lifecycle.account_text import notes_on, pushed, week_lines
from rainman_core.memory import Memory

_MOST_ROWS = 5
_MOST_WAITING = 3


def home(engine: Engine, asked: Asked) -> Json:
    def noted(memory: Memory, *notes: str) -> Json:
        own = notes_on(account, memory)
        return row(engine, memory) | {"notes": [*notes, *own], "layer": ""}

    def rule(memory: Memory) -> Json:
        guard = guard_state(account.guards.get(memory.id))
        return noted(memory) | {"content": memory.content, "guard": guard}

    account = account_of(engine)
    return {
        "rules": list(map(rule, account.rules)),
        "waiting": [
            noted(item.memory) | {"caveats": []} for item in account.waiting[:_MOST_WAITING]
        ],
        "week": week_lines(account.week),
        "recalled": [noted(each, pushed(account.week, each)) for each in account.recalled],
        "commands": list(map(noted, account.commands[:_MOST_ROWS])),
        "mistakes": list(map(noted, account.mistakes[:_MOST_ROWS])),
        "lessons": list(map(noted, account.lessons[:_MOST_ROWS])),
    }
