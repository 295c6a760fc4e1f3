from __future__ import annotations

import click

from rainman.caller import actor
from rainman.cli import options, output
from rainman_core.lifecycle import encrypting
from rainman_core.lifecycle.authority import require_user
from rainman_core.system.dirs import Dirs


@click.command("decrypt")
def command() -> None:
    """Undo `rainman encrypt`, and keep everything in clear again.

    \b
    Example:
      rainman decrypt
    """
    require_user(actor(), "decrypt the memory", "decrypt")
    dirs = Dirs()
    if encrypting.decrypt(dirs):
        options.open_engine().reading(lambda: None)  # which builds this project's indexes
        output.say(f"Decrypted {dirs.data}.")
    else:
        output.say(f"{dirs.data} is not encrypted.")
