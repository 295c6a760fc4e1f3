"""What was learned and pushed in each session.

A log holds ids and numbers, never text. The words of each push are kept in a file beside it.

Appends are not atomic on Windows, so two hooks at once can lose a line there.
"""

from __future__ import annotations

import json
import os

from rainman_core.project import state_files
from rainman_core.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from rainman_core.project.environment import Environment

BRIEF_SUFFIX = ".brief.json"
REASONS = {
    "startup": "at start-up",
    "recovery": "after a compaction",
    "summary": "to the summariser",
    "prompt": "for a prompt",
    "error": "for a returning error",
    "file": "for a file",
    "subagent": "to a subagent",
    "guard": "for /rainman:guard",
    "command": "for a /rainman: command",
}
CUED = ("prompt", "error", "file")  # the reasons that depend on what happened in the session
REPLIES = ("guard", "command")  # the user asked for these
GUARD_OUTCOMES = {"denied": "stopped a call", "asked": "asked you about a repeated call"}
SHOWN_EVENTS = ("push", "learn", "guard")


def safe_name(given: str) -> str:
    """A session's or an agent's id comes from outside, and names a file."""
    return "".join(c if c.isascii() and c.isalnum() else "-" for c in given[:100]) or "unknown"


class SessionLog:
    """Entries have `at` and `event`.

    Besides `SHOWN_EVENTS` there are "window" for a new context, "outcome" for what followed a
    pushed fix, and "wrong", "review" and "forget" for what the user typed.
    """

    def __init__(self, env: Environment, session_id: str) -> None:
        self._env = env
        self.session_id = safe_name(session_id)

    def path(self, suffix: str = ".jsonl") -> str:
        return state_files.path(self._env, state_files.ACTIVITY, self.session_id + suffix)

    def entries(self) -> list[dict[str, Any]]:
        return files.read_json_lines(self.path())

    def record(self, event: str, *, kept: dict[str, Any] | None = None, **details: object) -> None:
        self._env.state_dir()
        at = round(self._env.now(), 3)
        entry: dict[str, Any] = {"at": at, "event": event}
        entry.update((name, value) for name, value in details.items() if value)
        files.append_line(self.path(), json.dumps(entry, separators=(",", ":")))
        if kept:
            files.write_json(self._kept_path(entry), {"version": 1} | kept)

    def kept(self, entry: dict[str, Any]) -> dict[str, Any]:
        """An entry's `text`, its `cause`, and its `memories` as they were then, by their ids.

        Empty if they were not kept, or are no longer.
        """
        kept = files.read_json(self._kept_path(entry))
        return kept if isinstance(kept, dict) else {}

    def _kept_path(self, entry: dict[str, Any]) -> str:
        why = entry.get("why", "")  # one moment can have several pushes, but one recovery
        which = (
            "" if why == "recovery" else safe_name("-".join(["", why, *entry.get("ids", ())[:1]]))
        )
        return self.path(f".{round(entry['at'] * 1_000)}{which}{BRIEF_SUFFIX}")

    def pushes(self) -> list[dict[str, Any]]:
        return [entry for entry in self.entries() if entry.get("event") == "push"]

    def window(self, agent: str = "") -> tuple[set[str], float]:
        """The ids that this agent was given since its context last started afresh, and when."""
        ids: set[str] = set()
        since = 0.0
        for entry in self.entries():
            if entry.get("agent", "") == agent:
                if entry.get("event") == "window":
                    ids, since = set(), entry["at"]
                elif entry.get("event") == "push":
                    ids.update(entry.get("ids", ()))
        return ids, since


def session_logs(env: Environment) -> Iterator[SessionLog]:
    """Every session's log, most lately active first."""
    folder = state_files.path(env, state_files.ACTIVITY)
    paths = [path for path in files.list_folder(folder) if path.endswith(".jsonl")]
    for path in sorted(paths, key=os.path.getmtime, reverse=True):
        yield SessionLog(env, os.path.basename(path).removesuffix(".jsonl"))


def recent_activity(env: Environment, limit: int, session: str = "") -> list[dict[str, Any]]:
    """The latest `SHOWN_EVENTS`, oldest first, of sessions whose id starts with `session`."""
    blank: dict[str, Any] = {"ids": [], "why": "", "chars": 0, "agent": ""}
    entries = [
        blank | entry | {"session": log.session_id}
        for log in session_logs(env)
        if log.session_id.startswith(session)
        for entry in log.entries()
        if entry.get("event") in SHOWN_EVENTS
    ]
    return sorted(entries, key=lambda entry: entry["at"])[-limit:]
