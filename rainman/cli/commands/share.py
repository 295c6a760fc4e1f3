from __future__ import annotations

import click

from rainman.caller import actor
from rainman.cli import options, output
from rainman_core.lifecycle.sharing import share
from rainman_core.memory import LAYERS


@click.command("share")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--layer", "--to", type=options.one_of(LAYERS), help="Default: project.")
@click.option("--global", "is_global", is_flag=True, help="Short for --layer global.")
def command(ids: tuple[str, ...], layer: str | None, is_global: bool) -> None:
    """Move memories to the team, or to all your projects.

    They are redacted again on the way. `--layer local` makes a copy of your own, and a memory
    that the team already shares is also copied rather than moved.

    \b
    Example:
      rainman share 7e2cb1 --global
    """
    if is_global and layer not in (None, "global"):
        raise click.UsageError(f"--global and --layer {layer} name different layers.")
    layer = "global" if is_global else layer or "project"
    engine = options.open_engine()
    for original in options.named_memories(engine, ids):
        memory, created, notices = share(engine, original.id, layer, by=actor())
        for notice in notices:
            output.tell(notice)
        if not created:
            output.say(f"The {layer} layer already holds this, as {memory.id}")
        elif memory.id == original.id:
            output.say(f"Moved {memory.id} to the {layer} layer")
        else:
            output.say(f"Copied {original.id} to the {layer} layer, as {memory.id}")
    if layer == "project":
        output.tell("commit .rainman/memories/ for the team to get it")
