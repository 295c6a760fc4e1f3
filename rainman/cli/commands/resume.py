from __future__ import annotations

import click

from rainman.cli import options, output
from rainman_core.project.pause import is_paused, set_paused


@click.command("resume")
def command() -> None:
    """End a pause, of this project or of all."""
    engine = options.open_engine()
    was_paused = is_paused(engine.env)
    for everywhere in (True, False):
        if is_paused(engine.env):
            set_paused(engine.env, False, everywhere=everywhere)
    output.tell("resumed" if was_paused else "it was not paused")
