from __future__ import annotations

import sys

import click

from rainman.caller import actor
from rainman.cli import options, output
from rainman_core.forget import texts
from rainman_core.forget.forget import finish_forgetting
from rainman_core.lifecycle.authority import require_user
from rainman_core.system.streams import is_terminal


@click.command("erase")
@click.option("--dry-run", is_flag=True, help="Only name the memories that hold it.")
@click.option("-y", "--yes", is_flag=True, help="Don't ask.")
def command(dry_run: bool, yes: bool) -> None:
    """Erase a text, such as a password, from everything, and never store it again.

    It asks for the text without showing it, or reads all of stdin, so that the text stays out of
    your shell's history. Every project is covered, and your other machines when they next sync.

    \b
    Example:
      rainman erase
    """
    # An agent could cut the words of any rule out with it, and would have to repeat the secret.
    require_user(actor(), "erase a text", "erase")
    engine = options.open_engine()
    if is_terminal(sys.stdin):
        text = click.prompt("Text to erase (not shown)", hide_input=True, err=True)
    else:
        text = options.text_argument(("-",))
    if dry_run or (options.at_terminal() and not yes):
        for memory in texts.memories_holding(engine, text):
            output.say(f"Would change {memory.id} ({memory.form or memory.kind})")
        if dry_run:
            return
        click.confirm("Erase it everywhere, and never store it again?", abort=True)
    finish_forgetting(engine)
    erased = texts.erase_text(engine, text)
    changed = f", and from {', '.join(erased.changed)}" if erased.changed else ""
    output.say(f"Erased it from all session state{changed}. It will not be stored again.")
    output.tell(f"copies may remain in: {'; '.join(erased.beyond_reach)}")
