from __future__ import annotations

import click

from rainman.cli import options, output
from rainman_core import service
from rainman_core.project.describe import caveats, one_line
from rainman_ingest.hosts import own_session


@click.command("working")
@click.option("--session", help="A session's id. Default: this one, or the latest.")
@options.format_option
def command(session: str | None, style: str) -> None:
    """Show the few memories in focus in a session.

    They are the last seven that it recalled or was given, within two hours. They, and what is
    tied to them, rank a little higher in its next recalls.
    """
    engine = options.open_engine()
    focus = service.in_focus(engine, session or own_session())
    if output.print_for_programs(engine, focus, style):
        return
    output.say("Working memory:" if focus else "Working memory is empty.")
    for number, memory in enumerate(focus, 1):
        text = one_line(memory.content, 100)
        about = ", ".join([memory.id, *caveats(memory, engine.project)])
        output.say(f"  {number}. [{memory.category}/{memory.kind}] {text} {output.dim(about)}")
