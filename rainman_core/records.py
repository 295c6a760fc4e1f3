"""Records from outside (imports, a repository's files), checked and made regular."""

from __future__ import annotations

import math
from datetime import datetime, timezone

from rainman_core.errors import InvalidInput
from rainman_core.memory import CATEGORIES, FIELDS, LINK_TYPES, Memory, derive_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_NESTING = 32
_MAX_TIME = 1e11  # larger numbers are milliseconds: as seconds they would be past the year 5000
_TEMPLATE = vars(Memory(""))
_TYPES: dict[str, tuple[type, ...]] = {
    name: (int, float) if isinstance(_TEMPLATE[name], float) else (type(_TEMPLATE[name]),)
    for name in FIELDS
}
_ITEM_TYPES: dict[str, tuple[type, ...]] = {
    "tags": (str,),
    "file_refs": (str,),
    "keys": (str,),
    "uses": (int, float),
    "history": (dict,),
}
_TYPE_NAMES = {str: "text", list: "a list", dict: "an object", bool: "true or false"}
_ALIASES = {"files": "file_refs", "time": "timestamp"}
_KNOWN_NAMES = FIELDS | _ALIASES.keys() | {"linked_ids", "last_recalled"}
_SEARCH_RESULT_FIELDS = ("score", "explain")


def type_fault(record: dict[str, Any]) -> str:
    """Names the first field of the wrong type; empty if the record is sound."""
    if "content" not in record:
        return "it has no content"
    for name, value in record.items():
        expected = _TYPES.get(name)
        if expected and not isinstance(value, expected):
            return f"{name} must be {_TYPE_NAMES.get(expected[0], 'a number')}"
        items = _ITEM_TYPES.get(name)
        if items and not all(isinstance(item, items) for item in value):
            return f"each of {name} must be {_TYPE_NAMES.get(items[0], 'a number')}"
    return ""


def parse_record(raw: object) -> Memory:
    """A memory from JSON that anyone may have written. The caller assigns layer and trust."""
    if not isinstance(raw, dict):
        raise InvalidInput("a memory must be a JSON object")
    _check_nesting(raw)
    record = {_field_name(name): value for name, value in raw.items() if value is not None}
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
        return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp()
    except (ValueError, OverflowError):
        return math.nan


def _field_name(given: str) -> str:
    name = given.strip().lower()
    return _ALIASES.get(name, name) if name in _KNOWN_NAMES else given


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
    for name in ("category", "kind", "layer", "trust", "state", "sentiment"):
        if isinstance(record.get(name), str):
            record[name] = record[name].strip().lower()


def _check_nesting(record: dict[str, Any]) -> None:
    level: list[Any] = [record]
    for _ in range(MAX_NESTING):
        values = [
            value for node in level for value in (node.values() if isinstance(node, dict) else node)
        ]
        if any(isinstance(value, int | float) and not abs(value) < 2**63 for value in values):
            raise InvalidInput("it holds a number that is not finite, or too large")
        level = [value for value in values if isinstance(value, dict | list)]
        if not level:
            return
    raise InvalidInput(f"it is nested more than {MAX_NESTING} levels deep")
