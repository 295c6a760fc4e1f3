"""Records from outside (imports, a repository's files), checked and made regular."""

from __future__ import annotations

import math
from datetime import datetime, timezone
from typing import Any

from rainman_core.memory import CATEGORIES, FIELDS, LINK_TYPES, Memory, derive_id
from rainman_core.system.errors import InvalidInput

MAX_NESTING = 32
_MAX_TIME = 1e11  # larger numbers are milliseconds: as seconds they would be past the year 5000
_NUMBERS = (int, float)
_CONTAINERS = (dict, list)
_TEMPLATE = vars(Memory(""))
_TYPES: dict[str, tuple[type, ...]] = {
    name: _NUMBERS if isinstance(_TEMPLATE[name], float) else (type(_TEMPLATE[name]),)
    for name in FIELDS
}
_ITEM_TYPES: dict[str, tuple[type, ...]] = {
    "tags": (str,),
    "file_refs": (str,),
    "keys": (str,),
    "uses": _NUMBERS,
    "history": (dict,),
}
_TYPE_NAMES = {str: "text", list: "a list", dict: "an object", bool: "true or false"}
_ALIASES = {"files": "file_refs", "time": "timestamp"}
_NAMES = {name: name for name in (*FIELDS, "linked_ids", "last_recalled")} | _ALIASES
_SEARCH_RESULT_FIELDS = ("score", "explain")
_CHOICES = frozenset({"category", "kind", "layer", "trust", "state", "sentiment"})


def type_fault(record: dict[str, Any]) -> str:
    """Names the first field of the wrong type; empty if the record is sound."""
    if "content" not in record:
        return "it has no content"
    for name, value in record.items():
        if not isinstance(value, _TYPES.get(name, object)):
            return f"{name} must be {_TYPE_NAMES.get(_TYPES[name][0], 'a number')}"
    for name, expected in _ITEM_TYPES.items():
        for item in record.get(name, ()):
            if not isinstance(item, expected):
                return f"each of {name} must be {_TYPE_NAMES.get(expected[0], 'a number')}"
    return ""


def parse_record(raw: object) -> Memory:
    """A memory from JSON that anyone may have written. The caller assigns layer and trust."""
    if not isinstance(raw, dict):
        raise InvalidInput("a memory must be a JSON object")
    check_values(raw)
    record: dict[str, Any] = {
        _NAMES.get(name if name in _NAMES else name.strip().lower(), str(name)): value
        for name, value in raw.items()
        if value is not None
    }
    for name in _SEARCH_RESULT_FIELDS:
        record.pop(name, None)
    _loosen(record)
    fault = type_fault(record)
    if fault:
        raise InvalidInput(fault)
    memory = Memory.from_dict(record)
    memory.id = memory.id.strip() or derive_id(memory.content, repr(memory.timestamp))
    if memory.category not in CATEGORIES:
        memory.category = "note"
    memory.importance = min(max(memory.importance, 0.0), 1.0)
    memory.links = {
        target: kind if kind in LINK_TYPES else "related" for target, kind in memory.links.items()
    }
    linked = record.get("linked_ids")
    for target in linked if isinstance(linked, list) else ():
        memory.links.setdefault(str(target), "related")
    if not memory.uses and "last_recalled" in record:
        memory.uses = [parse_time(record["last_recalled"])]
    return memory


def has_unknown_category(raw: Any) -> bool:
    """Whether `parse_record` takes it for a note, though it says that it is something else."""
    given = {name.strip().lower(): value for name, value in raw.items()}.get("category")
    return str(given or "note").strip().lower() not in CATEGORIES


def parse_time(value: object) -> float:
    """Epoch seconds from epoch seconds or milliseconds, or from ISO 8601 (UTC unless it says)."""
    try:
        seconds = float(value) if isinstance(value, int | float | str) else math.nan
    except (ValueError, OverflowError):
        seconds = _parse_iso(str(value))
    seconds = seconds / 1000 if seconds > _MAX_TIME else seconds
    if not 0 <= seconds < _MAX_TIME:
        raise InvalidInput(
            f"cannot read the time {str(value)[:40]!r}; use epoch seconds or 2025-03-31T14:00:00Z"
        )
    return seconds


def _parse_iso(text: str) -> float:
    try:
        moment = datetime.fromisoformat(text.strip().upper().replace("Z", "+00:00"))
        return (moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)).timestamp()
    except (ValueError, OverflowError):
        return math.nan


def _loosen(record: dict[str, Any]) -> None:
    """Accept the spellings that people and other tools use for the same value."""
    if isinstance(record.get("id"), int):
        record["id"] = str(record["id"])
    for name in ("timestamp", "expires"):
        if name in record:
            record[name] = parse_time(record[name] or 0)
    for name in ("tags", "file_refs"):
        if isinstance(record.get(name), str):
            record[name] = record[name].split(",")
    for name in _CHOICES.intersection(record):
        if isinstance(record[name], str):
            record[name] = record[name].strip().lower()


def check_values(record: dict[str, Any], levels: int = MAX_NESTING) -> None:
    """Refuses numbers and nesting that SQLite or the journal could not hold."""
    level: list[Any] = list(record.values())
    for _ in range(levels):
        below: list[Any] = []
        is_nested = False
        for value in level:
            if isinstance(value, str):
                continue
            if isinstance(value, _CONTAINERS):
                below += value.values() if isinstance(value, dict) else value
                is_nested = True
            elif isinstance(value, _NUMBERS) and not abs(value) < 2**63:
                raise InvalidInput("it holds a number that is not finite, or too large")
        if not is_nested:
            return
        level = below
    raise InvalidInput(f"it is nested more than {levels} levels deep")
