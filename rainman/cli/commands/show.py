from __future__ import annotations

import click

from rainman.cli import options, output
from rainman_core.engine import Engine
from rainman_core.memory import Memory, sessions_of
from rainman_core.model.filters import EVERYTHING
from rainman_core.project.describe import caveats, one_line
from rainman_ingest.hosts import agent_of
from rainman_ingest.repository.current_names import update_names


@click.command("show")
@click.argument("memory_id", metavar="ID")
@options.format_option
def command(memory_id: str, style: str) -> None:
    """Show one memory with its origin, links and history.

    A unique start of the id is enough.

    \b
    Example:
      rainman show 7e2cb1 --format json
    """
    engine = options.open_engine()
    memory = engine.get(memory_id)
    update_names(engine, [memory])
    if style == "json":
        output.print_json(memory.to_dict())
    elif not output.print_for_programs(engine, [memory], style):
        output.say(f"{output.label(memory)} {memory.content}\n")
        for name, value in _details(engine, memory):
            if value:
                output.say(f"  {output.dim(f'{name}:'.ljust(12))}{value}")


def _details(engine: Engine, memory: Memory) -> list[tuple[str, str]]:
    sessions = sessions_of(memory)
    source = ", ".join(filter(None, [memory.source, *(f"session {name}" for name in sessions[:3])]))
    last_use = f", last on {output.date(memory.last_recalled)}" if memory.last_recalled else ""
    outcomes = f"helped {memory.helped}, misled {memory.misled}"
    targets = engine.find_many(memory.links)
    return [
        ("id", memory.id),
        ("title", memory.title),
        ("kind", f"{memory.kind} ({memory.form})" if memory.form else memory.kind),
        ("layer", memory.layer + (", pinned" if memory.pinned else "")),
        (
            "created",
            output.date(memory.timestamp) + (f" by {memory.author}" if memory.author else ""),
        ),
        ("source", source),
        ("agent", agent_of(memory)),
        ("trust", memory.trust),
        ("importance", f"{memory.importance:.2f}"),
        ("sentiment", memory.sentiment),
        ("files", ", ".join(memory.file_refs)),
        ("tags", ", ".join(memory.tags)),
        ("uses", f"{memory.recall_count}{last_use}"),
        ("outcomes", outcomes if memory.helped or memory.misled else ""),
        ("expires", output.date(memory.expires) if memory.expires else ""),
        ("workspace", memory.workspace),
        ("note", "; ".join(caveats(memory, engine.project))),
        *[
            ("link", f"{memory.links[other.id]} → {other.id} {one_line(other.content, 70)}")
            for other in targets.values()
        ],
        *[
            ("link", f"{other.links[memory.id]} ← {other.id} {one_line(other.content, 70)}")
            for other in engine.select(EVERYTHING.but(links_to=memory.id), 20)
        ],
        *[
            ("earlier", f"until {output.date(revision.get('at'))}: {revision.get('content')}")
            for revision in reversed(memory.history)
        ],
    ]
