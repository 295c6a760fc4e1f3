from __future__ import annotations

import click

from rainman.cli import options, output
from rainman_core.project.pause import set_paused


@click.command("pause")
@click.option("--project", "here", is_flag=True, help="Pause only this project.")
def command(here: bool) -> None:
    """Stop learning and pushing. What happens meanwhile is never learned.

    \b
    Example:
      rainman pause --project
    """
    set_paused(options.open_engine().env, True, everywhere=not here)
    output.tell(f"paused in {'this project' if here else 'every project'} until `rainman resume`")
