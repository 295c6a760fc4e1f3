"""Who is calling the command or the Python API: a person, or an agent through its shell."""

from __future__ import annotations

from rainman_core.engine import Engine
from rainman_core.memory import Memory
from rainman_ingest import hosts


def is_agent() -> bool:
    return bool(hosts.shell_owner())


def actor() -> str:
    return "agent" if is_agent() else "user"


def written_by_caller(engine: Engine, memory: Memory, layer: str | None) -> Memory:
    """Only a person's text is trusted as theirs, or goes into the repository unasked."""
    memory.trust = actor()
    hosts.sign(memory, hosts.shell_owner())
    shares = not is_agent() and engine.project.shares_memories()
    memory.layer = layer or ("project" if shares else "local")
    return memory


def check_may_erase(engine: Engine, memory: Memory) -> None:
    """An agent that was refused over MCP must not get further by trying its shell."""
    if is_agent() and engine.settings["mcp.access"] != "full":
        from rainman_core.forget.permission import check_agent_may_erase
        from rainman_core.lifecycle.authority import require_user

        if engine.settings["mcp.access"] == "read-only":
            require_user("agent", "erase while mcp.access is read-only", f"forget {memory.id}")
        check_agent_may_erase(engine, memory)
