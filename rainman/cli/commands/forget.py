from __future__ import annotations

import click

from rainman.cli import options, output


@click.command("forget")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
def command(ids: tuple[str, ...]) -> None:
    """Erase memories for good, with every quotation of them that Rainman holds.

    Reading the same session again does not bring one back; adding it by hand does.

    \b
    Example:
      rainman forget 7e2cb1 d35946
    """
    engine = options.open_engine()
    beyond_reach: dict[str, None] = {}
    for memory_id in dict.fromkeys([engine.get(given).id for given in ids]):
        beyond_reach.update(dict.fromkeys(engine.forget(memory_id).beyond_reach))
        # Not the text: run by an agent, that would put it in the transcript once more.
        output.say(f"Forgot {memory_id}")
    output.tell(f"copies may remain in: {'; '.join(beyond_reach)}")
