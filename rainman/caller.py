"""Who is calling the command or the Python API: a person, or an agent through its shell."""

from __future__ import annotations

import os

from rainman_core.engine import Engine
from rainman_core.memory import Memory


def is_agent() -> bool:
    return bool(os.environ.get("CLAUDECODE"))


def actor() -> str:
    return "agent" if is_agent() else "user"


def written_by_caller(engine: Engine, memory: Memory, layer: str | None) -> Memory:
    """Only a person's text is trusted as theirs, or goes into the repository unasked."""
    memory.trust = actor()
    shares = not is_agent() and engine.project.shares_memories()
    memory.layer = layer or ("project" if shares else "local")
    return memory
