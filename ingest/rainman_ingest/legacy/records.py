"""What rainman-memory says through `source` and `metadata`, put into our own fields."""

from __future__ import annotations

from collections import defaultdict

from rainman_core.memory import Memory
from rainman_core.model import marks
from rainman_core.shell.errors import find_errors

_IN_BULK = ("git:", "ingest:")
# Commits, and its hooks' notes that a file was read or edited: things to look up, not lessons.
_REFERENCES = (*_IN_BULK, "hook:git:", "hook:post_tool_use:Read", "hook:post_tool_use:Edit")
_OWN_TRUST = (
    (_IN_BULK, "ingested"),
    (("mcp", "hook:session_end", "hook:git:"), "agent"),
    (("hook:",), "observed"),
)


def _is_legacy_record(raw: object) -> bool:
    """Ours always say their kind."""
    return isinstance(raw, dict) and "kind" not in raw and str(raw.get("id")).startswith("rm_")


class Translator:
    """Takes one file's records in order, since a successor comes after what it replaces."""

    def __init__(self, *, own: bool) -> None:
        self._own = own
        self._replaced: defaultdict[str, list[str]] = defaultdict(list)

    def adapt(self, memory: Memory, raw: object) -> None:
        if _is_legacy_record(raw):
            self.translate(memory)

    def translate(self, memory: Memory) -> None:
        memory.trust = self._trust(memory.source)
        if memory.source.startswith(_REFERENCES):
            memory.kind = "reference"
        successor = memory.metadata.get("superseded_by")
        if successor:
            memory.state = "superseded"
            self._replaced[str(successor)].append(memory.id)
        elif memory.metadata.get("quarantined"):
            memory.state = "archived"
            memory.keys.append(marks.AWAITS_REVIEW)
        memory.links |= dict.fromkeys(self._replaced.pop(memory.id, ()), "supersedes")
        revisions = memory.metadata.get("revisions")
        if isinstance(revisions, list):
            memory.history = [each for each in revisions if isinstance(each, dict)]
        _make_card(memory)

    def _trust(self, source: str) -> str:
        """Another person's file can lower its own trust, and never raise it."""
        if not self._own:
            return "ingested" if source.startswith(_IN_BULK) else "team"
        return next((level for starts, level in _OWN_TRUST if source.startswith(starts)), "user")


def _make_card(memory: Memory) -> None:
    """A solved pair answers to its error, which brings up the fix when it returns."""
    experience = memory.metadata.get("experience")
    if not isinstance(experience, dict):
        return
    # The problem is the command, a dash, and the start of its output.
    output = str(experience.get("problem"))[:5_000].split(" — ", 1)[-1]
    memory.form = "card"
    memory.keys = [line.key for line in find_errors(output)] if experience.get("fix") else []
    memory.provisional = experience.get("outcome") != "resolved"
