"""Codex's sessions: sessions/YEAR/MONTH/DAY/rollout-TIME-ID.jsonl, a subagent's among them."""

from __future__ import annotations

from collections.abc import Iterator

from rainman_core.system.untyped import as_dict, as_text
from rainman_ingest.hosts import turns
from rainman_ingest.hosts.codex import NAME, is_subagent, rollouts, session_meta
from rainman_ingest.hosts.codex.reader import Cursor, Reader
from rainman_ingest.hosts.transcripts import Opening


class CodexTranscripts(turns.TranscriptFiles):
    cursor_type = Cursor
    reader = staticmethod(Reader)

    def sessions(self) -> Iterator[tuple[str, str]]:
        for path in rollouts():
            if not is_subagent(session := session_meta(path)):
                yield path, as_text(session.get("cwd"))

    def opening(self, path: str) -> Opening | None:
        session_id = self.identify(path)[0]
        time = as_text(session_meta(path).get("timestamp"))
        return Opening(NAME, session_id, time) if session_id else None

    def identify(self, path: str) -> tuple[str, str]:
        session = session_meta(path)
        own = as_text(session.get("id"))
        if not is_subagent(session):
            return own, ""
        spawn = as_dict(as_dict(session["source"]["subagent"]).get("thread_spawn"))
        parent = session.get("parent_thread_id") or spawn.get("parent_thread_id")
        return as_text(parent) or own, own


TRANSCRIPTS = CodexTranscripts()
