"""Whether each index still agrees with the JSON that it was built from."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import suppress

from rainman_core.engine import Engine
from rainman_core.store.journal import Journal, entry_id
from rainman_core.store.journal_layer import JournalLayer
from rainman_core.store.project_layer import ProjectLayer
from rainman_core.system.errors import InvalidInput


def journals(engine: Engine) -> list[Journal]:
    local = [engine.store.local_layer().journal] if engine.env.project_id() else []
    return [engine.store.global_layer.journal, *local]


def check_indexes(engine: Engine) -> Iterator[tuple[str, int, str]]:
    """Each layer's name, how many memories its JSON holds, and its index's fault, if any."""
    for layer in engine.reading(lambda: engine.store.layers):
        stored = _stored(layer)
        fault = _index_fault(layer, stored)
        if fault:  # perhaps only because a session wrote meanwhile
            engine.store.refresh()
            fault = _index_fault(layer, _stored(layer))
        yield layer.name, len(stored), fault


def rebuild_index(engine: Engine, name: str) -> None:
    for layer in engine.store.layers:
        if layer.name == name:
            layer.index.database.discard()
    engine.store.refresh()


def _stored(layer: JournalLayer | ProjectLayer) -> dict[str, int]:
    """A hash of each memory's text, by id, read from the JSON alone."""
    if isinstance(layer, ProjectLayer):
        ids = set(_stored(layer.team)) if layer.team else set()
        for name in layer.files.stamps():
            with suppress(InvalidInput, OSError):  # reported with the stores
                ids.add(layer.read_file(name).id)
        shared = layer.as_shared(ids)
        forgotten = layer.team.tombstones(ids) if layer.team else {}
        return {id: hash(shared[id].content) if id in shared else 0 for id in ids - set(forgotten)}
    found: dict[str, int] = {}
    for _, _, entry in layer.journal.read():
        if entry and entry["op"] == "put":
            found[entry_id(entry)] = hash(entry["memory"].get("content"))
        elif entry and entry["op"] == "drop":
            found.pop(entry_id(entry), None)
    return found


def _index_fault(layer: JournalLayer | ProjectLayer, stored: dict[str, int]) -> str:
    try:
        database = layer.index.database
        if database.rows("PRAGMA quick_check") != [("ok",)]:
            return "the index is corrupt"
        rows = database.connection.execute("SELECT id, json FROM memories JOIN records USING(doc)")
        indexed = {memory_id: hash(json.loads(text)["content"]) for memory_id, text in rows}
    except (sqlite3.DatabaseError, ValueError, KeyError) as error:
        return f"the index cannot be read ({error})"
    differing = {memory_id for memory_id, _ in stored.items() ^ indexed.items()}
    return f"{len(differing):,} memories differ from the JSON" if differing else ""
