"""What the hosts whose hooks imitate Claude Code's have in common. Their hooks import this."""

from __future__ import annotations

import os
from abc import abstractmethod

from rainman_core.system.untyped import as_dict, as_text
from rainman_core.text.quoting import without_blocks
from rainman_ingest.hosts import HookEvent, Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rainman_ingest.hosts import Kind

_LONGEST_SUMMARY_BYTES = 1 << 20


class Dialect(Host):
    name: str
    kinds: dict[str, Kind]
    work_marks: tuple[bytes, ...]  # found in a transcript's prompts and finished tool calls
    notice_kinds: tuple[Kind, ...] = ("session_start", "prompt", "tool_use")

    def parse(self, payload: dict[str, Any], legacy_name: str = "") -> HookEvent | None:
        def text(field: str) -> str:
            return as_text(payload.get(field))

        if (name := text("hook_event_name")) not in self.kinds:
            return None
        hook = HookEvent(self.name, self.kinds[name], name, payload, is_awaited=True)
        hook.session_id, hook.agent_id, hook.cwd = text("session_id"), text("agent_id"), text("cwd")
        hook.transcript = text("transcript_path")
        hook.installation = os.environ.get("CLAUDE_PLUGIN_ROOT", "")
        hook.reaches_model = hook.kind != "pre_compact"
        self.place(hook)
        hook.shows_notices = hook.kind in self.notice_kinds and not hook.agent_id
        if hook.kind == "session_start" and text("source") in ("resume", "fork", "compact"):
            hook.start = "compact" if text("source") == "compact" else "resume"
        elif hook.kind == "prompt" and not hook.agent_id:
            typed = self.typed_text(text("prompt"))
            # These commands act as the user, and here the agent's own prompts look the same.
            hook.prompt = "" if typed.startswith("/rainman:") else typed
        elif hook.kind in ("before_tool", "tool_use"):
            self.add_tool_use(hook, text("tool_name"), as_dict(payload.get("tool_input")))
        return hook

    @abstractmethod
    def place(self, hook: HookEvent) -> None:
        """Add what this host's payloads leave out about the session."""

    @abstractmethod
    def add_tool_use(self, hook: HookEvent, tool: str, arguments: dict[str, Any]) -> None: ...

    def typed_text(self, text: str) -> str:
        """A prompt without what was added to it; empty if a machine wrote it all."""
        return without_blocks(text).strip()

    def has_gone_on(self, transcript: str, size: int) -> bool:
        added = read_bytes(transcript, size, _LONGEST_SUMMARY_BYTES)
        return len(added) == _LONGEST_SUMMARY_BYTES or any(m in added for m in self.work_marks)


def read_bytes(path: str, start: int, most: int) -> bytes:
    """Empty if there is no such file. A negative `start` counts from the end."""
    try:
        with open(path, "rb") as stream:
            stream.seek(start if start >= 0 else max(0, os.path.getsize(path) + start))
            return stream.read(most)
    except (OSError, ValueError):
        return b""


def home_folder(variable: str, *default: str) -> str:
    return os.path.expanduser(os.environ.get(variable, "").strip() or os.path.join("~", *default))


def is_plain_id(text: str) -> bool:
    """Whether an id from outside may name a file."""
    return text.isascii() and text.replace("-", "").isalnum()


def add_edits(hook: HookEvent, written: dict[str, str]) -> None:
    """`written` has the new text of each file that the call changes."""
    hook.edited = tuple(os.path.join(hook.cwd, path) for path in written if path)
    hook.path = next(iter(hook.edited), "")
    hook.written = next(iter(written.values()), "")
