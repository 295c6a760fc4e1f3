from __future__ import annotations

from typing import Any

import click

from rainman.cli import options, output
from rainman_core.lifecycle.overview import lessons_first


@click.command("list")
@options.limit_option(50)
@click.option("--all", "show_all", is_flag=True, help="Show every match.")
@options.filter_options
@options.format_option
def command(limit: int, show_all: bool, style: str, **filters: Any) -> None:
    """List memories, newest first. On a terminal, lessons come before episodes and references.

    \b
    Example:
      rainman list --kind lesson --since 7d
    """
    engine = options.open_engine()
    where = options.build_filter(engine, filters)
    most, by_kind = None if show_all else limit + 1, output.is_for_a_person(style)
    memories = lessons_first(engine, where, most) if by_kind else [*engine.select(where, most)]
    output.warn_of_problems(engine)
    shown = memories if show_all else memories[:limit]
    if not output.print_for_programs(engine, shown, style):
        if shown:
            output.print_rows(engine, shown)
        else:
            output.tell("no memories match")
    if len(shown) < len(memories):
        which = f"first {limit}, lessons leading" if by_kind else f"newest {limit}"
        output.tell(f"these are the {which}; --all shows the rest")
