"""Storing what is new in one of rainman-memory's files.

The user's own store goes to the global layer. A project's goes to the local layer with `team`
trust, since anyone who can commit can write it. What is forgotten or archived here does not come
back, and an edit there takes back the approval of the old text.
"""

from __future__ import annotations

import json
import os
import posixpath
from collections.abc import Iterator

from rainman_core.engine import Engine
from rainman_core.memory import FIELDS, Memory, derive_id
from rainman_core.model.records import parse_record
from rainman_core.project.legacy.places import ORIGIN
from rainman_core.system.errors import InvalidInput
from rainman_ingest.batching import batches
from rainman_ingest.legacy.records import Translator
from rainman_ingest.legacy.stores import read_store

# A change in these makes a record arrive again. The others change whenever it is recalled.
_SUBSTANCE = ("id", "content", "category", "tags", "file_refs", "linked_ids", "metadata")
# A file cannot make itself a pinned rule by using the names of our own fields.
_NOT_ITS_FIELDS = FIELDS - {
    *_SUBSTANCE,
    *("timestamp", "importance", "sentiment", "recall_count", "source", "author"),
}


def bring_in(engine: Engine, path: str, layer: str, seen: set[str]) -> list[str]:
    """`seen` holds the versions that have arrived before, and gains those that arrive now."""

    def hear(verdict: list[str] | InvalidInput) -> None:
        if isinstance(verdict, InvalidInput):
            refusals.append(str(verdict))

    def unseen() -> Iterator[Memory]:
        for raw in read_store(path):
            version = _version(raw)
            if version in seen:
                continue
            try:
                memory = _parse(raw)
            except InvalidInput as error:
                hear(error)
                continue
            translator.translate(memory)
            if memory.timestamp >= oldest:
                seen.add(version)
                memory.layer, memory.origin = layer, ORIGIN + memory.id
                memory.file_refs = [_rebased(prefix, cited) for cited in memory.file_refs]
                yield memory

    refusals: list[str] = []
    translator = Translator(own=layer == "global")
    oldest = engine.settings.policy.oldest(engine.now())
    beside = os.path.dirname(os.path.dirname(path))
    prefix = engine.project.relative(beside) if layer == "local" else None
    stored = engine.put(_welcome(engine, unseen()), hear)
    told = [f"picked up {stored} of rainman-memory's memories from {path}"] if stored else []
    if refusals:
        first = engine.redactor.text(refusals[0])
        told.append(f"left out {len(refusals)} of the records in {path}; the first: {first}")
    return told


def _parse(raw: object) -> Memory:
    if isinstance(raw, InvalidInput):
        raise raw
    if isinstance(raw, dict):
        raw = {key: item for key, item in raw.items() if key.strip().lower() not in _NOT_ITS_FIELDS}
    return parse_record(raw)


def _version(raw: object) -> str:
    if not isinstance(raw, dict):
        return ""
    return derive_id(json.dumps([raw.get(name) for name in _SUBSTANCE], sort_keys=True))


def _rebased(prefix: str | None, path: str) -> str:
    """A store in a subfolder cites files from there, and we cite them from the root."""
    if not prefix or os.path.isabs(path):
        return path
    return posixpath.normpath(posixpath.join(prefix, path.replace("\\", "/")))


def _welcome(engine: Engine, memories: Iterator[Memory]) -> Iterator[Memory]:
    """A record may replace only an earlier version of itself, and never undoes a choice here."""
    for batch in batches(memories):
        known = engine.find_many(memory.id for memory in batch)
        for memory in batch:
            old = known.get(memory.id)
            if old is None:
                yield memory
            elif (old.origin, old.layer) == (memory.origin, memory.layer):
                yield from _revised(old, memory)


def _revised(old: Memory, new: Memory) -> Iterator[Memory]:
    if new.timestamp < old.timestamp and new.state == "active":
        return  # an older branch's copy, or older than an edit made here
    if old.content == new.content:
        new.trust, new.form = old.trust, old.form or new.form
    else:
        new.history = [*old.history, {"content": old.content, "at": old.timestamp}]
    released = old.metadata.get("quarantined") and not new.metadata.get("quarantined")
    if old.state != "active" and not released:
        new.state = old.state
    yield new
