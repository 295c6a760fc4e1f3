"""What an ingest tells its caller: how far it is, and in the end what it did."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

Progress = Callable[[int, int], None]  # done, and of how many


@dataclass
class Report:
    written: int = 0  # new, or changed in place
    retired: int = 0
    renamed: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)

    def skip(self, reason: str, example: str = "") -> None:
        self.skipped[reason] += 1
        self.examples.setdefault(reason, example)


def no_progress(done: int, total: int) -> None:
    """For runs that nobody watches."""
