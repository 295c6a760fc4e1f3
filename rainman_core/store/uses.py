"""Recent uses, logged without a lock so that a recall never waits for a writer."""

from __future__ import annotations

import json
import os

from rainman_core.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from rainman_core.memory import Memory

KEPT_USES = 20
FOLD_AT_BYTES = 8_000


def add_use(memory: Memory, at: float) -> None:
    """Count a use once, however often it is applied."""
    if at not in memory.uses and (len(memory.uses) < KEPT_USES or at > min(memory.uses)):
        memory.uses = sorted([*memory.uses, at])[-KEPT_USES:]
        memory.recall_count += 1


class UseLog:
    """Readers lay these uses over the records, until they are folded into the journal."""

    def __init__(self, folder: str) -> None:
        self.path = os.path.join(folder, "uses.jsonl")
        self._folding = os.path.join(folder, "uses.folding.jsonl")
        self._stamp = ""
        self.pending: dict[str, list[float]] = {}

    def refresh(self) -> None:
        stamp = files.stamp(self.path) + files.stamp(self._folding)
        if stamp != self._stamp:
            self._stamp, self.pending = stamp, {}
            for entry in files.read_json_lines(self.path) + files.read_json_lines(self._folding):
                for memory_id in entry.get("ids", ()):
                    self.pending.setdefault(memory_id, []).append(entry["at"])

    def record(self, ids: Iterable[str], at: float) -> bool:
        """Log a use, and say whether the log is due to be folded."""
        line = json.dumps({"at": at, "ids": list(ids)})
        return files.append_line(self.path, line) > FOLD_AT_BYTES

    def fold(self, store: Callable[[list[str]], object]) -> None:
        """Have `store` write the memories with these ids. The caller holds the layer's lock.

        The log is set aside first, so that a use that is logged meanwhile starts a new one.
        """
        if os.path.exists(self.path) and not os.path.exists(self._folding):
            os.replace(self.path, self._folding)
        self.refresh()
        store(list(self.pending))
        files.remove(self._folding)

    def apply(self, memory: Memory) -> None:
        for at in self.pending.get(memory.id, ()):
            add_use(memory, at)
