from __future__ import annotations

from typing import Any

import click

from rainman.cli import options, output
from rainman_core.lifecycle import overview
from rainman_core.lifecycle.account import account_of
from rainman_core.lifecycle.account_text import account_lines
from rainman_core.memory import KINDS
from rainman_core.project.describe import counted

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
    """Show your rules, what awaits review, and the week's pushes.

    It also counts what is stored, and reports anything damaged.

    \b
    Example:
      rainman status --format json
    """
    engine = options.open_engine()
    status, account = overview.status(engine), account_of(engine)
    if style == "json":
        output.print_json(status | {"account": account.to_dict()})
        return
    output.say(f"Rainman: {status['project']}" + (" (paused)" if status["paused"] else ""))
    for line in account_lines(account, width=output.width()):
        output.advise(line)
    output.say(f"\nStored in: {status['data_folder']}")
    if output.is_for_a_person(style):
        _print_total(status)
    else:
        _print_counts(status, style)
    for problem in status["problems"]:
        output.tell(problem)


def _print_counts(status: dict[str, Any], style: str) -> None:
    output.say(f"Total memories: {status['total']}")
    for key, title in _SECTIONS.items():
        if status[key]:
            output.say(f"\n{title}:")
        for name, count in status[key].items():
            output.say(f"{'-' if style == 'md' else ' '} {name}: {count}")


def _print_total(status: dict[str, Any]) -> None:
    kinds = ", ".join(counted(status["by_kind"].get(kind, 0), kind) for kind in KINDS)
    others = [f"; {n:,} {state}" for state, n in status["by_state"].items() if state != "active"]
    output.say(f"Total memories: {status['total']:,} ({kinds}){''.join(others)}")
