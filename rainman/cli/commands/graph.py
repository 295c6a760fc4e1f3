from __future__ import annotations

import sys

import click

from rainman.caller import actor
from rainman.cli import options, output


@click.command("graph")
@click.option(
    "--port",
    type=click.IntRange(0, 65_535),
    default=4319,
    metavar="N",
    help="The port on 127.0.0.1 (default 4319; 0 takes a free one).",
)
@click.option("--no-open", is_flag=True, help="Print the address, and open no browser.")
def command(port: int, no_open: bool) -> None:
    """See and correct the memory, on a live local page.

    The printed address holds this run's token: whoever has it can read and change the memory.

    \b
    Example:
      rainman graph --port 0 --no-open
    """
    import threading
    import webbrowser

    from rainman.viewer.server import serve

    def announce(address: str, single_use: str) -> None:
        output.say(address)
        sys.stdout.flush()
        output.tell(f"showing the memory of {engine.project.root}; Ctrl-C stops")
        if not no_open:  # in a thread, as some browsers return only when they are closed
            threading.Thread(target=webbrowser.open, args=[single_use], daemon=True).start()

    engine = options.open_engine()
    serve(engine, port, by=actor(), on_ready=announce)
