from __future__ import annotations

from typing import Any

import click

from rainman.cli import options, output
from rainman_core.engine import Engine
from rainman_core.lifecycle import overview
from rainman_core.memory import CATEGORIES
from rainman_core.model.filters import Filter

_NEWEST = 5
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
    """Count what is remembered, and report anything damaged. On a terminal, lessons come first.

    \b
    Example:
      rainman status --format json
    """
    engine = options.open_engine()
    status = overview.status(engine)
    if style == "json":
        output.print_json(status)
        return
    output.say(f"Rainman: {status['project']}" + (" (paused)" if status["paused"] else ""))
    output.say(f"Stored in: {status['data_folder']}")
    if output.is_for_a_person(style):
        _print_lessons_first(engine, status)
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


def _print_lessons_first(engine: Engine, status: dict[str, Any]) -> None:
    kinds, lessons = status["by_kind"], Filter(kinds=["lesson"])
    sorts = {name: engine.count(lessons.but(categories=[name])) for name in CATEGORIES}
    output.say(f"\nLessons: {kinds.get('lesson', 0):,}" + _bracketed(sorts))
    if newest := list(engine.select(lessons, _NEWEST)):
        output.print_rows(engine, newest)
    output.say(f"\nEpisodes from sessions: {kinds.get('episode', 0):,}")
    output.say(f"References to commits, files and docs: {kinds.get('reference', 0):,}")
    output.say(f"Total memories: {status['total']:,}" + _bracketed(status["by_layer"]))
    for state in ("archived", "superseded"):
        if count := status["by_state"].get(state):
            output.say(f"{state.title()}: {count:,}")


def _bracketed(counts: dict[str, int]) -> str:
    listed = ", ".join(f"{name} {count:,}" for name, count in counts.items() if count)
    return listed and f" ({listed})"
