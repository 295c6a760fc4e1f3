"""The table of commands. A command's module is imported only when it runs."""

from __future__ import annotations

from importlib import import_module

import click

from rainman.cli.replaced import REPLACED, replaced_command
from rainman_core import __version__

# Each name is a module of rainman.cli.commands (with _ for -) that defines `command`.
SECTIONS = {
    "Everyday": ["recall", "add", "list", "show", "forget", "status", "log", "graph"],
    "Learning": ["ingest", "learn-commit", "pause", "resume"],
    "Revising": ["review", "update", "link", "feedback", "pin", "archive", "restore"],
    "Looking after": ["consolidate", "working", "scratch", "context", "links", "export", "import"],
    "Teams": ["init", "share", "check"],
    "Setting up": [
        "demo",
        "setup",
        "config",
        "doctor",
        "semantic",
        "mcp-config",
        "serve",
        "completion",
    ],
}
ALIASES = {"reconsolidate": "update"}
_EXAMPLES = """\b
Examples:
  rainman add "Money is always an integer number of cents"
  rainman recall why did we pick Postgres
  npm test 2>&1 | rainman recall -
"""


class App(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in SECTIONS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx) and cmd_name not in ALIASES:
            return replaced_command(cmd_name) if cmd_name in REPLACED else None
        module = ALIASES.get(cmd_name, cmd_name).replace("-", "_")
        command: click.Command = import_module(f"rainman.cli.commands.{module}").command
        if ctx.resilient_parsing:  # the shell is completing
            from rainman.cli.completion import offer_ids

            offer_ids(command)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Only the first section's commands are described, so that the whole fits a screen."""
        (first, names), *others = SECTIONS.items()
        commands = {name: self.get_command(ctx, name) for name in names}
        rows = [(name.ljust(13), c.get_short_help_str(61)) for name, c in commands.items() if c]
        with formatter.section(first):
            formatter.write_dl(rows)
        with formatter.section("More (`rainman COMMAND --help` explains each)"):
            formatter.write_dl([(title, ", ".join(names)) for title, names in others])

    def run(self, arguments: list[str]) -> int:
        """Unlike click's own `main`, this leaves every error to the caller."""
        self._main_shell_completion({}, "rainman")
        try:
            with self.make_context("rainman", arguments) as context:
                self.invoke(context)
        except click.exceptions.Exit as stop:
            return stop.exit_code
        return 0


@click.group(
    cls=App,
    invoke_without_command=True,
    epilog=_EXAMPLES,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, message="rainman %(version)s")
@click.pass_context
def app(context: click.Context) -> None:
    """A memory for coding agents."""
    if context.invoked_subcommand is None:
        click.echo(context.get_help(), err=True)
        context.exit(2)
