from __future__ import annotations

import click

from rainman.caller import actor
from rainman.cli import options, output
from rainman.cli.progress import progress
from rainman_core.lifecycle.authority import require_user
from rainman_core.project.remotes import load_remotes
from rainman_core.sync.report import Report
from rainman_core.sync.syncing import sync
from rainman_core.system.errors import SyncError


@click.command("sync")
@click.option("--personal", "scope", flag_value="personal", help="Only your personal remote.")
@click.option("--team", "scope", flag_value="team", help="Only the team's remote.")
@click.option("--dry-run", is_flag=True, help="Say what would be sent and fetched.")
@click.option("--repair", is_flag=True, help="Write a damaged remote anew, from this machine.")
@options.format_option
@click.pass_context
def command(
    context: click.Context, scope: str | None, dry_run: bool, repair: bool, style: str
) -> None:
    """Exchange memories with this project's remotes.

    It also runs in the background when a session starts and ends, unless sync.background is off.

    \b
    Example:
      rainman sync --dry-run
    """
    if repair:
        require_user(actor(), "repair a remote", "sync --repair")
    if repair and dry_run:
        raise click.UsageError("--repair has no dry run.")
    engine = options.open_engine()
    remotes = [remote for remote in load_remotes(engine.env) if scope in (None, remote.scope)]
    if not remotes:
        missing = f"{scope} remote" if scope else "remote"
        raise SyncError(f"there is no {missing} to sync with; `rainman remote add` adds one")
    if repair and remotes[1:]:
        raise click.UsageError("Say which remote to repair: --team or --personal.")
    reports = []
    for remote in remotes:
        try:
            reports.append(sync(engine, remote, dry_run=dry_run, repair=repair, progress=progress))
        except SyncError as error:
            output.tell(f"Sync failed: {error}")
        else:
            _say(reports[-1], dry_run=dry_run, quietly=style == "json")
    if style == "json":
        output.print_json([report.to_dict() for report in reports])
    output.warn_of_problems(engine)
    context.exit(int(len(reports) < len(remotes)))


def _say(report: Report, *, dry_run: bool, quietly: bool) -> None:
    for notice in report.notices:
        output.tell(notice)
    if quietly:
        return
    if not dry_run:
        done = f"pulled {report.pulled}, pushed {report.pushed}, deleted {report.deleted}"
        output.say(f"Synced [{report.scope}]: {done}")
        return
    due = f"pull {report.pulled}, push {report.pushed}, delete {report.deleted}"
    output.say(f"Would sync [{report.scope}]: {due}")
    for line in report.outgoing:
        output.say(f"  push {line}")
    if report.pushed > len(report.outgoing):
        output.say(f"  and {report.pushed - len(report.outgoing):,} more")
