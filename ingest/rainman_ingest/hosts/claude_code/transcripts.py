"""Claude Code's sessions: SESSION.jsonl, and beside it SESSION/subagents/agent-ID.jsonl."""

from __future__ import annotations

import os
from pathlib import Path

from rainman_core.project.project import Project
from rainman_core.system.patterns import pattern
from rainman_core.system.untyped import as_dict, as_text
from rainman_ingest.hosts.claude_code import NAME, folders, subagents_folder
from rainman_ingest.hosts.claude_code.fields import content_blocks
from rainman_ingest.hosts.claude_code.instructions import moved_memory_folder
from rainman_ingest.hosts.claude_code.payloads import payload_events
from rainman_ingest.hosts.claude_code.reader import Cursor, Reader, is_subagent_transcript
from rainman_ingest.hosts.lines import read_records
from rainman_ingest.hosts.transcripts import Opening, PastSessions, Transcripts

_UUID = pattern(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class ClaudeCodeTranscripts(Transcripts):
    cursor_type = Cursor
    reader = staticmethod(Reader)
    hook_events = staticmethod(payload_events)
    has_past_sessions = staticmethod(folders.has_past_sessions)

    def find(self, project: Project) -> PastSessions:
        found, roots = PastSessions(), project.checkouts()
        for folder in folders.project_folders(roots):
            starts = {path: folders.first_record(path) for path in folders.transcripts_in(folder)}
            ours = [path for path in starts if project.owns(starts[path].get("cwd"), roots)]
            found.transcripts += ours
            # Notes do not say whose they are, so a folder shared with a namesake is left alone.
            named = os.path.normcase(os.path.basename(folder)) in folders.slugs(roots)
            if (ours or named) and len(ours) == sum(map(bool, starts.values())):
                found.note_folders.append(os.path.join(folder, "memory"))
        found.note_folders += filter(None, [moved_memory_folder(project)])
        return found

    def opening(self, path: str) -> Opening | None:
        if not (record := folders.first_record(path)):
            return None
        # A fork's first records name its parent, so the file's name leads unless it was changed.
        name = Path(path).stem
        session_id = name if _UUID.fullmatch(name) else as_text(record.get("sessionId")) or name
        return Opening(NAME, session_id, as_text(record.get("timestamp")))

    def identify(self, path: str) -> tuple[str, str]:
        file = Path(path).absolute()
        if not is_subagent_transcript(file):
            return file.stem, ""
        session = file.parents[file.parent.name == "subagents"]
        return session.name, file.stem.removeprefix("agent-")

    def subagent_transcripts(self, path: str) -> list[str]:
        return sorted(map(str, Path(subagents_folder(path)).glob("agent-*.jsonl")))

    def agent_sent(self, path: str, prompt: str) -> bool:
        if not os.path.isfile(path):
            return False
        wanted = prompt.split()
        with open(path, "rb") as file:
            return any(
                as_text(as_dict(block.get("input")).get(name)).split() == wanted
                for _, _, record in read_records(file, 0)
                for block in content_blocks(as_dict(record.get("message")).get("content"))
                for name in ("prompt", "message")
            )


TRANSCRIPTS = ClaudeCodeTranscripts()
