from __future__ import annotations

import click
from click.shell_completion import get_completion_class

from rainman.cli import options


@click.command("completion")
@click.argument("shell", type=options.one_of(("bash", "zsh", "fish")))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script for tab completion.

    \b
    Examples:
      eval "$(rainman completion bash)"    # in ~/.bashrc
      eval "$(rainman completion zsh)"     # in ~/.zshrc, after compinit
      rainman completion fish > ~/.config/fish/completions/rainman.fish
    """
    completer = get_completion_class(shell)
    assert completer
    click.echo(completer(context.find_root().command, {}, "rainman", "_RAINMAN_COMPLETE").source())
