"""Memories in the four formats. click drops colour when the output is not a terminal."""

from __future__ import annotations

import json
import os
import shutil
import sys
import time
from collections.abc import Iterable, Sequence

import click

from rainman_core.engine import Engine
from rainman_core.memory import Memory
from rainman_core.model import marks
from rainman_core.model.rules import is_candidate
from rainman_core.project.describe import age, caveats, one_line
from rainman_core.search.hit import Hit
from rainman_core.system.programs import runnable
from rainman_core.system.streams import is_terminal

EXCERPT_CHARS = 400
_COLOURS = {
    "failure": "red",
    "solution": "green",
    "decision": "magenta",
    "pattern": "cyan",
    "convention": "yellow",
    "note": "blue",
}


def is_for_a_person(style: str) -> bool:
    """Only then may a layout change between releases."""
    return style == "rich" and is_terminal(sys.stdout)


def width() -> int:
    return shutil.get_terminal_size((120, 0)).columns - 1


def say(line: str = "") -> None:
    click.echo(line, color=False if os.environ.get("NO_COLOR") else None)


def advise(line: str) -> None:
    """A line of our own that may name a command. A memory's text must stay as it is."""
    say(runnable(line))


def tell(message: str) -> None:
    """For the person, and kept out of a pipe."""
    sys.stderr.write(f"rainman: {runnable(message)}\n")


def warn_of_problems(engine: Engine) -> None:
    problems = engine.problems()
    if problems:
        more = f" (and {len(problems) - 1} more; see `rainman status`)" if problems[1:] else ""
        tell(problems[0] + more)


def print_json(value: object) -> None:
    sys.stdout.write(json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def print_json_array(values: Iterable[object]) -> None:
    """An item at a time, so that a large store needs little memory."""
    separator = "[\n  "
    for value in values:
        text = json.dumps(value, indent=2, ensure_ascii=False)
        sys.stdout.write(separator + text.replace("\n", "\n  "))
        separator = ",\n  "
    sys.stdout.write("[]\n" if separator.startswith("[") else "\n]\n")


def label(memory: Memory) -> str:
    return click.style(f"[{memory.category}]", fg=_COLOURS.get(memory.category))


def dim(text: str) -> str:
    return click.style(text, dim=True)


def date(timestamp: object) -> str:
    """In local time. An imported revision's time can be anything."""
    if isinstance(timestamp, int | float) and 0 <= timestamp < 1e11:
        return time.strftime("%Y-%m-%d %H:%M", time.localtime(timestamp))
    return "?"


def print_for_programs(engine: Engine, items: Iterable[Hit | Memory], style: str) -> bool:
    """Print in the json, plain or md format. False for rich, which each command lays out."""
    if style == "json":
        print_json_array(item.to_dict() for item in items)
    elif style != "rich":
        for item in items:
            memory = item.memory if isinstance(item, Hit) else item
            say(memory.content if style == "plain" else _markdown(engine, memory))
            doubts = marks.doubts(memory) if memory.state == "active" else [memory.state]
            if doubts and style == "plain":  # which has no room for them
                tell(f"“{one_line(memory.content, 60)}”: {'; '.join(doubts)}")
    return style != "rich"


def _markdown(engine: Engine, memory: Memory) -> str:
    text = memory.content.replace("\n", "\n  ")
    cited = f"  _(files: {', '.join(memory.file_refs)})_" if memory.file_refs else ""
    about = [f"id: {memory.id}", age(memory.timestamp, engine.now())]
    if memory.trust != "user":  # this format is given to agents as a file to read
        about.append(f"trust: {memory.trust}")
    about += caveats(memory, engine.project)
    return f"- **[{memory.category}]** {text}{cited} _({', '.join(about)})_"


def print_entry(engine: Engine, number: int, memory: Memory, text: str) -> None:
    """A numbered memory with its id, origin, files and tags."""
    say(f"{number}. {label(memory)} " + text.replace("\n", "\n   "))
    origin = [age(memory.timestamp, engine.now()), memory.layer, f"trust: {memory.trust}"]
    if memory.trust == "team" and memory.author:
        origin.append(f"by {memory.author}")
    say(dim(f"   id: {memory.id} | {' | '.join(origin)}"))
    for name, values in (("files", memory.file_refs), ("tags", memory.tags)):
        if values:
            say(dim(f"   {name}: {', '.join(values)}"))
    doubts = caveats(memory, engine.project)
    if doubts:
        say(click.style(f"   note: {'; '.join(doubts)}", fg="yellow"))


def print_rows(engine: Engine, memories: Sequence[Memory]) -> None:
    """One line for each memory: a table on a terminal, and whole columns in a pipe."""
    now = engine.now()
    if not is_terminal(sys.stdout):
        for memory in memories:
            when = age(memory.timestamp, now)
            say(f"{memory.id}  {when:<15} {label(memory)} {_row_text(memory, 160)}")
        return
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, expand=True, header_style="dim")
    for title in ("id", "age", "layer", "category"):
        table.add_column(title, no_wrap=True)
    table.add_column("memory", no_wrap=True, overflow="ellipsis", ratio=1)
    for memory in memories:
        waits = is_candidate(memory) and memory.state == "active"
        table.add_row(
            Text(memory.id, "dim"),
            age(memory.timestamp, now),
            memory.layer,
            Text(memory.category, _COLOURS.get(memory.category, ""))
            if memory.kind == "lesson"
            else Text(memory.kind, "dim"),
            Text(("(awaits review) " if waits else "") + _row_text(memory, 300)),
        )
    Console().print(table)


def _row_text(memory: Memory, size: int) -> str:
    state = "" if memory.state == "active" else f"({memory.state}) "
    return state + one_line(memory.content, size)
