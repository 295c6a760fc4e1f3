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
_ONLY_TOLD = ("uncategorised", "assumed_encoding")


@click.command("import")
@click.argument("file", type=click.File("rb"))
@click.option("--layer", type=options.one_of(LAYERS), help="Put every record in this layer.")
@click.option("--mine", is_flag=True, help="It is your own backup: keep its trust levels.")
@click.option("--encoding", metavar="NAME", help="The file's encoding, such as cp1251.")
@options.format_option
def command(
    file: IO[bytes], layer: str | None, mine: bool, encoding: str | None, style: str
) -> None:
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
            engine,
            file,
            layer=layer,
            mine=mine,
            by=actor(),
            encoding=encoding,
            on_record=step,
            adapt=adapt,
        )
    if style == "json":
        output.print_json({n: v for n, v in vars(report).items() if n not in _ONLY_TOLD})
    else:
        unchanged = report.read - report.stored - len(report.refused)
        rest = f" ({unchanged} were already here, or had been forgotten)" if unchanged else ""
        output.say(f"Imported {report.stored} of {report.read} memories{rest}")
    if report.assumed_encoding:
        output.tell(
            f"the file is not UTF-8, and was read as {report.assumed_encoding}. If the text is"
            " garbled, import it again with --encoding, such as --encoding cp1251; a record with"
            " no `id` then arrives beside its garbled copy"
        )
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
