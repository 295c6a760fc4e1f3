"""Reading the parts of a fix card, which are stored in a memory's metadata."""

from __future__ import annotations

from rainman_core.system.untyped import as_dict, as_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rainman_core.memory import Memory

CARD = "card"  # the metadata key


class StoredCard:
    """Imported memories can hold anything, so a part of the wrong type counts as empty."""

    def __init__(self, parts: dict[str, Any]) -> None:
        self.parts = parts
        self.error = as_text(parts.get("error"))
        self.message = as_text(parts.get("message"))  # the error without its file or test
        self.test = as_text(parts.get("test"))
        self.fix = as_text(parts.get("fix"))
        self.has_advice = bool(self.fix or parts.get("tried") or parts.get("status") == "flaky")


def card_of(memory: Memory) -> StoredCard | None:
    parts = as_dict(memory.metadata.get(CARD))
    return StoredCard(parts) if parts else None
