"""Tab completion of memories' ids."""

from __future__ import annotations

import os

import click
from click.shell_completion import CompletionItem

from rainman_core.engine import Engine
from rainman_core.model.filters import Filter
from rainman_core.project.describe import one_line
from rainman_core.system import keys, vault
from rainman_core.system.errors import RainmanError

_OFFERED = 30


def offer_ids(command: click.Command) -> None:
    """Complete every argument that the usage line calls ID."""
    for parameter in command.params:
        if isinstance(parameter, click.Argument) and "ID" in (parameter.metavar or ""):
            parameter.shell_complete = _ids  # type: ignore[method-assign, assignment]


def _ids(context: click.Context, typed: str) -> list[CompletionItem]:
    """The ids that start so, or the newest lessons. A shell must not wait or show an error."""
    engine = Engine(os.environ.get("RAINMAN_PROJECT") or os.curdir, blocking=False)
    try:
        if (home := vault.of_home(engine.dirs.data)).key_id:
            home.unlock(keys.HOOK_SECONDS)
        if typed:
            memories = list(engine.find_many(engine.ids_starting_with(typed, _OFFERED)).values())
        else:
            memories = list(engine.select(Filter(kinds=["lesson"]), _OFFERED))
    except (RainmanError, OSError, UnicodeError):
        return []
    finally:
        engine.close()
    # bash puts a completion on the command line unquoted, and an imported id can be any text.
    return [
        CompletionItem(memory.id, help=one_line(memory.content, 60))
        for memory in memories
        if memory.id.replace("_", "").replace("-", "").isalnum()
    ]
