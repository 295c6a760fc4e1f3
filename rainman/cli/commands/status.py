from __future__ import annotations

import click

from rainman.cli import options, output
from rainman_core.lifecycle import overview

_SECTIONS = {
    "by_layer": "By layer",
    "by_kind": "By kind",
    "by_category": "By category",
    "by_sentiment": "By sentiment",
    "by_state": "By state",
    "top_tags": "Top tags",
}


@click.command("status")
@options.format_option
def command(style: str) -> None:
    """Count what is remembered, and report anything damaged.

    \b
    Example:
      rainman status --format json
    """
    status = overview.status(options.open_engine())
    if style == "json":
        output.print_json(status)
        return
    output.say(f"Rainman: {status['project']}" + (" (paused)" if status["paused"] else ""))
    output.say(f"Stored in: {status['data_folder']}")
    output.say(f"Total memories: {status['total']}")
    for key, title in _SECTIONS.items():
        if status[key]:
            output.say(f"\n{title}:")
        for name, count in status[key].items():
            output.say(f"{'-' if style == 'md' else ' '} {name}: {count}")
    for problem in status["problems"]:
        output.tell(problem)
