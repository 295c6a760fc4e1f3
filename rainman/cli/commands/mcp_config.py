from __future__ import annotations

import click

from rainman.cli import options, output
from rainman.setup.hosts import GENERIC, HOSTS, SERVER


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
@click.option(
    "-F", "--format", "style", type=options.one_of(("json",)), help="JSON, even for codex."
)
def command(host: str, for_user: bool, style: str | None) -> None:
    """Print the MCP server's entry for a host's settings.

    \b
      rainman mcp-config --host zed
    """
    chosen = HOSTS.get(host, GENERIC)
    is_shared = bool(chosen.project_file) and not for_user
    if style:
        output.print_json({chosen.section: {SERVER: chosen.entry(shared=is_shared)}})
    else:
        output.say(chosen.snippet(shared=is_shared).rstrip())
    if chosen is not GENERIC:
        output.tell(f"this belongs in {chosen.project_file if is_shared else chosen.user_file()}")
