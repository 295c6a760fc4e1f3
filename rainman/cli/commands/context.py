from __future__ import annotations

import click

from rainman.cli import options, output
from rainman_core.project.describe import caveats, one_line


@click.command("context")
@options.limit_option(10)
@options.format_option
def command(limit: int, style: str) -> None:
    """Show the strongest lessons, with no query.

    \b
    Example:
      aider --read <(rainman context --format md)
    """
    engine = options.open_engine()
    hits = engine.context(limit)
    output.warn_of_problems(engine)
    if output.print_for_programs(engine, hits, style):
        return
    output.say("Current context:" if hits else "No memories yet.")
    for number, hit in enumerate(hits, 1):
        text = f"{output.label(hit.memory)} {one_line(hit.memory.content, 100)}"
        about = ", ".join([hit.memory.id, *caveats(hit.memory, engine.project)])
        output.say(f"  {number}. {text} {output.dim(f'({about})')}")
