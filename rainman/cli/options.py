"""Options and arguments that several commands share."""

from __future__ import annotations

import os
import re
import sys
import time
from collections.abc import Callable
from typing import Any, TypeVar

import click

from rainman.caller import is_agent
from rainman.cli.output import tell
from rainman_core.engine import Engine
from rainman_core.memory import CATEGORIES, KINDS, LAYERS, Memory
from rainman_core.model.filters import Filter
from rainman_core.system import files
from rainman_core.system.errors import InvalidInput
from rainman_core.system.streams import is_terminal
from rainman_ingest.legacy.pickup import pick_up

F = TypeVar("F", bound=Callable[..., Any])

_MAX_STDIN_BYTES = 16 << 20
_SECONDS = {"m": 60, "h": 3_600, "d": 86_400, "w": 7 * 86_400, "y": 365 * 86_400}


def project_folder() -> str:
    folder = os.environ.get("RAINMAN_PROJECT") or os.getcwd()
    if not os.path.isdir(folder):
        raise InvalidInput(f"RAINMAN_PROJECT names {folder}, which is not a folder")
    return folder


def open_engine() -> Engine:
    engine = Engine(project_folder())
    click.get_current_context().call_on_close(engine.close)
    for line in pick_up(engine):
        tell(line)
    return engine


def named_memories(engine: Engine, ids: tuple[str, ...]) -> list[Memory]:
    """All are looked up first, so that a mistyped id changes nothing."""
    return list({memory.id: memory for memory in map(engine.get, ids)}.values())


def text_argument(words: tuple[str, ...]) -> str:
    """The words as one text, or all of stdin for `-`."""
    if words != ("-",):
        return " ".join(words)
    data = sys.stdin.buffer.read(_MAX_STDIN_BYTES + 1)
    if len(data) > _MAX_STDIN_BYTES:
        raise InvalidInput("standard input may be 16 MB at most; pipe it through `tail`")
    return files.decode(data)


def at_terminal() -> bool:
    """Whether a person is there to answer questions."""
    return is_terminal(sys.stdin) and is_terminal(sys.stdout) and not is_agent()


def one_of(choices: tuple[str, ...]) -> click.Choice[str]:
    return click.Choice(choices, case_sensitive=False)


def chosen_layer(layer: str | None, is_global: bool) -> str | None:
    """What `--layer` and its short form `--global` say together."""
    if is_global and layer not in (None, "global"):
        raise click.UsageError(f"--global and --layer {layer} name different layers.")
    return "global" if is_global else layer


def parse_duration(text: str) -> float | None:
    """Seconds from `90m`, `12h`, `30d`, `2w` or `1y`."""
    match = re.fullmatch(r"(\d{1,6})([mhdwy])", text.strip().lower())
    return int(match[1]) * _SECONDS[match[2]] if match else None


def _moment(context: click.Context, option: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    from rainman_core.model.records import parse_time

    ago = parse_duration(text)
    try:
        return parse_time(text) if ago is None else time.time() - ago
    except InvalidInput:
        raise click.BadParameter("use a date such as 2025-03-31, or an age such as 30d.") from None


def format_option(command: F) -> F:
    choices = one_of(("rich", "plain", "md", "json"))
    option = click.option("-F", "--format", "style", type=choices, default="rich", help="Output.")
    return option(command)


def limit_option(default: int) -> Callable[[F], F]:
    return click.option(
        "-n",
        "--limit",
        type=click.IntRange(1, 10**9),
        metavar="N",
        default=default,
        help=f"Show at most this many (default {default}).",
    )


def filter_options(command: F) -> F:
    """The command takes these as `**filters`, and passes them to `build_filter`."""
    when = {"metavar": "WHEN", "callback": _moment}
    options: list[tuple[tuple[str, ...], str, dict[str, Any]]] = [
        (("-c", "--category"), "Only this category.", {"type": one_of(CATEGORIES)}),
        (("-k", "--kind"), "Only this kind.", {"type": one_of(KINDS)}),
        (("--layer",), "Only this layer.", {"type": one_of(LAYERS)}),
        (("-t", "--tag"), "Only memories with this tag.", {}),
        (("-f", "--file"), "Only memories that cite this file.", {"metavar": "PATH"}),
        (("--since",), "Only from this date (2025-03-31) or age (30d) on.", when),
        (("--before",), "Only before this date or age.", when),
        (("--archived",), "Archived and superseded memories too.", {"is_flag": True}),
    ]
    for names, help_text, extra in reversed(options):
        command = click.option(*names, help=help_text, **extra)(command)
    return command


def build_filter(engine: Engine, filters: dict[str, Any]) -> Filter:
    def listed(name: str) -> list[str]:
        return [filters[name]] if filters[name] else []

    return Filter(
        categories=listed("category"),
        kinds=listed("kind"),
        layers=listed("layer"),
        states=[] if filters["archived"] else ["active"],
        tag=filters["tag"],
        file=filters["file"] and project_path(engine, filters["file"]),
        since=filters["since"],
        before=filters["before"],
    )


def project_path(engine: Engine, path: str) -> str:
    """A path as typed, from the working directory if it exists there, else from the root."""
    path = path.replace("\\", "/")
    typed = os.path.abspath(path) if os.path.lexists(path) else path
    return engine.project.relative(typed) or path
