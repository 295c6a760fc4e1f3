from __future__ import annotations

import click

from rainman.cli import options, output
from rainman_core.lifecycle.overview import exported
from rainman_core.memory import LAYERS
from rainman_core.model.filters import EVERYTHING


@click.command("export")
@click.option("--layer", type=options.one_of(LAYERS), help="Only this layer.")
@click.option("-F", "--format", type=options.one_of(("json",)), expose_value=False, help="Output.")
def command(layer: str | None) -> None:
    """Print every memory as a JSON array, archived ones too.

    \b
    Example:
      rainman export > backup.json
    """
    engine = options.open_engine()
    output.warn_of_problems(engine)
    output.print_json_array(exported(engine, EVERYTHING.but(layers=[layer] if layer else [])))
