from __future__ import annotations

import click

from rainman.cli import options, output
from rainman_core.lifecycle.sleep import consolidate
from rainman_core.project.describe import one_line

_SHOWN = 20


@click.command("consolidate")
@click.option("--dry-run", is_flag=True, help="Say what would be done, and change nothing.")
@click.option("--no-forget", is_flag=True, help="Archive nothing.")
@options.format_option
def command(dry_run: bool, no_forget: bool, style: str) -> None:
    """Promote what is much used, and archive what has faded.

    Nothing is erased: `--archived` still finds an archived memory, and `rainman restore` brings
    it back. This also runs in the background, at most once a day.
    """
    engine = options.open_engine()
    report = consolidate(engine, dry_run=dry_run, forget=not no_forget)
    archived = report.expired + report.faded
    if style == "json":
        output.print_json(vars(report) | {"lessons": [], "dry_run": dry_run})
        return
    would = "would " if dry_run else ""
    output.say(
        f"{would}promote {len(report.promoted)} generalization(s);"
        f" {would}forget {len(archived)} stale memories."
    )
    for sign, ids in (("^", report.promoted), ("-", archived)):
        for memory in engine.find_many(ids[:_SHOWN]).values():
            output.say(f"  {sign} {memory.id} {one_line(memory.content, 100)}")
        if ids[_SHOWN:]:
            output.say(f"  {sign} and {len(ids) - _SHOWN:,} more")
    if archived and not dry_run:
        output.tell("these are archived, not erased: `rainman restore ID` brings one back")
    if report.proposals:
        output.tell(f"{would}put {report.proposals} proposal(s) in `rainman review`")
