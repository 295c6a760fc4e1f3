from __future__ import annotations

import click

from rainman.caller import actor
from rainman.cli import options, output
from rainman_core.lifecycle import guards
from rainman_core.project.describe import one_line


@click.command("guard")
@click.argument("memory_id", metavar="[ID]", default="")
@click.option("--check", default="", metavar="CHECK", help="What to stop, if not as proposed.")
@click.option("--off", is_flag=True, help="Turn it off.")
@options.format_option
def command(memory_id: str, check: str, off: bool, style: str) -> None:
    """Stop tool calls that break a rule, before they run.

    With an id, this turns on that rule's guard; an agent can only propose a check. With no id, it
    lists the guards that are on or proposed.

    \b
    Examples:
      rainman guard
      rainman guard 7e2cb1 --check "git push --force on branch main"
    """
    if (off or check) and not memory_id:
        raise click.UsageError(f"{'--off' if off else '--check'} needs a rule's id.")
    if off and check:
        raise click.UsageError("--off takes no check.")
    engine = options.open_engine()
    if off:
        if not guards.turn_off(engine, memory_id, by=actor()):
            output.tell("that guard was not on")
        shown = list(filter(None, [guards.guard_of(engine, engine.get(memory_id))]))
    elif memory_id:
        shown = [guards.set_guard(engine, memory_id, check, by=actor())]
        if not shown[0].is_on:
            output.tell(guards.invitation(shown[0]))
    elif not (shown := guards.listed(engine)):
        output.tell("no guard is on or proposed; `rainman add --guard CHECK RULE` makes one")
    if style == "json":
        output.print_json_array(
            {"id": each.rule.id, "check": each.check, "on": each.is_on, "rule": each.rule.content}
            for each in shown
        )
        return
    for each in shown:
        state = "on" if each.is_on else "off" if off else "proposed"
        output.say(f"{output.dim(each.rule.id)}  {state:<8}  {each.check}")
        output.say(f"  {one_line(each.rule.content, 96)}")
