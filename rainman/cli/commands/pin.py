from __future__ import annotations

import click

from rainman.caller import actor
from rainman.cli import options, output
from rainman_core.lifecycle.editing import pin
from rainman_core.model.filters import Filter
from rainman_hooks.call import BUDGETS
from rainman_hooks.push.wording import listing


@click.command("pin")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--remove", is_flag=True, help="Unpin them.")
@options.format_option
def command(ids: tuple[str, ...], remove: bool, style: str) -> None:
    """Keep memories in every start-up brief.

    A pinned memory never fades. With no id, this lists the pinned ones.

    \b
    Example:
      rainman pin 7e2cb1
    """
    if remove and not ids:
        raise click.UsageError("--remove needs an id.")
    engine = options.open_engine()
    for memory in options.named_memories(engine, ids):
        pin(engine, memory.id, by=actor(), pinned=not remove)
        output.say(f"{'Unpinned' if remove else 'Pinned'} {memory.id}")
    pinned = list(engine.select(Filter(pinned=True)))
    if not ids and not output.print_for_programs(engine, pinned, style):
        if pinned:
            output.print_rows(engine, pinned)
        else:
            output.tell("nothing is pinned")
    fitting = len(listing(engine, pinned, BUDGETS["startup"])[1])
    if fitting < len(pinned):
        output.tell(f"the brief has room for {fitting} of the {len(pinned)} pinned memories")
