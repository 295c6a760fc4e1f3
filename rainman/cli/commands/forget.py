from __future__ import annotations

from itertools import chain

import click

from rainman.caller import check_may_erase
from rainman.cli import options, output
from rainman_core import service
from rainman_core.forget.forget import finish_forgetting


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
    finished = finish_forgetting(engine)
    left = tuple(each for each in ids if not any(f.memory.id.startswith(each) for f in finished))
    memories = options.named_memories(engine, left)
    for memory in memories:
        check_may_erase(engine, memory)
    for forgotten in chain(finished, (service.forget(engine, memory.id) for memory in memories)):
        beyond_reach.update(dict.fromkeys(forgotten.beyond_reach))
        # Not the text: run by an agent, that would put it in the transcript once more.
        output.say(f"Forgot {forgotten.memory.id}")
    output.tell(f"copies may remain in: {'; '.join(beyond_reach)}")
