from __future__ import annotations

import os

import click

from rainman.caller import actor
from rainman.cli import options, output
from rainman_core.lifecycle import encrypting
from rainman_core.lifecycle.authority import require_user
from rainman_core.system import keys, vault
from rainman_core.system.dirs import Dirs


@click.command("encrypt")
@click.option("--key-file", metavar="FILE", help="Read the key there; a missing file is made.")
@click.option("--key-command", metavar="COMMAND", help="A shell command that prints the key.")
def command(key_file: str | None, key_command: str | None) -> None:
    """Encrypt all that Rainman keeps on this machine, for every project.

    With neither option the key is $RAINMAN_KEY. Run it again to finish after an interruption, or
    to say where the same key now is. Files in .rainman/ stay readable.

    \b
    Examples:
      rainman encrypt --key-file /media/stick/rainman.key
      rainman encrypt --key-command "pass show rainman"
    """
    if key_file and key_command:
        raise click.UsageError("Give --key-file or --key-command, not both.")
    require_user(actor(), "encrypt the memory", "encrypt")
    dirs = Dirs()
    made = encrypting.encrypt(dirs, os.path.expanduser(key_file or ""), key_command or "")
    options.open_engine().reading(lambda: None)  # which builds this project's indexes
    if made:
        output.say(f"Made a new key in {key_file}.")
    source = vault.of_home(dirs.data).saved
    output.say(f"Encrypted {dirs.data}, with the key from {keys.origin(source)}.")
    output.tell("keep a copy of the key elsewhere: without it nothing can be read")
    if keys.is_slow(source, dirs.data):
        output.tell(f"{keys.TOO_SLOW}: {keys.IF_TOO_SLOW}")
