from __future__ import annotations

import click

from rainman.cli import output
from rainman_core.system import metrics

_DEFAULT_PORT = 7246


@click.command("serve")
@click.option("--http", "over_http", is_flag=True, help="Streamable HTTP on 127.0.0.1 instead.")
@click.option(
    "--port",
    type=click.IntRange(0, 65_535),
    metavar="N",
    help=f"With --http (default {_DEFAULT_PORT}; 0 takes a free one).",
)
def command(over_http: bool, port: int | None) -> None:
    """Run the MCP server on standard input and output.

    \b
    Examples:
      RAINMAN_PROJECT=~/code/shop rainman serve
      rainman serve --http
    """
    if port is not None and not over_http:
        raise click.UsageError("--port needs --http.")
    metrics.keep_exporting()
    if over_http:
        from rainman_mcp import http

        http.serve(_DEFAULT_PORT if port is None else port, output.tell)
    else:
        from rainman_hooks import listener
        from rainman_mcp import server

        listener.start()
        server.serve()
