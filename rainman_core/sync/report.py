"""What a sync did, or would do."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from rainman_core.project.describe import one_line
from rainman_core.sync.changes import Change

_LISTED = 20


@dataclass
class Report:
    scope: str
    pulled: int = 0
    pushed: int = 0
    deleted: int = 0
    refused: int = 0
    notices: list[str] = field(default_factory=list)
    outgoing: list[str] = field(default_factory=list)  # the first few, for a dry run
    erased: bool = False  # forgotten text has left the remote, so cached copies must go too

    def count_arrival(self, change: Change, *, was_here: bool) -> None:
        if change.op == "put":
            self.pulled += 1
        elif change.op == "drop" and was_here and not change.forgets:
            self.deleted += 1

    def count_outgoing(self, change: Change) -> None:
        if change.op != "note":
            self.pushed += 1
            if len(self.outgoing) < _LISTED:
                what = change.body.get("content") or ("forgotten" if change.forgets else "removed")
                self.outgoing.append(f"{change.id}  {one_line(what, 100)}")

    def note_conflict(self, memory_id: str) -> None:
        if len(self.notices) < _LISTED:
            self.notices.append(
                f"the memory {memory_id} was reworded on two machines, and one text is now only in"
                f" its history; see `rainman show {memory_id}`"
            )

    def refuse(self, memory_id: str, why: str) -> None:
        self.refused += 1
        if self.refused <= _LISTED:
            self.notices.append(f"the memory {one_line(memory_id, 40)} was left out: {why}")

    def to_dict(self) -> dict[str, Any]:
        names = ("scope", "pulled", "pushed", "deleted", "refused", "notices")
        return {name: getattr(self, name) for name in names}
