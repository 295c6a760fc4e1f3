"""Copilot CLI's events.jsonl as events. Its subagents write into the same file, and are skipped."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from rainman_core.system.patterns import pattern
from rainman_core.system.untyped import as_dict, as_text
from rainman_ingest import events
from rainman_ingest.events import Event, ToolCall
from rainman_ingest.hosts import turns
from rainman_ingest.hosts.copilot import HOST, changes_of, outcome
from rainman_ingest.hosts.lines import Record
from rainman_ingest.hosts.transcripts import remember

_SHELLS = {"bash": "Bash", "powershell": "PowerShell"}
_POLLS = ("read_bash", "read_powershell")
_EDITS = ("apply_patch", "create", "edit", "str_replace_editor")
_REJECTED = "The user rejected this tool call"
_FEEDBACK = "User feedback: "
_UNATTENDED = "You are running in non-interactive mode"
_LINES_TO_THE_SYSTEM_MESSAGE = 8
_ADDED = pattern(
    r'\n\n(?:Tool "[^"\n]{1,200}" \w{1,20}\. )?Additional guidance from \w{1,30} hooks:'
)
_SHELL_ID = pattern(r"shellId: ([\w-]{1,100})[^<>]{0,600}>\s*$")


@dataclass
class Cursor(turns.Cursor):
    running: dict[str, int] = field(default_factory=dict)  # by shell id: the call that started it


class Reader(turns.TurnReader):
    prompt_mark = pattern(rb'"type": ?"user\.message"')
    _cursor: Cursor

    def _events(self, record: Record) -> Iterator[Event]:
        cursor, data = self._cursor, _data(record)
        if record.get("agentId") or data.get("parentToolCallId"):
            return
        at = self._here(as_text(record.get("id")), as_text(record.get("timestamp")))
        match record.get("type"):
            case "session.start" | "session.resume" | "session.context_changed":
                context = as_dict(data.get("context")) or data
                cursor.cwd = as_text(context.get("cwd")) or cursor.cwd
                cursor.branch = as_text(context.get("branch")) or cursor.branch
            case "user.message":
                if data.get("source") in (None, "user") and not data.get("isAutopilotContinuation"):
                    self._note_mode()
                    text = HOST.typed_text(as_text(data.get("content")))
                    yield from self._prompt(at, text, mid_turn=data.get("delivery") == "steering")
            case "assistant.message":
                yield from self._speech(at, record, is_last=not data.get("toolRequests"))
            case "tool.execution_start":
                self._working(at)
                remember(cursor.calls, as_text(data.get("toolCallId")), self._line)
            case "tool.execution_complete":
                if (offset := cursor.calls.pop(as_text(data.get("toolCallId")), None)) is not None:
                    yield from self._result(at, offset, data)
            case "abort":
                yield from self._interrupt(at)
            case "session.compaction_complete" if data.get("success"):
                yield events.Compaction(**vars(at))
            case "session.snapshot_rewind":
                yield from self._rewind(at, as_text(data.get("upToEventId")))

    def _agent_text(self, record: Record) -> str:
        return as_text(_data(record).get("content"))

    def _needs_next(self, record: Record) -> bool:
        return record.get("type") == "user.message"

    def _note_mode(self) -> None:
        """Only the system message tells of `copilot -p`, and it is recorded after the prompt."""
        for record in self._ahead(_LINES_TO_THE_SYSTEM_MESSAGE):
            if record.get("type") == "system.message":
                opening = as_text(_data(record).get("content")).partition("\n")[0]
                self._cursor.scripted = _UNATTENDED in opening
            if as_text(record.get("type")).startswith(("system.message", "assistant.", "user.")):
                return

    def _result(self, at: Event, offset: int, data: Record) -> Iterator[Event]:
        start = _data(self._reread(offset))
        tool, arguments = as_text(start.get("toolName")), as_dict(start.get("arguments"))
        error = as_text(as_dict(data.get("error")).get("message"))
        changes = changes_of(start.get("arguments")) if tool in _EDITS else []
        call = turns.tool_call(
            at,
            tool,
            _ADDED.split(error or as_text(as_dict(data.get("result")).get("content")), 1)[0],
            action="edit" if changes else "read" if tool == "view" else "other",
            path=changes[0].path if changes else as_text(arguments.get("path")),
            failed=not data.get("success"),
            external=bool(start.get("mcpServerName")) or tool.startswith("web_"),
        )
        command = as_text(arguments.get("command")) if tool in _SHELLS else ""
        if start.get("mcpServerName") == "rainman":
            yield turns.own_tool(call, as_text(start.get("mcpToolName")))
        elif error.startswith(_REJECTED) and not call.external:  # a server words its own errors
            reason = call.output.partition(_FEEDBACK)[2].strip()
            yield turns.refusal(at, call, _SHELLS.get(tool, ""), command, reason)
        elif call.is_error:
            yield call
        elif tool in _SHELLS or tool in _POLLS:
            yield from self._run(call, offset, arguments, as_dict(data.get("shellExecution")))
        elif changes:
            yield from turns.file_edits(call, changes, plans="/session-state/")
        elif tool == "view":
            yield turns.file_read(call)
        elif tool == "task":
            yield events.Subagent(
                **vars(call),
                description=as_text(arguments.get("description")),
                finished=arguments.get("mode") != "background",
                read_only=arguments.get("agent_type") == "explore",
            )
        else:
            yield call

    def _run(self, call: ToolCall, offset: int, arguments: Record, run: Record) -> Iterator[Event]:
        """A slow command comes twice: unfinished, and again when a poll finds it ended."""
        running, (output, code) = self._cursor.running, outcome(call.output)
        code = run["exitCode"] if isinstance(run.get("exitCode"), int) else code
        is_poll = call.tool in _POLLS
        if is_poll:
            shell_id = str(arguments.get("shellId"))
            if code is None or shell_id not in running:
                return
            offset = running.pop(shell_id)
        elif code is None and (found := _SHELL_ID.search(output[-800:])):
            remember(running, found[1], offset)
        start = _data(self._reread(offset))
        shell = _SHELLS.get(as_text(start.get("toolName")), "Bash")
        command = as_text(as_dict(start.get("arguments")).get("command"))
        event = turns.shell_run(replace(call, output=output), shell, command, code)
        yield replace(event, late=is_poll) if isinstance(event, events.ShellRun) else event


def _data(record: Record) -> Record:
    return as_dict(record.get("data"))
