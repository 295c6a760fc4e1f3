from __future__ import annotations

import click

from rainman.cli import options, output


@click.command("learn-commit")
@click.argument("revision", default="HEAD")
def command(revision: str) -> None:
    """Learn one commit. The post-commit hook runs this.

    Merges, bots' commits and version bumps are skipped. An amended commit replaces its earlier
    form. `rainman setup --host git` installs the hook.

    \b
    Example:
      rainman learn-commit HEAD~2
    """
    from rainman_ingest.repository.refresh import learn_commit

    if sha := learn_commit(options.open_engine(), revision):
        output.say(f"[rainman] captured commit {sha[:8]}")
