"""A recalled memory, with the arithmetic behind its score."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from rainman_core.memory import Memory

USED_SHARE = 0.9


class Hit:
    def __init__(self, memory: Memory, score: float, explain: dict[str, Any]) -> None:
        self.memory = memory
        self.score = score
        self.explain = explain
        self.project = ""  # its folder, if the hit is from another project

    def excerpt(self, size: int) -> str:
        """At most `size` characters of the content, from around the words that matched."""
        from rainman_core.search.excerpts import excerpt

        # A conversation's outcome comes first, and it is often the rejected idea that matches.
        terms = {} if self.memory.form == "conversation" else self.explain.get("terms", {})
        return excerpt(self.memory.content, terms, size)

    def to_dict(self) -> dict[str, Any]:
        elsewhere = {"project": self.project} if self.project else {}
        return self.memory.to_dict() | {"score": self.score, "explain": self.explain} | elsewhere

    def __repr__(self) -> str:
        return f"Hit({self.memory!r}, score={self.score:.3f})"


def used(hits: Sequence[Hit]) -> list[Memory]:
    """What an asked recall counts as used: its best hit, and any that is nearly as good.

    The rest are mostly wrong, and would rise with each recall that they happened to pad. One
    that ranks lower only for being like the best is as good.
    """
    least = USED_SHARE * max((hit.score for hit in hits), default=0.0)
    return [
        hit.memory
        for hit in hits
        if hit.score >= least * hit.explain.get("factors", {}).get("crowd", 1.0)
    ]
