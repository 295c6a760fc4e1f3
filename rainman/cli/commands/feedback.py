from __future__ import annotations

import click

from rainman.cli import options, output
from rainman_core.lifecycle.editing import give_feedback


@click.command("feedback")
@click.argument("memory_id", metavar="ID")
@click.argument("verdict", type=options.one_of(("helpful", "wrong")))
def command(memory_id: str, verdict: str) -> None:
    """Mark a memory helpful or wrong.

    A helpful one ranks higher and lasts longer. A wrong one ranks lower, fades sooner and carries
    a warning; `update` corrects it, and `archive` takes it out.

    \b
    Example:
      rainman feedback 7e2cb1 wrong
    """
    memory = give_feedback(options.open_engine(), memory_id, helpful=verdict == "helpful")
    output.say(f"Marked {memory.id} {verdict}")
