"""Copilot CLI's sessions: session-state/ID/events.jsonl."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from rainman_core.system.untyped import as_dict, as_text
from rainman_ingest.hosts import turns
from rainman_ingest.hosts.copilot import NAME, config_folder
from rainman_ingest.hosts.copilot.reader import Cursor, Reader
from rainman_ingest.hosts.lines import Record
from rainman_ingest.hosts.transcripts import Opening


class CopilotTranscripts(turns.TranscriptFiles):
    cursor_type = Cursor
    reader = staticmethod(Reader)

    def sessions(self) -> Iterator[tuple[str, str]]:
        found = filter(Path.is_file, Path(config_folder()).glob("session-state/*/events.jsonl"))
        for path in sorted(map(str, found), key=os.path.getmtime, reverse=True):
            yield path, as_text(as_dict(_start(path).get("context")).get("cwd"))

    def opening(self, path: str) -> Opening | None:
        start = _start(path)
        session_id = as_text(start.get("sessionId"))
        return Opening(NAME, session_id, as_text(start.get("startTime"))) if session_id else None


TRANSCRIPTS = CopilotTranscripts()


def _start(path: str) -> Record:
    record = turns.first_record(path)
    return as_dict(record.get("data")) if record.get("type") == "session.start" else {}
