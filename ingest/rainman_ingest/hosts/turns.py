"""The part of reading and finding sessions that Codex, Copilot CLI and Gemini CLI share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from re import Pattern
from typing import BinaryIO

from rainman_core.language.grounding import urging_in
from rainman_core.project.project import Project
from rainman_core.system.untyped import as_dicts, as_text
from rainman_core.text.quoting import without_blocks
from rainman_ingest import events, paths
from rainman_ingest.events import Action, Event, ToolCall
from rainman_ingest.hosts import HookEvent, transcripts
from rainman_ingest.hosts.lines import Record, bounded, marked_lines, read_records, record_at
from rainman_ingest.hosts.patches import Change
from rainman_ingest.hosts.transcripts import (
    MOST_PENDING,
    PastSessions,
    epoch,
    own_operation,
    remember,
)

_GLANCES = 40
_KILLED = (-1, 130, 137, 143)
_TICK = 0.001


@dataclass
class Cursor(transcripts.Cursor):
    """What is pending is kept as offsets, so this holds no session text."""

    time: float = 0.0
    cwd: str = ""
    branch: str = ""
    calls: dict[str, int] = field(default_factory=dict)  # by id
    prompts: dict[str, float] = field(default_factory=dict)  # their times, for a rewind
    reply: list[int] = field(default_factory=list)  # agent text since the last tool call
    turn: str = ""  # the agent's latest record in a turn that has not ended
    turn_is_over: bool = False
    scripted: bool = False  # a program sent the latest prompt


class TurnReader(ABC):
    """A host's reader says what each record holds. This keeps track of the turns."""

    prompt_mark: Pattern[bytes]

    def __init__(self, file: BinaryIO, cursor: Cursor, subagent: bool = False) -> None:
        self._file = file
        self._cursor = cursor
        self._subagent = subagent
        self._line = self._next_line = cursor.offset

    @abstractmethod
    def _events(self, record: Record) -> Iterator[Event]: ...

    @abstractmethod
    def _agent_text(self, record: Record) -> str: ...

    def _needs_next(self, record: Record) -> bool:
        """Whether only a later line can tell what this one is."""
        return False

    def batches(self) -> Iterator[list[Event]]:
        for start, end, record in read_records(self._file, self._cursor.offset):
            self._line, self._next_line = start, end
            if self._needs_next(record) and not self._ahead(1):
                break
            batch = list(self._events(record))
            self._cursor.offset = self._next_line
            yield batch
        if self._cursor.turn_is_over:
            yield list(self.end_turn())

    def end_turn(self, interrupted: bool = False) -> Iterator[Event]:
        cursor = self._cursor
        if cursor.turn:
            texts = (self._agent_text(self._reread(offset)).strip() for offset in cursor.reply)
            reply = without_blocks(bounded("\n\n".join(texts)))
            at = self._here(f"{cursor.turn}:end")
            cursor.turn, cursor.turn_is_over, cursor.reply = "", False, []
            yield events.TurnEnd(**vars(at), reply=reply, interrupted=interrupted)

    def prompt_lines(self, start: int, end: int, deadline: float) -> list[int]:
        def marks(chunk: bytes) -> Iterator[int]:
            return (found.start() for found in self.prompt_mark.finditer(chunk))

        return marked_lines(self._file, start, end, deadline, marks)

    def events_at(self, offset: int) -> list[Event]:
        cursor = self._cursor
        alone = type(cursor)(offset, cursor.time, cursor.cwd, cursor.branch)
        return next(type(self)(self._file, alone, self._subagent).batches(), [])

    def skip_to(self, offset: int) -> None:
        self._cursor.offset, self._cursor.reply = offset, []

    def _reread(self, offset: int) -> Record:
        return record_at(self._file, offset)

    def _ahead(self, count: int) -> list[Record]:
        position = self._file.tell()
        found = [record for *_, record in islice(read_records(self._file, self._next_line), count)]
        self._file.seek(position)
        return found

    def _here(self, uuid: str, stamp: str = "") -> Event:
        cursor = self._cursor
        cursor.time = epoch(stamp) or cursor.time
        uuid = uuid or f"{stamp}-{self._line}"
        return Event(uuid=uuid, time=cursor.time, cwd=cursor.cwd, branch=cursor.branch)

    def _prompt(self, at: Event, text: str, *, mid_turn: bool = False) -> Iterator[Event]:
        if not (text := bounded(text).replace("\r\n", "\n")):
            return
        if not mid_turn:
            yield from self.end_turn()
            remember(self._cursor.prompts, at.uuid, at.time)
        if self._subagent:
            yield events.Assignment(**vars(at), text=text)
        else:
            scripted = self._cursor.scripted
            yield events.Prompt(**vars(at), text=text, mid_turn=mid_turn, scripted=scripted)

    def _speech(self, at: Event, record: Record, *, is_last: bool) -> Iterator[Event]:
        """`is_last`: hosts run the hook for a turn's end before they record that end."""
        cursor = self._cursor
        if text := without_blocks(bounded(self._agent_text(record).strip())):
            cursor.turn, cursor.turn_is_over = at.uuid, is_last
            cursor.reply = [*cursor.reply[-MOST_PENDING:], self._line]
            yield events.AgentText(**vars(at), text=text)

    def _working(self, at: Event) -> None:
        self._cursor.turn, self._cursor.turn_is_over, self._cursor.reply = at.uuid, False, []

    def _interrupt(self, at: Event) -> Iterator[Event]:
        yield from self.end_turn(interrupted=True)
        yield events.Interrupt(**vars(at))

    def _rewind(self, at: Event, prompt_id: str) -> Iterator[Event]:
        prompts = self._cursor.prompts
        if since := prompts.get(prompt_id):
            self._cursor.prompts = {uuid: time for uuid, time in prompts.items() if time < since}
            self._cursor.turn, self._cursor.reply = "", []
            yield events.Rewind(**vars(replace(at, time=at.time + _TICK)), since=since)


class TranscriptFiles(transcripts.Transcripts):
    """For a host that always writes a transcript, and whose files do not lie by project."""

    @abstractmethod
    def sessions(self) -> Iterator[tuple[str, str]]:
        """Each transcript on this machine, the latest first, and the folder that it began in."""

    def find(self, project: Project) -> PastSessions:
        return PastSessions(list(_of_project(project, self.sessions())))

    def has_past_sessions(self, project: Project, current_session: str) -> bool:
        openings = map(self.opening, _of_project(project, islice(self.sessions(), _GLANCES)))
        return any(each and each.session_id != current_session for each in openings)

    def identify(self, path: str) -> tuple[str, str]:
        opening = self.opening(path)
        return opening.session_id if opening else "", ""

    def hook_events(self, hook: HookEvent, time: float, branch: str) -> list[Event]:
        """A payload alone tells neither who wrote a prompt nor, in Codex, how a command ended."""
        return []

    def subagent_transcripts(self, path: str) -> list[str]:
        return []

    def agent_sent(self, path: str, prompt: str) -> bool:
        return True  # it cannot be ruled out


def first_record(path: str) -> Record:
    try:
        with open(path, "rb") as file:
            return header(file)
    except OSError:
        return {}


def header(file: BinaryIO) -> Record:
    """The first record, after any blank lines. The file's position stays."""
    position = file.tell()
    found = next((record for _, _, record in islice(read_records(file, 0), 5) if record), {})
    file.seek(position)
    return found


def _of_project(project: Project, sessions: Iterable[tuple[str, str]]) -> Iterator[str]:
    roots, verdicts = project.checkouts(), {}
    for path, folder in sessions:
        if folder not in verdicts:
            verdicts[folder] = project.owns(folder, roots)
        if verdicts[folder]:
            yield path


def tool_call(
    at: Event,
    tool: str,
    output: str = "",
    *,
    action: Action = "other",
    path: str = "",
    failed: bool = False,
    external: bool = False,
) -> ToolCall:
    return ToolCall(
        **vars(at),
        tool=tool,
        action=action,
        path=paths.resolve(at.cwd, path) if path else "",
        output=without_blocks(bounded(output)),
        is_error=failed,
        external=external,
        urging=urging_in(output),
    )


def own_tool(call: ToolCall, operation: str) -> Event:
    return events.OwnTool(**vars(replace(call, output="", urging="")), operation=operation)


def shell_run(call: ToolCall, shell: str, command: str, exit_code: int | None) -> Event:
    """Without an `exit_code` it has not been seen to end, and is neither success nor failure."""
    if operation := own_operation(command):
        return own_tool(call, operation)
    return events.ShellRun(
        **vars(replace(call, action="run", is_error=bool(exit_code))),
        command=bounded(command),
        shell=shell,
        exit_code=exit_code,
        unfinished=exit_code is None or exit_code in _KILLED,
    )


def file_edits(call: ToolCall, changes: Iterable[Change], plans: str = "") -> Iterator[Event]:
    """`plans` is in the path of any file where the host drafts a plan."""
    for number, change in enumerate(changes):
        path = paths.resolve(call.cwd, change.path)
        uuid = f"{call.uuid}:{number}" if number else call.uuid
        yield events.FileEdit(
            **vars(replace(call, uuid=uuid, action="edit", path=path)),
            old=bounded(change.old),
            new=bounded(change.new),
            created=change.created,
            plan_draft=bool(plans) and plans in path,
        )


def file_read(call: ToolCall) -> Event:
    return events.FileRead(**vars(replace(call, action="read", output="")))


def refusal(at: Event, call: ToolCall, shell: str, command: str, reason: str = "") -> Event:
    """Of a command if there is one, and else of the call's file."""
    return events.Refusal(
        **vars(at),
        tool=call.tool,
        action="run" if command else call.action,
        shell=shell if command else "",
        target=bounded(command) or call.path,
        reason=reason,
    )


def task_list(call: ToolCall, tasks: Iterable[tuple[str, str]]) -> Event:
    """From each task's subject and status."""
    numbered = tuple(
        events.Task(str(number), subject, "deleted" if status == "cancelled" else status)
        for number, (subject, status) in enumerate(tasks, 1)
    )
    return events.TaskChange(**vars(call), tasks=numbered, whole_list=True)


def text_of(content: object) -> str:
    """Content is a string, or a list of parts."""
    return as_text(content) or "\n".join(as_text(part.get("text")) for part in as_dicts(content))
