"""Codex's tool calls as events: from a finished item, or from a call and its output."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import unquote

import orjson

from rainman_core.system.patterns import pattern
from rainman_core.system.untyped import as_dict, as_dicts, as_text
from rainman_ingest import events, paths
from rainman_ingest.events import Event, ToolCall
from rainman_ingest.hosts import turns
from rainman_ingest.hosts.lines import Record
from rainman_ingest.hosts.patches import Change, changes_in, sides

PROCESS_TOOLS = ("exec_command", "shell", "shell_command", "write_stdin")
_OPENINGS = ("Chunk ID: ", "Command: ", "Exit code: ", "Wall time: ")
_EXIT_CODE = pattern(r"(?m)^(?:Process exited with code|Exit code:) (-?\d{1,10})$")
_PROCESS = pattern(r"(?m)^Process running with session ID (\d{1,20})$")
_REJECTED = pattern(r"(?:exec command|patch|Rejected\(\\?\") ?rejected by user(?! approval)")
_TIMED_OUT = "command timed out"
_USER_NOTE = "user_note: "


class Call:
    def __init__(self, payload: Record) -> None:
        self.name = as_text(payload.get("name"))
        self.arguments = _object(as_text(payload.get("arguments")))
        self.patch = as_text(payload.get("input") or self.arguments.get("input"))
        full_name = f"{as_text(payload.get('namespace')).rstrip('_')}__{self.name}".lstrip("_")
        self.mcp_name = full_name.removeprefix("mcp__") if full_name.startswith("mcp__") else ""
        # `exec` runs JavaScript, whose inner calls are items.
        self.is_also_an_item = bool(self.mcp_name) or self.name in ("exec", "wait", "apply_patch")


class Result:
    """What the model was told of a command or a patch: some header lines, and then the output."""

    def __init__(self, text: str) -> None:
        self.exit_code: int | None = None
        self.process, self.output = "", text
        if "metadata" in (old := _object(text)):
            self.exit_code = _number(as_dict(old["metadata"]).get("exit_code"))
            self.output = as_text(old.get("output"))
        elif text.startswith(_OPENINGS):
            start = text.find("\nChunk ID: ") + 1 if text.startswith("Command: ") else 0
            header, _, self.output = text[start:].partition("\nOutput:")
            self.output = self.output.removeprefix("\n")
            self.exit_code = int(found[1]) if (found := _EXIT_CODE.search(header)) else None
            self.process = found[1] if (found := _PROCESS.search(header)) else ""
        self.has_run = self.exit_code is not None or bool(self.process)
        self.is_refused = not self.has_run and bool(_REJECTED.search(text[-200:]))


def item_events(at: Event, item: Record) -> Iterator[Event]:
    status = item.get("status")
    match item.get("type"):
        case "CommandExecution" if item.get("source") != "user_shell":
            at = replace(at, cwd=_folder(as_text(item.get("cwd"))) or at.cwd)
            call = turns.tool_call(at, "shell", as_text(item.get("aggregated_output")))
            shell, command = _script(item.get("command"), at.cwd)
            if status == "declined":
                yield turns.refusal(at, call, shell, command)
            else:
                yield turns.shell_run(call, shell, command, _number(item.get("exit_code")))
        case "FileChange":
            changes = [_change(*each) for each in as_dict(item.get("changes")).items()]
            yield from _patch(at, changes, as_text(item.get("stderr")), as_text(status))
        case "McpToolCall":
            output = turns.text_of(as_dict(item.get("result")).get("content"))
            name = f"{as_text(item.get('server'))}__{as_text(item.get('tool'))}"
            yield _mcp_call(at, name, output, failed=status == "failed")
        case "WebSearch":
            yield turns.tool_call(at, "web_search", external=True)


def process_event(at: Event, call: Call, result: Result) -> Event:
    shell, command = _script(call.arguments.get("cmd", call.arguments.get("command")), at.cwd)
    made = turns.tool_call(at, "shell", result.output, action="run", failed=not result.has_run)
    if result.is_refused:
        return turns.refusal(at, made, shell, command)
    if not result.has_run:  # the host or a hook turned it down, which says nothing of the command
        return made
    code = None if result.output.startswith(_TIMED_OUT) else result.exit_code
    return turns.shell_run(made, shell, command, code)


def call_events(at: Event, call: Call, output: str) -> Iterator[Event]:
    made = turns.tool_call(at, call.name, output)
    if call.mcp_name:
        yield _mcp_call(at, call.mcp_name, output, failed=False)
    elif call.name == "apply_patch":
        result = Result(output)
        status = "completed" if result.exit_code == 0 else "declined" * result.is_refused
        yield from _patch(at, changes_in(call.patch), result.output, status)
    elif call.name == "update_plan":
        steps = as_dicts(call.arguments.get("plan"))
        tasks = ((as_text(step.get("step")), as_text(step.get("status"))) for step in steps)
        yield turns.task_list(made, tasks)
    elif call.name == "request_user_input":
        yield _answers(made, call.arguments, as_dict(_object(output).get("answers")))
    elif call.name == "spawn_agent":
        yield events.Subagent(
            **vars(replace(made, output="")),
            agent_id=as_text(_object(output).get("agent_id")),
            finished=False,
            read_only=call.arguments.get("agent_type") == "explorer",
        )
    else:
        yield made


def _patch(at: Event, changes: list[Change], output: str, status: str) -> Iterator[Event]:
    path, failed = changes[0].path if changes else "", status != "completed"
    call = turns.tool_call(at, "apply_patch", output, action="edit", path=path, failed=failed)
    if status == "declined":
        yield turns.refusal(at, call, "", "")
    else:
        yield from [call] if failed else turns.file_edits(call, changes)


def _change(path: str, given: object) -> Change:
    change = as_dict(given)
    if change.get("type") == "add":
        return Change(path, "", as_text(change.get("content")), created=True)
    if change.get("type") == "delete":
        return Change(path, as_text(change.get("content")))
    lines = as_text(change.get("unified_diff")).split("\n")
    return Change(as_text(change.get("move_path")) or path, *sides(lines))


def _mcp_call(at: Event, name: str, output: str, *, failed: bool) -> Event:
    call = turns.tool_call(at, name, output, failed=failed, external=True)
    server, _, tool = name.partition("__")
    return turns.own_tool(call, tool) if server == "rainman" else call


def _answers(call: ToolCall, arguments: Record, answers: Record) -> Event:
    choices = []
    for asked in as_dicts(arguments.get("questions")):
        given = as_dict(answers.get(as_text(asked.get("id")))).get("answers")
        said = [as_text(each) for each in given] if isinstance(given, list) else []
        options = {
            as_text(option.get("label")): as_text(option.get("description"))
            for option in as_dicts(asked.get("options"))
        }
        if answer := ", ".join(each.removeprefix(_USER_NOTE) for each in said):
            detail = " ".join(options[label] for label in options if label in said)
            declined = tuple(label for label in options if label not in said)
            question, typed = as_text(asked.get("question")), len(declined) == len(options)
            choices.append(events.Choice(question, answer, detail, declined, typed))
    return events.Answers(**vars(call), choices=tuple(choices))


def _script(command: object, cwd: str) -> tuple[str, str]:
    """The shell's syntax and the command, which may come as `["bash", "-lc", command]`."""
    if not isinstance(command, list):
        return "PowerShell" if cwd[1:2] == ":" else "Bash", as_text(command)
    words = list(map(as_text, command))
    if len(words) < 3 or words[-2] not in ("-c", "-lc", "-Command"):
        return "Bash", shlex.join(words)
    program = paths.portable(words[0]).rpartition("/")[2].lower()
    if program.startswith(("pwsh", "powershell")):
        return "PowerShell", words[-1]
    return "Bash", words[-1] if program.removesuffix(".exe").endswith("sh") else shlex.join(words)


def _folder(address: str) -> str:
    if not address.startswith("file://"):
        return address
    path = unquote("/" + address.removeprefix("file://").partition("/")[2])
    return path[1:] if path[2:3] == ":" else path


def _object(text: str) -> Record:
    try:
        return as_dict(orjson.loads(text)) if text.startswith("{") else {}
    except orjson.JSONDecodeError:
        return {}


def _number(value: object) -> int | None:
    return value if isinstance(value, int) else None
