from __future__ import annotations

import warnings
from typing import Any

import click

from rainman.cli import options, output
from rainman_core.search.working_memory import WorkingMemory, own_session
from rainman_core.shell.errors import error_keys, search_text
from rainman_ingest.repository.current_names import update_names


@click.command("recall")
@click.argument("query", nargs=-1, required=True)
@options.limit_option(5)
@options.filter_options
@options.format_option
@click.option("--explain", is_flag=True, help="Print each score's arithmetic.")
@click.option("--no-track", is_flag=True, help="Do not count this as a use of the hits.")
@click.option("--all-projects", is_flag=True, help="Search your other projects too.")
def command(
    query: tuple[str, ...],
    limit: int,
    style: str,
    explain: bool,
    no_track: bool,
    all_projects: bool,
    **filters: Any,
) -> None:
    """Find the memories that bear on a question or an error.

    \b
    Examples:
      rainman recall why did we pick Postgres
      rainman recall --category failure --since 30d checkout
      npm test 2>&1 | rainman recall -
    """
    engine = options.open_engine()
    text = options.text_argument(query)
    where = options.build_filter(engine, filters)
    keys, session = error_keys(text), WorkingMemory(engine, own_session())
    text = search_text(text)
    with warnings.catch_warnings(record=True) as notices:
        hits = session.recall(text, limit, where, track=not no_track, keys=keys)
        update_names(engine, (hit.memory for hit in hits))
        if all_projects:
            from rainman_core.lifecycle.other_projects import recall_everywhere

            hits = recall_everywhere(engine, hits, text, limit, where, keys)
    for notice in notices:
        output.tell(str(notice.message))
    output.warn_of_problems(engine)
    if output.print_for_programs(engine, hits, style):
        return
    if not hits:
        output.say("No memories found.")
    for number, hit in enumerate(hits, 1):
        output.say()
        output.print_entry(engine, number, hit.memory, hit.excerpt(output.EXCERPT_CHARS))
        if hit.project:
            output.say(output.dim(f"   project: {hit.project}"))
        output.say(output.dim(f"   score: {hit.score:.3f}"))
        if explain:
            from rainman_core.search.arithmetic import arithmetic

            for line in arithmetic(hit):
                output.say(output.dim(f"   {line}"))
