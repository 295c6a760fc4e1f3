"""What an agent may erase over MCP in the default access mode."""

from __future__ import annotations

from itertools import islice

from rainman_core.engine import Engine
from rainman_core.forget.quotations import Eraser
from rainman_core.lifecycle.authority import NotAllowed, is_agents_own
from rainman_core.memory import Memory
from rainman_core.model.filters import EVERYTHING
from rainman_core.project.activity import session_logs

_REQUEST_SECONDS = 600
_SESSIONS_AT_ONCE = 10


def check_agent_may_erase(engine: Engine, memory: Memory) -> None:
    """Its own notes; or anything, for a while after the user has typed the forget command."""
    if _user_asked(engine):
        return
    way_out = f"archive it, or the user can run /rainman:forget {memory.id}"
    if not is_agents_own(memory):
        raise NotAllowed(f"with mcp.access read-write you may erase only your own notes; {way_out}")
    # Erasing blanks every quotation, so a note could be made just to cut a rule out of a brief.
    eraser = Eraser(memory)
    for other in engine.select(EVERYTHING.but(trusts=["user", "team"], layers=["local", "global"])):
        if eraser.shares_words_with(other.content):
            raise NotAllowed(f"erasing it would also blank quotations of {other.id}; {way_out}")


def _user_asked(engine: Engine) -> bool:
    return any(
        entry.get("event") == "forget" and 0 <= engine.now() + 1 - entry["at"] < _REQUEST_SECONDS
        for log in islice(session_logs(engine.env), _SESSIONS_AT_ONCE)
        for entry in log.entries()
    )
