from __future__ import annotations

from typing import Any

import click

from rainman.cli import options, output


@click.command("list")
@options.limit_option(50)
@click.option("--all", "show_all", is_flag=True, help="Show every match.")
@options.filter_options
@options.format_option
def command(limit: int, show_all: bool, style: str, **filters: Any) -> None:
    """List memories, newest first.

    \b
    Example:
      rainman list --kind lesson --since 7d
    """
    engine = options.open_engine()
    where = options.build_filter(engine, filters)
    memories = [*engine.select(where, None if show_all else limit + 1)]
    output.warn_of_problems(engine)
    shown = memories if show_all else memories[:limit]
    if not output.print_for_programs(engine, shown, style):
        if shown:
            output.print_rows(engine, shown)
        else:
            output.tell("no memories match")
    if len(shown) < len(memories):
        output.tell(f"these are the newest {limit}; --all shows the rest")
