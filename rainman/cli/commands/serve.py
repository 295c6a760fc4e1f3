from __future__ import annotations

import click


@click.command("serve")
def command() -> None:
    """Run the MCP server on standard input and output."""
    from rainman_mcp.server import serve

    serve()
