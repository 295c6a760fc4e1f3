"""A card's parts, and the memory that they make."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, fields
from typing import Any

from rainman_core.memory import IMPORTANCE, Memory
from rainman_core.model.cards import CARD, card_of

VERSION = 1

OPEN = "open"  # no fix is known
UNVERIFIED = "unverified"
VERIFIED = "verified"
RETURNED = "returned"  # the error came back after the fix
DISPUTED = "disputed"  # the user pushed back
FLAKY = "flaky"

_DOUBTS = {
    UNVERIFIED: "not verified",
    RETURNED: "worked once, but the error came back",
    DISPUTED: "not verified: the user was not satisfied",
}
_SHOWN_ATTEMPTS = 3


@dataclass
class Card:
    """Stored as `metadata["card"]`. Every text in it is redacted, and quoted from the session."""

    command: str = ""  # what failed
    run: str = ""  # the same, as `Run.name`
    complaint: str = ""  # or what the user said was wrong
    error: str = ""
    message: str = ""  # the error without its file or test
    test: str = ""
    fingerprints: list[str] = field(default_factory=list)  # of this error and those beside it
    tried: list[str] = field(default_factory=list)
    fix: str = ""
    files: list[str] = field(default_factory=list)
    instead: str = ""  # the fix, where it is to run another command
    earlier_fix: str = ""  # one that the error outlived
    bypass: str = ""
    cause: str = ""
    status: str = OPEN
    proof: str = ""  # what verified it
    fixed_at: float = 0.0  # when it first had a fix
    version: int = VERSION

    @classmethod
    def load(cls, stored: dict[str, Any]) -> Card:
        """Imported memories can hold anything, so a part of the wrong type is left out."""
        card = cls()
        for part in fields(cls):
            value = stored.get(part.name)
            if isinstance(value, type(getattr(card, part.name))):
                setattr(card, part.name, list(map(str, value)) if type(value) is list else value)
        return card

    @classmethod
    def of(cls, memory: Memory) -> Card | None:
        """None for any other memory, and for a card that someone has since reworded."""
        stored = card_of(memory)
        card = cls.load(stored.parts) if stored else None
        return card if card and memory.trust == "observed" and not memory.history else None

    def note_dead_end(self, attempt: str) -> None:
        if attempt and attempt not in self.tried:
            self.tried = [*self.tried, attempt][-_SHOWN_ATTEMPTS:]

    def text(self) -> str:
        """The most needed first, since a push may be cut short."""
        lines = [
            self._problem(),
            self._remedy(),
            self.tried and "Did not work: " + " | ".join(self.tried),
            self.bypass and f"Bypassed, which is no fix: {self.bypass}",
            self.cause and f'The agent said: "{self.cause}"',
            self.earlier_fix and f"An earlier fix: {self.earlier_fix}",
        ]
        return "\n".join(line for line in lines if isinstance(line, str) and line)

    def _problem(self) -> str:
        said = [f'The user reported: "{self.complaint}"'] if self.complaint else []
        if self.command:
            return "\n".join([f"`{self.command}` failed: {self.error}", *said])
        return "\n".join(said + [self.error] * (self.error not in self.complaint))

    def _remedy(self) -> str:
        if self.status == FLAKY:
            return "Flaky: it passed when run again with nothing changed."
        if not self.fix:
            return f"Later {self.proof}; the fix was not seen." if self.proof else "No fix found."
        return f"Fix ({_DOUBTS.get(self.status) or f'verified: {self.proof}'}): {self.fix}"

    def write_to(self, memory: Memory) -> None:
        memory.content = self.text()
        memory.category = "solution" if self.fix else "failure"
        memory.importance = IMPORTANCE[memory.category]
        memory.provisional = self.status not in (VERIFIED, FLAKY)
        memory.file_refs = list(self.files)
        keys = [f"error:{fingerprint}" for fingerprint in self.fingerprints]
        keys += [f"run:{self.run}"] if self.run else []
        keys += [f"test:{self.test}"] if self.test else []
        others = [key for key in memory.keys if not key.startswith(("error:", "run:", "test:"))]
        memory.keys = keys + others
        memory.metadata[CARD] = asdict(self)

    def to_memory(self, memory_id: str) -> Memory:
        memory = Memory("", id=memory_id, form="card", trust="observed")
        self.write_to(memory)
        return memory
