"""Stream a transcript as events, from where the last reading stopped."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, BinaryIO

from rainman_core.shell.runs import parse
from rainman_core.system.untyped import as_dict, as_text
from rainman_ingest import events, paths
from rainman_ingest.events import Event
from rainman_ingest.hosts import transcripts
from rainman_ingest.hosts.claude_code import SCRIPTED_ENTRYPOINTS, SHELLS, background, skim
from rainman_ingest.hosts.claude_code.branches import Branches
from rainman_ingest.hosts.claude_code.fields import block_texts, content_blocks
from rainman_ingest.hosts.claude_code.machine_text import NOTIFICATION, without_added_text
from rainman_ingest.hosts.claude_code.tools import tool_event
from rainman_ingest.hosts.claude_code.user_text import user_event
from rainman_ingest.hosts.lines import Record, bounded, marked_lines, read_records, record_at
from rainman_ingest.hosts.transcripts import MOST_PENDING, epoch, remember


@dataclass
class Cursor(transcripts.Cursor):
    """What is pending is kept as offsets, so this holds no session text."""

    time: float = 0.0
    cwd: str = ""
    branch: str = ""
    entrypoint: str = ""
    moved_to: str = ""  # where the shell really is, if the records do not say
    calls: dict[str, int] = field(default_factory=dict)  # awaiting their result, by id
    background: dict[str, tuple[str, int]] = field(default_factory=dict)  # task: call id, offset
    reply: list[int] = field(default_factory=list)  # agent text since the last tool call
    turn: str = ""  # the agent's latest record in a turn that has not ended
    turn_is_over: bool = False
    queued: list[int] = field(default_factory=list)
    delivered: list[int] = field(default_factory=list)  # taken from the queue in mid-turn
    branches: Branches = field(default_factory=Branches)


def is_subagent_transcript(path: str | os.PathLike[str]) -> bool:
    return os.path.basename(path).startswith("agent-")


class Reader:
    def __init__(self, file: BinaryIO, cursor: Cursor, subagent: bool = False) -> None:
        self._file = file
        self._cursor = cursor
        self._subagent = subagent

    def batches(self) -> Iterator[list[Event]]:
        """The events of each line. The cursor can be saved between any two batches."""
        cursor = self._cursor
        for start, end, record in read_records(self._file, cursor.offset):
            batch = list(self._events(record, start))
            cursor.offset = end
            yield batch
        if cursor.turn_is_over:
            yield list(self.end_turn())

    def end_turn(self, interrupted: bool = False) -> Iterator[Event]:
        """Close the open turn, if any. Older releases write nothing when the agent stops."""
        cursor = self._cursor
        if cursor.turn:
            texts = (block_texts(_content(self._reread(offset))) for offset in cursor.reply)
            reply = _agent_text(text.strip() for found in texts for text in found)
            at = self._here(f"{cursor.turn}:end")
            cursor.turn, cursor.turn_is_over, cursor.reply, cursor.moved_to = "", False, [], ""
            yield events.TurnEnd(**vars(at), reply=reply, interrupted=interrupted)

    def prompt_lines(self, start: int, end: int, deadline: float) -> list[int]:
        return marked_lines(self._file, start, end, deadline, skim.prompt_marks)

    def events_at(self, offset: int) -> list[Event]:
        alone = Reader(self._file, Cursor(offset, self._cursor.time), self._subagent)
        return next(alone.batches(), [])

    def skip_to(self, offset: int) -> None:
        self._cursor.offset, self._cursor.reply, self._cursor.queued = offset, [], []

    def _events(self, record: Record, offset: int) -> Iterator[Event]:
        # Old releases write a subagent's records into its parent's file.
        if record.get("isSidechain") and not self._subagent:
            return
        if record.get("type") in ("assistant", "attachment", "system", "progress"):
            self._cursor.branches.note(record)
        match record.get("type"):
            case "assistant":
                yield from self._assistant(record, offset)
            case "user":
                yield from self._user(record)
            case "attachment":
                yield from self._attachment(record)
            case "queue-operation":
                self._queue(record, offset)
            case "system" if record.get("subtype") == "compact_boundary":
                trigger = as_text(as_dict(record.get("compactMetadata")).get("trigger"))
                yield events.Compaction(**vars(self._advance(record)), trigger=trigger)
            case "system" if record.get("subtype") in ("stop_hook_summary", "turn_duration"):
                yield from self.end_turn()

    def _assistant(self, record: Record, offset: int) -> Iterator[Event]:
        cursor, message = self._cursor, as_dict(record.get("message"))
        if message.get("model") == "<synthetic>" or record.get("isApiErrorMessage"):
            return
        yield from self._delivered_prompts()
        at = self._advance(record)
        cursor.turn = at.uuid
        text = _agent_text(block_texts(message.get("content")))
        cursor.turn_is_over = bool(text) and message.get("stop_reason") == "end_turn"
        if text:
            cursor.reply = [*cursor.reply[-MOST_PENDING:], offset]
            yield events.AgentText(**vars(at), text=text)
        for block in content_blocks(message.get("content")):
            if block.get("type") == "tool_use":
                remember(cursor.calls, as_text(block.get("id")), offset)
                cursor.reply = []

    def _user(self, record: Record) -> Iterator[Event]:
        blocks = content_blocks(_content(record))
        results = [block for block in blocks if block.get("type") == "tool_result"]
        for number, block in enumerate(results):
            yield from self._result(record, block, f":{number}" if number else "")
        if results or record.get("isCompactSummary"):
            return
        branches = self._cursor.branches
        if not self._subagent and (since := branches.rewound_since(record)) is not None:
            yield from self.end_turn()
            at = self._advance(record)
            yield events.Rewind(**vars(replace(at, uuid=f"{at.uuid}:rewind")), since=since)
        if not record.get("isMeta"):
            by_host = record.get("promptSource") == "system" or record.get("sourceToolUseID")
            origin = {"kind": "host"} if by_host else record.get("origin")
            yield from self._message(record, block_texts(blocks), origin)

    def _attachment(self, record: Record) -> Iterator[Event]:
        attachment = as_dict(record.get("attachment"))
        if attachment.get("type") != "queued_command":
            return
        self._cursor.delivered.clear()  # this record says who sent it, which the queue does not
        if not attachment.get("isMeta"):
            origin = attachment.get("origin")
            if attachment.get("commandMode", "prompt") != "prompt":
                origin = {"kind": attachment["commandMode"]}
            yield from self._message(record, block_texts(attachment.get("prompt")), origin, True)

    def _queue(self, record: Record, offset: int) -> None:
        """Some releases record text typed in mid-turn only as it passes through the queue."""
        cursor, operation = self._cursor, record.get("operation")
        if operation == "enqueue":
            cursor.queued = [*cursor.queued[-MOST_PENDING:], offset]
        elif operation == "popAll":
            cursor.queued.clear()
        elif cursor.queued:
            oldest = cursor.queued.pop(0)
            if operation == "remove" and cursor.turn:
                cursor.delivered.append(oldest)

    def _delivered_prompts(self) -> Iterator[Event]:
        offsets, self._cursor.delivered = self._cursor.delivered, []
        for record in map(self._reread, offsets):
            yield from self._message(record, block_texts(record.get("content")), None, True)

    def _message(
        self, record: Record, texts: list[str], origin: object, mid_turn: bool = False
    ) -> Iterator[Event]:
        event = None
        if as_dict(origin).get("kind", "human") == "human" or self._subagent:
            # A front end that drives `claude -p` can mark a message as a person's.
            entrypoint = record.get("entrypoint") or self._cursor.entrypoint
            scripted = entrypoint in SCRIPTED_ENTRYPOINTS and not origin
            event = user_event(texts, Event(), mid_turn, scripted)
        notification = next((text for text in texts if text.startswith(NOTIFICATION)), "")
        if not mid_turn and (event or notification):
            self._cursor.delivered.clear()
            yield from self.end_turn(interrupted=isinstance(event, events.Interrupt))
        at = self._advance(record)
        if isinstance(event, events.Prompt) and self._subagent:
            yield events.Assignment(**vars(at), text=event.text)
        elif event:
            if isinstance(event, events.Prompt) and not mid_turn:
                self._cursor.branches.note_prompt(record, at.time)
            yield replace(event, **vars(at))
        elif notification:
            yield from self._ending(at, background.notified_ending(notification))

    def _result(self, record: Record, block: Record, suffix: str) -> Iterator[Event]:
        cursor, call_id = self._cursor, as_text(block.get("tool_use_id"))
        recorded, started_in = cursor.cwd, cursor.moved_to or cursor.cwd
        at = self._advance(record)
        if (offset := cursor.calls.pop(call_id, None)) is None:
            return
        _, tool, arguments = self._call(call_id, offset)
        details = as_dict(record.get("toolUseResult"))
        if task := background.task_id(details):
            remember(cursor.background, task, (call_id, offset))
        output = "\n".join(block_texts(block.get("content")))
        at = replace(at, uuid=at.uuid + suffix, cwd=started_in or at.cwd)
        event = tool_event(at, tool, arguments, output, bool(block.get("is_error")), details)
        if cursor.cwd != recorded:
            cursor.moved_to = ""
        elif record.get("entrypoint") == "claude-desktop" and not self._subagent:
            cursor.moved_to = _unrecorded_folder(event, recorded) or cursor.moved_to
        yield event
        if ending := background.polled_ending(details):
            yield from self._ending(replace(at, uuid=f"{at.uuid}:task"), ending)

    def _ending(self, at: Event, ending: background.Ending | None) -> Iterator[Event]:
        if not ending or ending.task_id not in self._cursor.background:
            return
        started_in, tool, arguments = self._call(*self._cursor.background[ending.task_id])
        failed = ending.status != "completed" or bool(ending.exit_code)
        arguments = arguments | {"run_in_background": False}
        at = replace(at, cwd=started_in)
        event = tool_event(at, tool, arguments, ending.output, False, {"agentId": ending.task_id})
        if isinstance(event, events.ShellRun):
            code = ending.exit_code
            killed = ending.status not in ("completed", "failed") or code in (130, 137, 143)
            event = replace(event, exit_code=code, unfinished=killed, late=True)
        if tool in SHELLS:  # a subagent can be resumed, and then reports again
            del self._cursor.background[ending.task_id]
        if isinstance(event, events.ToolCall):
            yield replace(event, is_error=failed)

    def _call(self, call_id: str, offset: int) -> tuple[str, str, dict[str, Any]]:
        """The folder, tool and arguments of an earlier call."""
        record = self._reread(offset)
        blocks = content_blocks(_content(record))
        call = next((block for block in blocks if block.get("id") == call_id), {})
        return as_text(record.get("cwd")), as_text(call.get("name")), as_dict(call.get("input"))

    def _reread(self, offset: int) -> Record:
        return record_at(self._file, offset)

    def _advance(self, record: Record) -> Event:
        cursor, stamp = self._cursor, as_text(record.get("timestamp"))
        cursor.time = epoch(stamp) or cursor.time
        cursor.cwd = as_text(record.get("cwd")) or cursor.cwd
        cursor.entrypoint = as_text(record.get("entrypoint")) or cursor.entrypoint
        branch = as_text(record.get("gitBranch")) or cursor.branch
        cursor.branch = "" if branch == "HEAD" else branch
        return self._here(as_text(record.get("uuid")) or stamp or f"at-{cursor.offset}")

    def _here(self, uuid: str) -> Event:
        cursor = self._cursor
        return Event(uuid=uuid, time=cursor.time, cwd=cursor.cwd, branch=cursor.branch)


def _unrecorded_folder(event: Event, recorded: str) -> str:
    """In some turns the desktop app goes on recording the launch folder after a `cd`."""
    if not isinstance(event, events.ShellRun) or event.is_error or event.unfinished:
        return ""
    if not any(word in event.command for word in ("cd", "pushd", "-Location")):
        return ""
    runs = parse(f"{event.command}\npwd", event.shell)
    folder = paths.resolve(event.cwd, runs[-1].folder) if runs else ""
    return folder if paths.below(recorded, folder) else recorded


def _agent_text(parts: Iterable[str]) -> str:
    return without_added_text(bounded("\n\n".join(parts).strip()))


def _content(record: Record) -> object:
    return as_dict(record.get("message")).get("content")
