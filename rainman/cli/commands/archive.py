from __future__ import annotations

import click

from rainman.caller import actor
from rainman.cli import options, output
from rainman_core.lifecycle.editing import archive


@click.command("archive")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
def command(ids: tuple[str, ...]) -> None:
    """Take memories out of ordinary recall, reversibly.

    `--archived` still finds them, and `rainman restore` brings them back. A memory that the team
    shares is archived for you alone.

    \b
    Example:
      rainman archive 7e2cb1
    """
    engine = options.open_engine()
    for memory in options.named_memories(engine, ids):
        archive(engine, memory.id, by=actor())
        output.say(f"Archived {memory.id}")
