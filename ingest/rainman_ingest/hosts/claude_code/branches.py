"""Rewinds. Claude Code writes no record of one, but the next message branches off further back.

Parallel tool calls and compactions branch too, but never from before a prompt.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from rainman_core.system.untyped import as_dict, as_text
from rainman_ingest.hosts.lines import Record

_MOST_PROMPTS = 200


@dataclass
class Start:
    """Where a prompt that still stands began."""

    uuid: str
    time: float
    after: list[str]  # its parent, where the terminal goes back to, and the reply, where SDKs do


@dataclass
class Branches:
    starts: list[Start] = field(default_factory=list)
    reply: str = ""  # the agent's latest record, if no prompt has followed it
    # A resumed session's hooks write before its prompt: their latest record, and where they began.
    side: tuple[str, str] = ("", "")
    opening: str = ""  # the first turn's prompt, until a compaction

    def note(self, record: Record) -> None:
        """Any record but a user's."""
        uuid = as_text(record.get("uuid"))
        if record.get("subtype") == "compact_boundary":
            self.opening = ""
        elif record.get("type") == "assistant":
            self.reply = uuid
        elif uuid and self._replaced_by(record) is not None:
            self.side = uuid, self._parent(record)

    def note_prompt(self, record: Record, time: float) -> None:
        uuid = as_text(record.get("uuid"))
        if "parentUuid" in record and all(start.uuid != uuid for start in self.starts):
            after = [as_text(record["parentUuid"]), *filter(None, [self.reply])]
            self.starts = [*self.starts[-_MOST_PROMPTS:], Start(uuid, time, after)]
            self.opening = uuid if _is_first_turn(record) else self.opening
        self.reply = ""

    def rewound_since(self, message: Record) -> float | None:
        """The time of the earliest prompt that this message takes the place of, if any."""
        uuids, at = [start.uuid for start in self.starts], self._replaced_by(message)
        if _is_first_turn(message) and self.opening in uuids:
            at = uuids.index(self.opening)  # with nothing left to follow, it follows what is gone
        if at is None or message.get("uuid") in uuids:
            return None
        gone, self.starts = self.starts[at], self.starts[:at]
        self.reply = "".join(gone.after[1:])
        return gone.time

    def _replaced_by(self, record: Record) -> int | None:
        parent = self._parent(record) if "parentUuid" in record else None
        return next((at for at, start in enumerate(self.starts) if parent in start.after), None)

    def _parent(self, record: Record) -> str:
        parent = as_text(record.get("parentUuid"))
        return self.side[1] if parent == self.side[0] else parent


def _is_first_turn(record: Record) -> bool:
    return as_dict(record.get("turnPosition")).get("turnIndex") == 1
