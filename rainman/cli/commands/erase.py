from __future__ import annotations

import sys

import click

from rainman.caller import actor
from rainman.cli import options, output
from rainman_core.forget import texts
from rainman_core.forget.forget import finish_forgetting
from rainman_core.lifecycle.authority import require_user
from rainman_core.system.streams import is_terminal

# The text is typed unseen, and a slip must not pass for success.
_NOT_FOUND = "No memory or session on this machine holds that exact text; check how you typed it."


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
        held = [f"{m.id} ({m.form or m.kind})" for m in texts.memories_holding(engine, text)]
        held += ["session state"] * texts.is_in_session_state(engine, text)
        output.say("\n".join(f"Would change {each}" for each in held) or _NOT_FOUND)
        if dry_run:
            return
        click.confirm("Erase it everywhere, and never store it again?", abort=True)
    finish_forgetting(engine)
    erased = texts.erase_text(engine, text)
    changed = f", and from {', '.join(erased.changed)}" if erased.changed else ""
    done = f"Erased it from all session state{changed}." if erased.was_found else _NOT_FOUND
    output.say(f"{done} It will not be stored again.")
    output.tell(f"copies may remain in: {'; '.join(erased.beyond_reach)}")
