from __future__ import annotations

import click

from rainman.caller import check_may_erase
from rainman.cli import options, output


@click.command("forget")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
def command(ids: tuple[str, ...]) -> None:
    """Erase memories for good, and all quotations of them.

    Reading the same session again does not bring one back; adding it by hand does.

    \b
    Example:
      rainman forget 7e2cb1 d35946
    """
    engine = options.open_engine()
    beyond_reach: dict[str, None] = {}
    memories = options.named_memories(engine, ids)
    for memory in memories:
        check_may_erase(engine, memory)
    for memory_id in [memory.id for memory in memories]:
        beyond_reach.update(dict.fromkeys(engine.forget(memory_id).beyond_reach))
        # Not the text: run by an agent, that would put it in the transcript once more.
        output.say(f"Forgot {memory_id}")
    output.tell(f"copies may remain in: {'; '.join(beyond_reach)}")
