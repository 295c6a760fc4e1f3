"""Whether a journal's entry can be applied. One that cannot is damage, and costs only its line."""

from __future__ import annotations

from rainman_core.memory import CATEGORIES, KINDS, STATES, TRUST_LEVELS
from rainman_core.model.records import check_values, type_fault
from rainman_core.system.errors import InvalidInput

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_NESTING = 128  # more than validation lets in, and less than orjson can write again
_LAST_CLOCK = 2**62  # it must be able to rise
_CHOICES = (("category", CATEGORIES), ("kind", KINDS), ("state", STATES), ("trust", TRUST_LEVELS))


def is_sound(entry: dict[str, Any]) -> bool:
    operation, clock = entry.get("op"), entry.get("clock")
    if not (isinstance(operation, str) and isinstance(clock, int) and clock < _LAST_CLOCK):
        return False
    try:
        check_values(entry, MAX_NESTING)
    except InvalidInput:
        return False
    if operation == "put":
        record = entry.get("memory")
        return isinstance(record, dict) and bool(record.get("id")) and _is_record(record)
    if operation == "note":
        note = entry.get("note") or {}
        fields = note.get("fields", {}) if isinstance(note, dict) else None
        return isinstance(fields, dict) and _is_record({"content": ""} | fields)
    return operation != "drop" or isinstance(entry.get("blocks", []), list)


def _is_record(record: dict[str, Any]) -> bool:
    if type_fault(record):
        return False
    for name, choices in _CHOICES:
        if name in record and record[name] not in choices:
            return False
    return all(isinstance(kind, str) for kind in record.get("links", {}).values())
