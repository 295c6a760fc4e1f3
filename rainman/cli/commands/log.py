from __future__ import annotations

import click

from rainman.cli import options, output
from rainman_core.project.activity import GUARD_OUTCOMES, REASONS, recent_activity
from rainman_core.project.describe import one_line


@click.command("log")
@options.limit_option(30)
@click.option("--session", default="", metavar="ID", help="Only the session whose id starts so.")
@options.format_option
def command(limit: int, session: str, style: str) -> None:
    """Show what was learned, pushed and stopped, when and why.

    \b
    Example:
      rainman log -n 20
    """
    engine = options.open_engine()
    entries = recent_activity(engine.env, limit, session)
    if style == "json":
        output.print_json(entries)
        return
    if not entries:
        output.tell("nothing has been learned or pushed in this project yet")
    memories = engine.find_many(each for entry in entries for each in entry["ids"])
    for entry in entries:
        what = f"learned {len(entry['ids'])}"
        if entry["event"] == "push":
            what = f"pushed {entry['chars']:,} characters {REASONS.get(entry['why'], entry['why'])}"
        elif entry["event"] == "guard":
            what = f"a guard {GUARD_OUTCOMES.get(entry['why'], entry['why'])}"
        when = output.date(entry["at"])
        output.say(f"{when}  {output.dim(entry['session'][:8])}  {what}")
        for memory_id in entry["ids"]:
            memory = memories.get(memory_id)
            text = f"{output.label(memory)} {one_line(memory.content, 90)}" if memory else "(gone)"
            output.say(f"  - {output.dim(memory_id)} {text}")
