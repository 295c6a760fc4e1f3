from __future__ import annotations

import click

from rainman.caller import is_agent, written_by_caller
from rainman.cli import options, output
from rainman_core.lifecycle import scratch
from rainman_core.memory import CATEGORIES, Memory
from rainman_core.project.describe import age, one_line


@click.group("scratch", invoke_without_command=True)
@options.format_option
@click.pass_context
def command(context: click.Context, style: str) -> None:
    """Keep working notes apart, then keep or discard them.

    \b
    Examples:
      rainman scratch begin flaky-login
      rainman scratch add flaky-login "Only fails when the cache is cold"
      rainman scratch end flaky-login --keep 3fa9
    """
    if context.invoked_subcommand is None:
        context.invoke(list_workspaces, style=style)


@command.command("list")
@options.format_option
def list_workspaces(style: str) -> None:
    """List the workspaces that are open, abandoned ones too."""
    engine = options.open_engine()
    found = scratch.workspaces(engine)
    if style == "json":
        output.print_json([workspace._asdict() for workspace in found])
        return
    for name, notes, last_active in found:
        when = f", last active {age(last_active, engine.now())}" if last_active else ""
        output.say(f"{name}  {notes} note(s){when}")
    if not found:
        output.tell("no scratch workspace is open")


@command.command()
@click.argument("name")
def begin(name: str) -> None:
    """Open a workspace."""
    output.say(f"Began {scratch.begin(options.open_engine(), name)}")


@command.command()
@click.argument("name")
@click.argument("text", nargs=-1, required=True)
@click.option("-c", "--category", type=options.one_of(CATEGORIES), default="note", help="Its sort.")
def add(name: str, text: tuple[str, ...], category: str) -> None:
    """Put a note in a workspace, which is opened if need be."""
    engine = options.open_engine()
    note = Memory(options.text_argument(text), category=category, source="cli")
    memory, _, notices = scratch.add(engine, name, written_by_caller(engine, note, "local"))
    for notice in notices:
        output.tell(notice)
    output.say(f"Noted in {memory.workspace}: {one_line(memory.content, 80)}\n  id: {memory.id}")


@command.command()
@click.argument("name")
@options.format_option
def show(name: str, style: str) -> None:
    """Show a workspace's notes, oldest first."""
    engine = options.open_engine()
    notes = scratch.notes(engine, name)[::-1]
    if not output.print_for_programs(engine, notes, style):
        for number, note in enumerate(notes, 1):
            output.print_entry(engine, number, note, note.content)


@command.command()
@click.argument("name")
@click.option("--keep", metavar="ID", multiple=True, help="A note to keep; may be repeated.")
@click.option("--keep-all", is_flag=True, help="Keep every note.")
def end(name: str, keep: tuple[str, ...], keep_all: bool) -> None:
    """Keep the chosen notes as memories, and discard the rest."""
    engine = options.open_engine()
    chosen = [note.id for note in scratch.notes(engine, name)] if keep_all else keep
    is_free = not is_agent() or engine.settings["mcp.access"] == "full"
    kept, discarded = scratch.end(engine, name, chosen, erases_any=is_free)
    for notice in [notice for saved in kept for notice in saved.notices]:
        output.tell(notice)
    output.say(f"Ended {name}: kept {len(kept)}, discarded {discarded}")
