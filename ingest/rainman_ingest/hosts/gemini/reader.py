"""A Gemini CLI chat as events.

A message is written again, under the same id, whenever it changes. A compaction writes its summary
as a user's message, and then the messages that it keeps, under new ids. An older chat is
one JSON document.
"""

from __future__ import annotations

import hashlib
import io
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from rainman_core.system.patterns import pattern
from rainman_core.system.untyped import as_dict, as_dicts, as_text
from rainman_core.text.quoting import without_blocks
from rainman_ingest import events, paths
from rainman_ingest.events import Event
from rainman_ingest.hosts import turns
from rainman_ingest.hosts.gemini import (
    AFTER_SUMMARY,
    EDIT_TOOLS,
    HOST,
    SHELL_TOOL,
    outcome,
    typed_entries,
)
from rainman_ingest.hosts.lines import Record
from rainman_ingest.hosts.patches import Change
from rainman_ingest.hosts.transcripts import remember

_DENIED = "User denied execution"
_OWN_TOOL = pattern(r"(?:mcp_rainman_|rainman__)(\w+)")
_EXTERNAL = ("web_fetch", "google_web_search", "mcp_")


@dataclass
class Cursor(turns.Cursor):
    """`calls` holds the calls that have been read."""

    spoken: str = ""  # the latest message whose text has been read


class Reader(turns.TurnReader):
    prompt_mark = pattern(rb'"type": ?"user", ?"content": ?(?:"|\[\{"text")')
    _cursor: Cursor

    def __init__(self, file: BinaryIO, cursor: Cursor, subagent: bool = False) -> None:
        self._path, lines = as_text(getattr(file, "name", "")), as_lines(file)
        self._header = turns.header(lines)
        super().__init__(lines, cursor, subagent or self._header.get("kind") == "subagent")
        cursor.cwd = cursor.cwd or launch_folder(self._path)

    def _events(self, record: Record) -> Iterator[Event]:
        at = self._here(as_text(record.get("id")), as_text(record.get("timestamp")))
        if "$rewindTo" in record:
            yield from self._rewind(at, as_text(record["$rewindTo"]))
        elif _is_copy(record):
            if turns.text_of(record["content"]) == AFTER_SUMMARY:
                yield events.Compaction(**vars(at))
        elif record.get("type") == "gemini":
            yield from self._model_message(at, record)
        elif record.get("type") == "user" and at.uuid not in self._cursor.prompts:
            text = HOST.typed_text(
                turns.text_of(record.get("displayContent") or record.get("content"))
            )
            if text and not self._is_among_copies():
                # An editor's prompts are not among the typed either, but have no `displayContent`.
                is_from_cli = self._cursor.scripted or "displayContent" in record
                self._cursor.scripted = is_from_cli and not self._was_typed(text)
                yield from self._prompt(at, text)
        elif record.get("type") == "info" and record.get("content") == "Request cancelled.":
            yield from self._interrupt(at)

    def _agent_text(self, record: Record) -> str:
        return as_text(record.get("content"))

    def _needs_next(self, record: Record) -> bool:
        return record.get("type") == "user"

    @cached_property
    def _typed(self) -> list[Record]:
        return typed_entries(self._path)

    def _was_typed(self, text: str) -> bool:
        """Taken to be so for a chat that was copied out of its folder."""
        session = self._header.get("sessionId")
        return not launch_folder(self._path) or any(
            entry.get("sessionId") == session or entry.get("message") == text
            for entry in self._typed
        )

    def _is_among_copies(self) -> bool:
        """A new prompt is followed by the time of the update, and a copy by more of its kind."""
        following = self._reread(self._next_line)
        return "$patch" in following or _is_copy(following) or following.get("type") == "user"

    def _model_message(self, at: Event, record: Record) -> Iterator[Event]:
        cursor, calls = self._cursor, as_dicts(record.get("toolCalls"))
        if at.uuid != cursor.spoken and self._agent_text(record):
            cursor.spoken = at.uuid
            yield from self._speech(at, record, is_last=not calls)
        for call in calls:
            call_id = f"{at.uuid}:{as_text(call.get('id'))}"
            if call_id not in cursor.calls:
                self._working(at)
                if call.get("status") in ("success", "error", "cancelled"):
                    remember(cursor.calls, call_id, self._line)
                    yield from _tool_events(
                        self._here(call_id, as_text(call.get("timestamp"))), call
                    )


def as_lines(file: BinaryIO) -> BinaryIO:
    """An older chat as it would be written today, or else the file itself."""
    if not as_text(getattr(file, "name", "")).endswith(".json"):
        return file
    file.seek(0)
    try:
        chat = as_dict(json.loads(file.read().decode("utf-8-sig", "replace")))
    except (ValueError, RecursionError):
        return file
    records = [chat]
    for message in as_dicts(chat.pop("messages", None)):
        records += [message, {"$set": {}}]
    return io.BytesIO("".join(f"{json.dumps(record)}\n" for record in records).encode())


def launch_folder(transcript: str) -> str:
    """The folder above the chats has it in a file. Older ones are named by its hash."""
    above = Path(transcript).parent.parent
    try:
        if (marker := above / ".project_root").is_file():
            return marker.read_text("utf-8", "replace").strip() if transcript else ""
        near = [Path.cwd(), *Path.cwd().parents]
    except OSError:
        return ""
    return next((str(p) for p in near if hashlib.sha256(bytes(p)).hexdigest() == above.name), "")


def _is_copy(record: Record) -> bool:
    """The model's new messages hold a string."""
    return record.get("type") == "gemini" and isinstance(record.get("content"), list)


def _tool_events(at: Event, made: Record) -> Iterator[Event]:
    tool, arguments = as_text(made.get("name")), as_dict(made.get("args"))
    parts = (as_dict(part.get("functionResponse")) for part in as_dicts(made.get("result")))
    response = as_dict(next(filter(None, parts), {}).get("response"))
    result, shown = as_text(response.get("output")), as_dict(made.get("resultDisplay"))
    command = as_text(arguments.get("command")) if tool == SHELL_TOOL else ""
    shell = "PowerShell" if at.cwd[1:2] == ":" else "Bash"
    output, code = outcome(result) if command else (without_blocks(result, "hook_context"), None)
    if command and (folder := as_text(arguments.get("dir_path"))):
        at = replace(at, cwd=paths.resolve(at.cwd, folder))
    call = turns.tool_call(
        at,
        tool,
        as_text(response.get("error")) or output,
        action="edit" if tool in EDIT_TOOLS else "read" if tool == "read_file" else "other",
        path=as_text(shown.get("filePath") or arguments.get("file_path")),
        failed=made.get("status") != "success",
        external=tool.startswith(_EXTERNAL),
    )
    if own := _OWN_TOOL.fullmatch(tool):
        yield turns.own_tool(call, own[1])
    elif made.get("status") == "cancelled" and _DENIED in call.output:
        yield turns.refusal(at, call, shell, command)
    elif call.is_error:
        yield call
    elif command:
        yield turns.shell_run(
            call, shell, command, None if arguments.get("is_background") else code
        )
    elif tool in EDIT_TOOLS:
        new = as_text(arguments.get("new_string") or arguments.get("content"))
        created = bool(shown.get("isNewFile"))
        change = Change(call.path, as_text(arguments.get("old_string")), new, created)
        yield from turns.file_edits(call, [change], plans="/.gemini/tmp/")
    elif tool == "read_file":
        yield turns.file_read(call)
    elif tool == "write_todos":
        todos = as_dicts(arguments.get("todos"))
        tasks = ((as_text(todo.get("description")), as_text(todo.get("status"))) for todo in todos)
        yield turns.task_list(call, tasks)
    elif tool == "invoke_agent":
        read_only = arguments.get("agent_name") == "codebase_investigator"
        yield events.Subagent(**vars(call), read_only=read_only)
    else:
        yield call
