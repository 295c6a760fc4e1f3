from __future__ import annotations

import warnings
from typing import Any

import click

from rainman.cli import options, output
from rainman_core import service
from rainman_core.search import archive
from rainman_ingest.hosts import own_session
from rainman_ingest.repository.current_names import update_names


class _Query(click.Argument):
    """Required, unless an option names a period."""

    def process_value(self, ctx: click.Context, value: Any) -> Any:
        try:
            return super().process_value(ctx, value)
        except click.MissingParameter:
            if any(isinstance(ctx.params.get(name), float) for name in ("since", "before")):
                return ()
            raise


@click.command("recall")
@click.argument("query", nargs=-1, required=True, cls=_Query)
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

    A question that is only about a time gets that period's work, one episode for each session,
    newest first. So does --since or --before with no QUERY.

    \b
    Examples:
      rainman recall why did we choose Postgres
      rainman recall --category failure --since 30d checkout
      rainman recall --since 1d
      npm test 2>&1 | rainman recall -
    """
    engine = options.open_engine()
    text = options.text_argument(query)
    where = options.build_filter(engine, filters)
    with warnings.catch_warnings(record=True) as notices:
        hits = service.recall(
            engine,
            text,
            limit,
            where,
            session=own_session(),
            track=not no_track,
            all_projects=all_projects,
        )
        update_names(engine, (hit.memory for hit in hits if not hit.project))
    for notice in notices:
        output.tell(str(notice.message))
    if from_archive := archive.notice(hits):
        output.tell(f"{from_archive} `rainman restore ID` brings a memory back.")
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
        if "period" not in hit.explain["parts"]:  # those are in order of time
            output.say(output.dim(f"   score: {hit.score:.3f}"))
        if explain:
            from rainman_core.search.arithmetic import arithmetic

            for line in arithmetic(hit):
                output.say(output.dim(f"   {line}"))
