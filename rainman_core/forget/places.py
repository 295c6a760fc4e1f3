"""The places that hold text, and how each is rewritten so that no old byte is left."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from rainman_core.engine import Engine
from rainman_core.store.index import VERSION as INDEX_VERSION
from rainman_core.store.index import Index
from rainman_core.store.journal import FILE_NAME
from rainman_core.store.journal_layer import JournalLayer
from rainman_core.system import files
from rainman_core.system.lock import locked


class Erasing(Protocol):
    """The first two return the same object if it held nothing to erase."""

    def erase_state(self, value: Any) -> Any: ...

    def erase_entry(self, entry: dict[str, Any]) -> dict[str, Any]: ...

    def erase_raw(self, text: str) -> str: ...


def other_projects(engine: Engine) -> Iterator[Engine]:
    """Each without its work tree, which may be anywhere or gone."""
    projects = Path(engine.dirs.data, "projects")
    journals = [*projects.glob(f"*/{FILE_NAME}"), *projects.glob(f"*/team/{FILE_NAME}")]
    for name in sorted({journal.relative_to(projects).parts[0] for journal in journals}):
        if name != engine.env.project_id():
            with closing(Engine(projects / name, clock=engine.now)) as other:
                other.env.assume_project(name)
                yield other


def erase_in_layer(engine: Engine, name: str, eraser: Erasing) -> None:
    """In the local or the global journal, and its index."""
    layer = engine.writer.journal_of(name)
    if layer.exists():
        engine.writer.holding(name, partial(erase_in_journal, layer, eraser))
        purge(layer.index)


def erase_in_journal(layer: JournalLayer, eraser: Erasing) -> None:
    """Needs the layer's lock."""
    layer.compact(eraser.erase_entry)
    for path in layer.journal.damaged_files():
        text = files.read_bytes(path).decode("utf-8", "surrogateescape")
        files.write_bytes(path, eraser.erase_raw(text).encode("utf-8", "surrogateescape"))


def wipe_team_journal(engine: Engine) -> None:
    team = engine.store.project_layer().team
    if team and team.exists():
        team.compact()
        team.index.database.wipe_free_space()


def purge(index: Index) -> None:
    with index.database:
        index.postings.purge_deleted()
    index.database.wipe_free_space()


def json_files(folder: Path) -> Iterator[Path]:
    return (path for path in folder.rglob("*") if path.suffix in (".json", ".jsonl", ".tmp"))


def erase_in_state(path: str, eraser: Erasing) -> None:
    if path.endswith(".tmp"):  # a write in progress, or one that was killed
        with locked(path.rsplit(".", 2)[0]):
            files.remove(path)
        return
    with locked(path):
        lines = path.endswith(".jsonl")
        value = files.read_json_lines(path) if lines else files.read_json(path)
        erased = eraser.erase_state(value)
        if value is None:
            files.remove(path)
        elif erased is not value or (lines and _has_torn_line(path, len(value))):
            values = erased if lines else [erased]
            text = "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in values)
            files.write_bytes(path, text.encode("utf-8", "replace"))


def _has_torn_line(path: str, whole_lines: int) -> bool:
    """No reader sees it, so the eraser has not either."""
    try:
        return sum(map(bool, files.read_text(path).split("\n"))) > whole_lines
    except FileNotFoundError:
        return False


def remove_other_indexes(engine: Engine) -> None:
    """Other work trees' and releases' indexes may hold the text too, and are cheap to lose."""
    in_use = [layer.index.database.path for layer in engine.store.layers]
    for path in Path(engine.dirs.cache).rglob("*.sqlite*"):
        if not path.name.startswith(tuple(map(os.path.basename, in_use))) and (
            path.parent.name == "worktrees" or f"-{INDEX_VERSION}." not in path.name
        ):
            files.remove(str(path))
