"""`python -m rainman.doctor`, for when rainman-memory has overwritten the `rainman` command."""

from rainman.cli.commands.doctor import command

command()
