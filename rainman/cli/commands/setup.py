from __future__ import annotations

from pathlib import Path

import click

from rainman.cli import options, output
from rainman.setup.hosts import GENERIC, HOSTS


@click.command("setup")
@click.option(
    "--host",
    type=options.one_of((*HOSTS, "git", "generic")),
    default="claude",
    help="What to connect (default claude).",
)
@click.option(
    "--global", "for_user", is_flag=True, help="For cursor and vscode: in every project, not this."
)
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.option("--remove", is_flag=True, help="Take Rainman's entries out again. Memories stay.")
def command(host: str, for_user: bool, dry_run: bool, remove: bool) -> None:
    """Connect Claude Code, another agent or git to Rainman.

    Running it again repairs what has drifted. Other tools' entries and comments are kept.

    \b
      rainman setup
      rainman setup --host cursor --dry-run
      rainman setup --host git --remove
    """
    if host == "generic":
        if not remove:
            output.say(GENERIC.snippet(shared=False).rstrip())
        output.tell(f"{'remove rainman from' if remove else 'add this to'} your host's MCP servers")
        return
    from rainman.setup.connect import connect

    root = Path(options.open_engine().project.root)
    outcome = connect(host, root, for_user=for_user, remove=remove, dry_run=dry_run)
    for step in outcome.steps:
        output.say(f"{'Would' if dry_run else 'Done:'} {step}")
    if not outcome.steps:
        output.say("Nothing to remove." if remove else "Already set up.")
    for advice in outcome.advice:
        output.tell(advice)
