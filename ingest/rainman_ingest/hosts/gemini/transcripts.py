"""Gemini CLI's sessions: tmp/PROJECT/chats/session-TIME-ID.jsonl, or formerly .json."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from rainman_core.system.untyped import as_text
from rainman_ingest.hosts import turns
from rainman_ingest.hosts.gemini import NAME, config_folder
from rainman_ingest.hosts.gemini.reader import Cursor, Reader, as_lines, launch_folder
from rainman_ingest.hosts.transcripts import Opening


class GeminiTranscripts(turns.TranscriptFiles):
    cursor_type = Cursor
    reader = staticmethod(Reader)

    def sessions(self) -> Iterator[tuple[str, str]]:
        found = Path(config_folder()).glob("tmp/*/chats/session-*.json*")
        # Gemini CLI leaves the original when it converts a chat, or renames its folder.
        chats = {
            (path.stem, launch_folder(str(path))): str(path)
            for path in sorted(found)
            if path.suffix in (".json", ".jsonl")
        }
        for (_, folder), path in sorted(chats.items(), reverse=True):
            yield path, folder

    def opening(self, path: str) -> Opening | None:
        try:
            with open(path, "rb") as file:
                header = turns.header(as_lines(file))
        except OSError:
            return None
        session_id = as_text(header.get("sessionId")) if "projectHash" in header else ""
        return Opening(NAME, session_id, as_text(header.get("startTime"))) if session_id else None


TRANSCRIPTS = GeminiTranscripts()
