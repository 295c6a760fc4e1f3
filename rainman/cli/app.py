"""The table of commands. A command's module is imported only when it runs."""

from __future__ import annotations

from importlib import import_module

import click

from rainman.cli.replaced import REPLACED, replaced_command
from rainman_core import __version__
from rainman_core.system.programs import command_off_path

# Each name is a module of rainman.cli.commands (with _ for -) that defines `command`.
_SECTIONS = {
    "Everyday": ["recall", "add", "list", "show", "forget", "status", "log", "graph"],
    "Learning": ["ingest", "learn-commit", "pause", "resume", "guard", "instruct"],
    "Revising": ["review", "update", "link", "feedback", "pin", "archive", "restore"],
    "Looking after": ["consolidate", "working", "scratch", "links", "export", "import", "erase"],
    "Teams": ["init", "share", "check", "remote", "sync"],
    "Setting up": ["demo", "setup", "config", "doctor", "semantic", "encrypt", "decrypt"],
    "Other tools": ["serve", "mcp-config", "context", "completion"],
}
ALIASES = {"reconsolidate": "update"}
_HELP = """\
Usage: rainman COMMAND [ARGS]... | --version | --help

A memory for coding agents. `rainman COMMAND --help` explains each command.

{commands}

Examples:
  rainman add "Money is always an integer number of cents"
  npm test 2>&1 | rainman recall -"""


class App(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in _SECTIONS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx) and cmd_name not in ALIASES:
            return replaced_command(cmd_name) if cmd_name in REPLACED else None
        module = ALIASES.get(cmd_name, cmd_name).replace("-", "_")
        command: click.Command = import_module(f"rainman.cli.commands.{module}").command
        command.epilog = (note := _off_path_note()) and f"\b\n{note}"  # which click does not wrap
        if ctx.resilient_parsing:  # the shell is completing
            from rainman.cli.completion import offer_ids

            offer_ids(command)
        return command

    def get_help(self, ctx: click.Context) -> str:
        """Only the first section's commands are described, so that the whole fits a screen."""
        (first, names), *others = _SECTIONS.items()
        commands = filter(None, (self.get_command(ctx, name) for name in names))
        lines = [f"{first}:", *(f"  {c.name:<13}{c.get_short_help_str(64)}" for c in commands), ""]
        lines += [f"{title + ':':<15}{', '.join(names)}" for title, names in others]
        return "\n\n".join(
            filter(None, [_HELP.format(commands="\n".join(lines)), _off_path_note()])
        )

    def run(self, arguments: list[str]) -> int:
        """Unlike click's own `main`, this leaves every error to the caller."""
        self._main_shell_completion({}, "rainman")
        try:
            with self.make_context("rainman", arguments) as context:
                self.invoke(context)
        except click.exceptions.Exit as stop:
            return stop.exit_code
        return 0


def _off_path_note() -> str:
    note = "`rainman` is not on your PATH. Type this in its place, or run its `setup` once:"
    return f"{note}\n  {command}" if (command := command_off_path()) else ""


@click.group(
    cls=App,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, message="rainman %(version)s")
@click.pass_context
def app(context: click.Context) -> None:
    """A memory for coding agents."""
    if context.invoked_subcommand is None:
        click.echo(context.get_help(), err=True)
        context.exit(2)
