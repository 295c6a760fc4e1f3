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
        self.instead = as_text(parts.get("instead"))  # the fix, where it is to run another command
        # Version 1 often paired an error with an edit that had nothing to do with it.
        self.is_reliable = parts.get("version") != 1 or self.fix == f"run `{self.instead}` instead"

    @property
    def added(self) -> dict[str, list[str]]:
        """The starts of some lines that the fix put into each file."""
        listed = as_dict(self.parts.get("added")).items()
        return {file: list(map(as_text, lines)) for file, lines in listed if type(lines) is list}


def card_of(memory: Memory) -> StoredCard | None:
    parts = as_dict(memory.metadata.get(CARD))
    return StoredCard(parts) if parts else None
