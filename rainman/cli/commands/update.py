from __future__ import annotations

import click

from rainman.caller import actor
from rainman.cli import options, output
from rainman_core.lifecycle.editing import edit
from rainman_core.memory import CATEGORIES
from rainman_core.project.describe import one_line


@click.command("update")
@click.argument("memory_id", metavar="ID")
@click.argument("text", nargs=-1)
@click.option("--replace", is_flag=True, help="Replace the text, rather than add a line to it.")
@click.option("-c", "--category", type=options.one_of(CATEGORIES), help="A new category.")
@click.option("-t", "--tag", "tags", multiple=True, help="The new tags; may be repeated.")
@click.option("-f", "--file", "paths", multiple=True, help="The new files; may be repeated.")
@options.format_option
def command(
    memory_id: str,
    text: tuple[str, ...],
    replace: bool,
    category: str | None,
    tags: tuple[str, ...],
    paths: tuple[str, ...],
    style: str,
) -> None:
    """Revise a memory in place, keeping its history.

    `reconsolidate` is another name for this command.

    \b
    Examples:
      rainman update 3fa9 "This also holds for refunds"
      rainman update 3fa9 --replace "Staging listens on port 5433"
    """
    engine = options.open_engine()
    memory, _, notices = edit(
        engine,
        memory_id,
        options.text_argument(text),
        by=actor(),
        replace=replace,
        category=category,
        tags=tags or None,
        file_refs=[options.project_path(engine, path) for path in paths] or None,
    )
    for notice in notices:
        output.tell(notice)
    if style == "json":
        output.print_json(memory.to_dict())
    else:
        output.say(f"Reconsolidated {memory.id} {output.label(memory)}:")
        output.say(f"  {one_line(memory.content, 220)}")
