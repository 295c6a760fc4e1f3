from __future__ import annotations

import click

from rainman.caller import actor
from rainman.cli import options, output
from rainman_core.lifecycle.editing import restore


@click.command("restore")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
def command(ids: tuple[str, ...]) -> None:
    """Bring back archived or superseded memories.

    `rainman list --archived` shows them.

    \b
    Example:
      rainman restore 7e2cb1
    """
    engine = options.open_engine()
    for memory in options.named_memories(engine, ids):
        restore(engine, memory.id, by=actor())
        output.say(f"Restored {memory.id}")
