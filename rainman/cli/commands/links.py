from __future__ import annotations

import click

from rainman.cli import options, output
from rainman_core.lifecycle.overview import linked_to
from rainman_core.project.describe import one_line


@click.command("links")
@click.argument("reference", metavar="REF")
@options.limit_option(50)
@options.format_option
def command(reference: str, limit: int, style: str) -> None:
    """Show the memories that touch a file, a tag, a phrase or another memory's id.

    \b
    Example:
      rainman links shop/checkout.py
    """
    engine = options.open_engine()
    memories = linked_to(engine, reference, limit)
    if output.print_for_programs(engine, memories, style):
        return
    output.say(
        f"Memories linked to '{reference}':" if memories else f"No memories linked to '{reference}'"
    )
    for number, memory in enumerate(memories, 1):
        output.print_entry(engine, number, memory, one_line(memory.content, 120))
