"""Importing a file of memories: our export, rainman-memory's store, or JSON Lines."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import IO

from rainman_core.engine import Engine
from rainman_core.lifecycle.json_stream import read_values
from rainman_core.lifecycle.sharing import for_the_team
from rainman_core.memory import LAYERS, TRUST_LEVELS, Memory, derive_id
from rainman_core.model.filters import EVERYTHING
from rainman_core.model.records import has_unknown_category, parse_record
from rainman_core.project import staleness
from rainman_core.project.validation import REDACTED_NOTICE
from rainman_core.system.errors import InvalidInput


@dataclass
class ImportReport:
    read: int = 0
    stored: int = 0
    cut: int = 0
    uncategorised: int = 0  # stored as notes, since their category is none of ours
    refused: list[str] = field(default_factory=list)
    assumed_encoding: str = ""  # if none was named, and the file is not Unicode

    def assume(self, encoding: str) -> None:
        self.assumed_encoding = encoding


def import_records(
    engine: Engine,
    stream: IO[bytes],
    *,
    layer: str | None = None,
    mine: bool = False,
    by: str = "user",
    encoding: str | None = None,
    on_record: Callable[[], object] = lambda: None,
    adapt: Callable[[Memory, object], object] | None = None,
) -> ImportReport:
    """Keeps ids and merges nothing. A bad record is reported by line, and the rest still arrive."""
    report = ImportReport()
    line = 0
    seen: dict[str, tuple[int, object]] = {}

    def memories() -> Iterator[Memory]:
        nonlocal line
        for line, raw in read_values(stream, encoding, report.assume):
            report.read += 1
            on_record()
            try:
                if isinstance(raw, InvalidInput):
                    raise raw
                memory = _arrived(parse_record(raw), raw, layer, mine)
                report.uncategorised += memory.category == "note" and has_unknown_category(raw)
                if adapt:
                    adapt(memory, raw)
                if not layer and _is_shared_here(engine, memory, raw):
                    continue
                _claim_id(memory, raw, line, seen)
                if by != "user" and engine.find(memory.id):
                    continue  # an agent's import only adds, or it could overwrite anything
                if staleness.CITED not in memory.metadata and memory.kind != "reference":
                    staleness.record(memory, engine.project)
                yield memory
            except InvalidInput as error:
                note(error)

    def note(verdict: list[str] | InvalidInput) -> None:
        if isinstance(verdict, InvalidInput):
            report.refused.append(engine.redactor.text(f"line {line}: {verdict}"))
        elif set(verdict) - {REDACTED_NOTICE}:
            report.cut += 1

    report.stored = engine.put(memories(), note)
    return report


def _is_shared_here(engine: Engine, memory: Memory, raw: object) -> bool:
    """The repository still holds it, so a local copy is worth having only for its higher trust."""
    if not isinstance(raw, dict) or raw.get("layer") != "project":
        return False
    shared = engine.store.find_many([memory.id], EVERYTHING.but(layers=["project"])).values()
    return any(m.content == memory.content and memory.trust in ("team", m.trust) for m in shared)


def _claim_id(memory: Memory, raw: object, line: int, seen: dict[str, tuple[int, object]]) -> None:
    """Two layers of an export may each hold a memory under one id. The second gets a new one."""
    layer = raw.get("layer") if isinstance(raw, dict) else None
    if memory.id in seen and seen[memory.id][1] != layer and layer in LAYERS:
        memory.id = derive_id(memory.id, str(layer))
    if memory.id in seen:
        raise InvalidInput(f"the id is already used on line {seen[memory.id][0]}")
    seen[memory.id] = line, layer


def _arrived(memory: Memory, raw: object, layer: str | None, mine: bool) -> Memory:
    """Trust is never read from a file, except from a backup that the user says is their own."""
    if layer == "project" and isinstance(raw, dict) and raw.get("layer") in ("local", "global"):
        memory = for_the_team(memory)
    memory.layer = layer or ("global" if memory.layer == "global" else "local")
    memory.source = memory.source or "import"
    stated = isinstance(raw, dict) and raw.get("trust") in TRUST_LEVELS
    if not mine:
        memory.trust, memory.pinned = "team", False
    elif not stated:
        memory.trust = "user"
    return memory
