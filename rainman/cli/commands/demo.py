from __future__ import annotations

import click

from rainman.cli import output


@click.command("demo")
def command() -> None:
    """Replay a short made-up session, in a temporary home."""
    import tempfile
    from pathlib import Path

    from rainman.demo.story import play

    with tempfile.TemporaryDirectory(prefix="rainman-demo-", ignore_cleanup_errors=True) as home:
        for title, text in play(Path(home).resolve()):
            output.say(click.style(f"== {title} ==", bold=True))
            output.say(f"{text or '(nothing)'}\n")
