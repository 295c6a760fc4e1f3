"""Gemini CLI's sessions: tmp/PROJECT/chats/session-TIME-ID.jsonl."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from rainman_core.system.untyped import as_text
from rainman_ingest.hosts import turns
from rainman_ingest.hosts.gemini import NAME, config_folder
from rainman_ingest.hosts.gemini.reader import Cursor, Reader, launch_folder
from rainman_ingest.hosts.transcripts import Opening


class GeminiTranscripts(turns.TranscriptFiles):
    cursor_type = Cursor
    reader = staticmethod(Reader)

    def sessions(self) -> Iterator[tuple[str, str]]:
        found = Path(config_folder()).glob("tmp/*/chats/session-*.jsonl")
        for path in sorted(found, key=lambda path: path.name, reverse=True):
            yield str(path), launch_folder(str(path))

    def opening(self, path: str) -> Opening | None:
        header = turns.first_record(path)
        session_id = as_text(header.get("sessionId")) if "projectHash" in header else ""
        return Opening(NAME, session_id, as_text(header.get("startTime"))) if session_id else None


TRANSCRIPTS = GeminiTranscripts()
