"""Checks of the user's own settings, stores and indexes. They add no memory."""

import json
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from rainman.doctor.finding import Finding, failure, passed, warning
from rainman_core.engine import Engine
from rainman_core.project.pause import is_paused
from rainman_core.store.journal import entry_id
from rainman_core.store.journal_layer import JournalLayer
from rainman_core.store.project_layer import ProjectLayer
from rainman_core.system import files
from rainman_core.system.errors import InvalidInput, StoreError


def settings(engine: Engine) -> Iterator[Finding]:
    current = engine.settings
    findings = [warning(text, "correct or delete that line") for text in current.unknown]
    for name in ("enabled", "learn"):
        if not current[name]:
            source = current.paths.get(current.sources[name], current.sources[name])
            findings.append(warning(f"`{name}` is off", f"if that is not meant, see {source}"))
    if is_paused(engine):
        findings.append(warning("Rainman is paused", "`rainman resume`"))
    yield from findings or [passed("valid, and Rainman is on")]


def stores(engine: Engine) -> Iterator[Finding]:
    store = engine.store
    journals = [store.global_layer.journal]
    journals += [store.local_layer().journal] if store.project_id() else []
    folders = [engine.dirs.data, engine.dirs.cache, *(journal.folder for journal in journals)]
    findings = []
    for folder in folders:
        try:
            with tempfile.TemporaryFile(dir=files.make_folder(folder)) as trial:
                trial.write(b"room")
                trial.flush()
        except OSError as error:
            remedy = "make it a writable folder with free space, or set RAINMAN_HOME to one"
            yield failure(f"cannot write in {folder}: {error.strerror}", remedy)
            return
    for journal in journals:
        try:
            journal.check_writable()
        except StoreError as error:
            findings.append(failure(str(error), "update Rainman"))
        if os.path.exists(journal.path) and not os.access(journal.path, os.R_OK | os.W_OK):
            findings.append(failure(f"cannot write {journal.path}", "give yourself access to it"))
    remedy = "look at that file, then mend or delete it; all other memories are in use"
    findings += [warning(problem, remedy) for problem in store.problems()]
    yield from findings or [passed(f"{engine.dirs.data} is writable, and no record is damaged")]


def indexes(engine: Engine) -> Iterator[Finding]:
    layers = engine.store.reading(lambda: engine.store.layers)
    if not layers:
        yield passed("no memories yet")
    for layer in layers:
        stored = _stored(layer)
        fault = _index_fault(layer, stored)
        if fault:  # perhaps only because a session wrote meanwhile
            engine.store.refresh()
            fault = _index_fault(layer, _stored(layer))
        if fault:
            rebuild = partial(_rebuild, engine, layer)
            yield failure(f"{layer.name}: {fault}", "`rainman doctor --fix` rebuilds it", rebuild)
        else:
            yield passed(f"{layer.name}: agrees with the JSON ({len(stored):,} stored)")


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


def _rebuild(engine: Engine, layer: JournalLayer | ProjectLayer) -> None:
    layer.index.database.discard()
    engine.store.refresh()
