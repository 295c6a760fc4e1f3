from __future__ import annotations

import click

from rainman.cli import options, output
from rainman_core.model.filters import Filter
from rainman_core.project.describe import caveats
from rainman_core.project.instructions import instruction_texts
from rainman_core.search.hit import Hit
from rainman_hooks.push.startup import startup_memories

_SAVED_ON_PURPOSE = Filter(forms=["", "rule"])


@click.command("context")
@options.limit_option(10)
@options.format_option
def command(limit: int, style: str) -> None:
    """Show the guide that a session starts with, for tools without hooks.

    The rules come first, all of them. Until there is a guide, and after it in JSON, come the
    strongest lessons.

    \b
    Example:
      aider --read <(rainman context --format md)
    """
    engine = options.open_engine()
    policy, said = engine.settings.policy, instruction_texts(engine.project).values()
    guide = [m for m in startup_memories(engine, said) if policy.may_push(m, engine.now())]
    if style == "json":
        strongest = {hit.memory.id: hit for hit in engine.context(limit)}
        unranked = {"activation": 0.0, "importance": 0.0}
        first = [strongest.pop(memory.id, Hit(memory, 0.0, unranked)) for memory in guide]
        output.warn_of_problems(engine)
        output.print_for_programs(engine, [*first, *strongest.values()][:limit], style)
        return
    rules = sum(memory.form == "rule" for memory in guide)
    guide = sorted(guide, key=lambda memory: memory.form != "rule")[: rules + limit]
    shown = guide or [hit.memory for hit in engine.context(limit, _SAVED_ON_PURPOSE)]
    output.warn_of_problems(engine)
    if output.print_for_programs(engine, shown, style):
        return
    output.say("Current context:" if shown else "No memories yet.")
    for number, memory in enumerate(shown, 1):
        text = f"{output.label(memory)} {' '.join(memory.content.split())}"
        about = ", ".join([memory.id, *caveats(memory, engine.project)])
        output.say(f"  {number}. {text} {output.dim(f'({about})')}")
