"""Reading values whose type nobody promised us. One of another type counts as empty."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def as_dict(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_dicts(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def encodable(text: str) -> str:
    """Without lone surrogates, which JSON and command lines can hold and SQLite refuses."""
    return text.encode("utf-8", "replace").decode()
