from __future__ import annotations

from typing import IO

import click

from rainman.caller import actor, is_agent
from rainman.cli import options, output
from rainman.cli.progress import progress
from rainman_core.lifecycle.importing import import_records
from rainman_core.memory import CATEGORIES, LAYERS
from rainman_core.system.errors import InvalidInput
from rainman_ingest.legacy.records import Translator

_REFUSALS_SHOWN = 10


@click.command("import")
@click.argument("file", type=click.File("rb"))
@click.option("--layer", type=options.one_of(LAYERS), help="Put every record in this layer.")
@click.option("--mine", is_flag=True, help="It is your own backup: keep its trust levels.")
@options.format_option
def command(file: IO[bytes], layer: str | None, mine: bool, style: str) -> None:
    """Read memories from an export, or from JSON Lines.

    Each record needs `content`, and may have `id`, `category`, `tags`, `file_refs` and
    `timestamp`. Ids are kept, so importing a file twice adds nothing.

    \b
    Example:
      rainman import --mine backup.json
    """
    if mine and is_agent():
        raise InvalidInput(
            "--mine vouches for the file as the user's own; run it in your own shell"
        )
    engine = options.open_engine()
    with progress("Importing") as step:
        adapt = Translator(own=mine).adapt
        report = import_records(
            engine, file, layer=layer, mine=mine, by=actor(), on_record=step, adapt=adapt
        )
    if style == "json":
        output.print_json({n: v for n, v in vars(report).items() if n != "uncategorised"})
    else:
        unchanged = report.read - report.stored - len(report.refused)
        rest = f" ({unchanged} were already here, or had been forgotten)" if unchanged else ""
        output.say(f"Imported {report.stored} of {report.read} memories{rest}")
    if report.cut:
        output.tell(f"{report.cut} memories were cut to the limits on text, tags or files")
    if report.uncategorised:
        known = ", ".join(CATEGORIES)
        output.tell(f"{report.uncategorised} were read as notes: a category is one of {known}")
    for refusal in report.refused[:_REFUSALS_SHOWN]:
        output.tell(refusal)
    if report.refused[_REFUSALS_SHOWN:]:
        output.tell(f"and {len(report.refused) - _REFUSALS_SHOWN} more records were refused")
    if report.refused:
        click.get_current_context().exit(1)
