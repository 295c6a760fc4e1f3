"""A Codex rollout as events.

A "paginated" rollout records each finished item. Older ones hold only what the model was sent, so
their commands and patches are pieced together from calls and outputs.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import BinaryIO

from rainman_core.system.patterns import pattern
from rainman_core.system.untyped import as_dict, as_dicts, as_text
from rainman_ingest import events, paths
from rainman_ingest.events import Event
from rainman_ingest.hosts import turns
from rainman_ingest.hosts.codex import HOST, is_scripted, is_subagent, tools
from rainman_ingest.hosts.lines import Record, bounded
from rainman_ingest.hosts.transcripts import MOST_PENDING, remember

_PLAN_OPENINGS = ("PLEASE IMPLEMENT THIS PLAN:", "A previous agent produced the plan below")


@dataclass
class Cursor(turns.Cursor):
    # By process id: the line of the call that started it, and then those of its output so far.
    running: dict[str, list[int]] = field(default_factory=dict)


class Reader(turns.TurnReader):
    prompt_mark = pattern(rb'"type": ?"(?:UserMessage|user_message)"')
    _cursor: Cursor

    def __init__(self, file: BinaryIO, cursor: Cursor, subagent: bool = False) -> None:
        session = _payload(turns.header(file))
        super().__init__(file, cursor, subagent or is_subagent(session))
        self._has_items = session.get("history_mode") == "paginated"
        cursor.scripted = is_scripted(session)
        cursor.cwd = cursor.cwd or as_text(session.get("cwd"))

    def _events(self, record: Record) -> Iterator[Event]:
        cursor, payload = self._cursor, _payload(record)
        item = as_dict(payload.get("item"))
        uuid = as_text(item.get("id") or payload.get("call_id"))
        at = self._here(uuid, as_text(record.get("timestamp")))
        match record.get("type"), payload.get("type"):
            case "session_meta" | "turn_context", _:
                cursor.cwd = as_text(payload.get("cwd")) or cursor.cwd
                cursor.branch = as_text(as_dict(payload.get("git")).get("branch")) or cursor.branch
            case "compacted", _:
                yield events.Compaction(**vars(at))
            case "event_msg", _:
                yield from self._notice(at, record, payload)
            case "response_item", "function_call" | "custom_tool_call":
                self._working(at)
                remember(cursor.calls, uuid, self._line)
            case "response_item", "function_call_output" | "custom_tool_call_output":
                if (offset := cursor.calls.pop(uuid, None)) is not None:
                    yield from self._result(at, offset, turns.text_of(payload.get("output")))

    def _notice(self, at: Event, record: Record, payload: Record) -> Iterator[Event]:
        """What Codex told its front end."""
        match payload:
            case {"type": "task_started" | "task_complete"}:
                yield from self.end_turn()
            case {"type": "turn_aborted", "reason": "interrupted"}:
                yield from self._interrupt(at)
            case {"type": "thread_rolled_back", "num_turns": int(count)} if count > 0:
                yield from self._rewind(at, "".join(list(self._cursor.prompts)[-count:][:1]))
            case {"type": "item_completed", "item": dict(item)} if self._has_items:
                yield from self._item(at, record, item)
            case {"type": "user_message", "message": str(text)} if not self._has_items:
                yield from self._message(at, text)
            case {"type": "agent_message"} if not self._has_items:
                yield from self._speech(at, record, is_last=payload.get("phase") == "final_answer")

    def _agent_text(self, record: Record) -> str:
        payload = _payload(record)
        content = as_dict(payload.get("item")).get("content", payload.get("message"))
        return turns.text_of(content)

    def _item(self, at: Event, record: Record, item: Record) -> Iterator[Event]:
        if item.get("type") == "UserMessage":
            parts = (part for part in as_dicts(item.get("content")) if part.get("type") == "text")
            yield from self._message(at, turns.text_of(list(parts)))
        elif item.get("type") == "AgentMessage":
            yield from self._speech(at, record, is_last=item.get("phase") == "final_answer")
        elif found := list(tools.item_events(at, item)):
            self._working(at)
            yield from found

    def _message(self, at: Event, text: str) -> Iterator[Event]:
        text, cursor = HOST.typed_text(text), self._cursor
        if text.startswith(_PLAN_OPENINGS):  # the agent's plan, sent back when the user approves
            yield from self.end_turn()
            remember(cursor.prompts, at.uuid, at.time)
            plan = bounded(text.partition("\n")[2].strip())
            yield events.Plan(**vars(at), tool="plan", action="plan", text=plan)
        else:
            mid_turn = bool(cursor.turn) and not cursor.turn_is_over
            yield from self._prompt(at, text, mid_turn=mid_turn)

    def _result(self, at: Event, offset: int, output: str) -> Iterator[Event]:
        call = tools.Call(_payload(self._reread(offset)))
        if call.name not in tools.PROCESS_TOOLS:
            if not (self._has_items and call.is_also_an_item):
                yield from tools.call_events(at, call, output)
        elif not self._has_items:
            yield from self._process(at, call, offset, output)

    def _process(self, at: Event, call: tools.Call, offset: int, output: str) -> Iterator[Event]:
        """A slow command is polled, and is one event when it ends."""
        running, result, lines = self._cursor.running, tools.Result(output), [offset]
        if call.name == "write_stdin":
            process = str(call.arguments.get("session_id"))
            if not (result.has_run and (lines := running.pop(process, []))):
                return
        if result.process:
            kept = [self._line] if result.output.strip() else []
            remember(running, result.process, [lines[0], *lines[1:][-MOST_PENDING:], *kept])
            return
        start, *chunks = (_payload(self._reread(line)) for line in lines)
        earlier = (tools.Result(turns.text_of(chunk.get("output"))).output for chunk in chunks)
        result.output = "".join(earlier) + result.output
        call = tools.Call(start)
        if folder := as_text(call.arguments.get("workdir")):
            at = replace(at, cwd=paths.resolve(at.cwd, folder))
        yield tools.process_event(at, call, result)


def _payload(record: Record) -> Record:
    return as_dict(record.get("payload"))
