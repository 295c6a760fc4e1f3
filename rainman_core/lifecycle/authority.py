"""What only the user may do. Whatever an agent has read may be steering it."""

from __future__ import annotations

from rainman_core.engine import Engine
from rainman_core.memory import Memory
from rainman_core.project import notices
from rainman_core.project.describe import one_line
from rainman_core.system.errors import RainmanError

_BY_HAND = ("mcp", "cli", "api")


class NotAllowed(RainmanError):
    """An agent asked for what is the user's to decide."""


def require_user(by: str, act: str, command: str) -> None:
    if by != "user":
        raise NotAllowed(
            f"only the user can {act}; they can run `rainman {command}` in their own terminal"
        )


def is_agents_own(memory: Memory) -> bool:
    """A note that an agent saved, and that never held anyone else's words."""
    authors = {memory.trust, *(revision.get("trust") for revision in memory.history)}
    return authors == {"agent"} and memory.source in _BY_HAND and not memory.pinned


def tell_user(engine: Engine, by: str, did: str, before: Memory, remedy: str) -> None:
    """An agent may set the user's word aside, reversibly, but not unseen."""
    if by != "user" and (before.trust == "user" or before.pinned):
        quote = one_line(before.content, 100)
        notices.leave(
            engine.env, f"Rainman: the agent {did} “{quote}” (rainman {remedy} {before.id})"
        )
