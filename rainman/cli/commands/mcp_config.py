from __future__ import annotations

import click

from rainman.cli import options, output
from rainman.setup.hosts import GENERIC, HOSTS


@click.command("mcp-config")
@click.option(
    "--host",
    type=options.one_of((*HOSTS, "generic")),
    default="generic",
    help="Whose format to use (default generic).",
)
@click.option(
    "--global", "for_user", is_flag=True, help="For cursor and vscode: in every project, not this."
)
def command(host: str, for_user: bool) -> None:
    """Print the MCP server's entry for a host's settings.

    \b
      rainman mcp-config --host zed
    """
    chosen = HOSTS.get(host, GENERIC)
    is_shared = bool(chosen.project_file) and not for_user
    output.say(chosen.snippet(shared=is_shared).rstrip())
    if chosen is not GENERIC:
        output.tell(f"this belongs in {chosen.project_file if is_shared else chosen.user_file()}")
