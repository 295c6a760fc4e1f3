from __future__ import annotations

import click

from rainman.cli import options, output
from rainman_core.engine import Engine
from rainman_core.lifecycle import sharing


@click.command("init")
@click.option("--dir", "folder", type=click.Path(exists=True, file_okay=False), help="The project.")
def command(folder: str | None) -> None:
    """Create .rainman/, to share memories with the team through git.

    Rainman learns and recalls without it. Once it exists, `rainman add` writes there.
    """
    engine = Engine(folder) if folder else options.open_engine()
    global_folder = sharing.initialise(engine)
    output.say(f"Initialized Rainman at {engine.project.shared_dir}")
    output.say(f"Global store at {global_folder}")
