"""Join a tool call and its result into one event. Transcripts and hook payloads both come here."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from rainman_core.language.grounding import urging_in
from rainman_core.system.patterns import pattern
from rainman_core.system.untyped import as_dict, as_dicts, as_text
from rainman_ingest import events, paths
from rainman_ingest.events import Action, Event, ToolCall
from rainman_ingest.hosts.claude_code import SHELLS, obstacles
from rainman_ingest.hosts.claude_code.machine_text import INTERRUPT, without_added_text
from rainman_ingest.hosts.lines import bounded
from rainman_ingest.hosts.transcripts import own_operation

_Details = dict[str, Any]

ACTIONS: dict[str, Action] = {
    **dict.fromkeys(SHELLS, "run"),
    **dict.fromkeys(("Edit", "MultiEdit", "NotebookEdit", "Write"), "edit"),
    **dict.fromkeys(("ExitPlanMode", "exit_plan_mode"), "plan"),
    "Read": "read",
    "ToolSearch": "meta",
}
_READ_ONLY_AGENTS = ("Explore", "Plan", "claude-code-guide")
_EXTERNAL = ("WebFetch", "WebSearch", "mcp__", "ReadMcpResource")
_MEMORY_FILE = pattern(r"/projects/[^/]{1,300}/memory/[^/]{1,200}\.md$|/MEMORY\.md$")
# The folder can be moved, so a note is also known by its front matter.
_MEMORY_NOTE = pattern(r"---\n(?:.{0,600}\n){0,6} *type: (feedback|user|project|reference)\n")
_PLAN_FOLDER = "/.claude/plans/"

_REJECTED = ("The user doesn't want to proceed", "The user doesn't want to take this action")
_STOPPED_MIDWAY = "this call was stopped while running"
_REASON = pattern(r"(?:the user said|reason for the rejection):\s*(.*)", re.DOTALL | re.I)
# The host words these tools' errors. Any other could put words in the user's mouth.
_HOST_WORDED = pattern(
    r"Bash|PowerShell|Read|(?:Multi|Notebook)?Edit|Write|Glob|Grep|AskUserQuestion|\w{1,5}PlanMode"
    r"|exit_plan_mode"
)
_HOST_REASON = "The user wants to clarify these questions."
_HOST_NOTE = "\n\nNote: The user's next message"
# The host turned the call down, so it says nothing about the command.
_NEVER_RAN = pattern(
    r"<tool_use_error>|Permission (?:to use|for this)|Claude requested permissions"
    r"|This (?:Bash )?command (?:requires approval|contains multiple operations)"
    r"|PreToolUse:\S+ hook|[^\n]{0,80} is temporarily unavailable, so auto mode"
)
_EXIT_CODE = pattern(r"(?:Error: )?Exit code (-?\d{1,10})\n?")
_TIMED_OUT = pattern(r"^Command timed out after", re.MULTILINE)
_OWN_MCP_TOOL = pattern(r"mcp__(?:plugin_)?rainman(?:_rainman)?__(\w+)")
_ANSWER = pattern(r'"([^"]{1,1000})"="([^"]{0,2000})"')


def tool_event(
    at: Event, tool: str, arguments: _Details, output: str, is_error: bool, details: _Details
) -> Event:
    """`details` is the host's structured result, which older releases and failures lack."""
    urging, output = urging_in(output), without_added_text(bounded(output))
    action, external = ACTIONS.get(tool, "other"), tool.startswith(_EXTERNAL)
    path = _first(arguments, "file_path", "notebook_path", "path")
    tried = obstacles.attempt(tool, action, arguments)
    call = ToolCall(
        **vars(at),
        tool=tool,
        action=action,
        path=path,
        output=output,
        is_error=is_error,
        external=external,
        urging=urging,
        attempt=tried,
        obstacle=obstacles.obstacle(tool, tried, output) if is_error and not external else "",
    )
    if operation := _own_operation(call, arguments):
        return events.OwnTool(**vars(replace(call, output="")), operation=operation)
    if is_error and output.startswith(_REJECTED) and _STOPPED_MIDWAY not in output:
        return _refusal(at, call, arguments)
    if tool in SHELLS and not (is_error and _NEVER_RAN.match(output)):
        return _shell_run(call, arguments, details)
    build = None if is_error else _BUILDERS.get(tool)
    return build(call, arguments, details) if build else call


def _first(arguments: _Details, *names: str) -> str:
    return next(filter(None, (as_text(arguments.get(name)) for name in names)), "")


def _own_operation(call: ToolCall, arguments: _Details) -> str:
    if call.tool in SHELLS:
        return own_operation(as_text(arguments.get("command")))
    found = _OWN_MCP_TOOL.fullmatch(call.tool)
    return found[1] if found else ""


def _refusal(at: Event, call: ToolCall, arguments: _Details) -> events.Refusal:
    target = _first(
        arguments, "command", "file_path", "notebook_path", "plan", "url", "description"
    )
    found = _REASON.search(call.output) if _HOST_WORDED.fullmatch(call.tool) else None
    reason = found[1].partition(_HOST_NOTE)[0].strip() if found else ""
    reason = "" if reason.startswith(_HOST_REASON) else reason
    return events.Refusal(
        **vars(at),
        tool=call.tool,
        action=call.action,
        shell=call.tool if call.action == "run" else "",
        target=bounded(target),
        reason=reason,
    )


def _shell_run(call: ToolCall, arguments: _Details, details: _Details) -> events.ShellRun:
    output, exit_code = call.output, None
    if call.is_error and (found := _EXIT_CODE.match(output)):
        output, exit_code = output[found.end() :], int(found[1])
    stopped = call.is_error and (output.startswith(_REJECTED) or INTERRUPT in output)
    background = bool(arguments.get("run_in_background"))
    unfinished = bool(
        stopped
        or details.get("interrupted")
        or details.get("backgroundTaskId")
        or (background and not call.is_error)
        or (call.is_error and _TIMED_OUT.search(output))
    )
    return events.ShellRun(
        **vars(replace(call, output="" if stopped else output)),
        command=bounded(as_text(arguments.get("command"))),
        shell=call.tool,
        background=background,
        exit_code=exit_code if call.is_error or unfinished else 0,
        unfinished=unfinished,
        unsandboxed=bool(arguments.get("dangerouslyDisableSandbox")),
        hidden_failure=bool(details.get("hiddenRunFailure")),
    )


def _edit(call: ToolCall, arguments: _Details, details: _Details) -> Event:
    edits = as_dicts(arguments.get("edits")) or [arguments]
    old = "\n".join(as_text(edit.get("old_string")) for edit in edits)
    new = "\n".join(
        as_text(edit.get("new_string") or edit.get("content") or edit.get("new_source"))
        for edit in edits
    )
    created = details.get("type") == "create" or call.output.startswith("File created")
    return events.FileEdit(
        **vars(call),
        old=bounded(old),
        new=bounded(new),
        created=created,
        plan_draft=_PLAN_FOLDER in paths.portable(call.path),
        memory_note=_memory_note(call.path, new),
    )


def _read(call: ToolCall, arguments: _Details, details: _Details) -> Event:
    return events.FileRead(**vars(replace(call, output="")))


def _subagent(call: ToolCall, arguments: _Details, details: _Details) -> Event:
    launched = bool(details.get("isAsync")) or call.output.startswith("Async agent launched")
    return events.Subagent(
        **vars(replace(call, output="" if launched else call.output.partition("\nagentId: ")[0])),
        description=as_text(arguments.get("description")),
        agent_id=as_text(details.get("agentId")),
        finished=not launched,
        read_only=arguments.get("subagent_type") in _READ_ONLY_AGENTS,
    )


def _answers(call: ToolCall, arguments: _Details, details: _Details) -> Event:
    answers = as_dict(details.get("answers")) or dict(_ANSWER.findall(call.output))
    choices = []
    for asked in as_dicts(arguments.get("questions")):
        question = as_text(asked.get("question"))
        if answer := as_text(answers.get(question)):
            options = {
                as_text(option.get("label")): as_text(option.get("description"))
                for option in as_dicts(asked.get("options"))
            }
            picked = [label for label in options if f", {label}, " in f", {answer}, "]
            declined = tuple(label for label in options if label not in picked)
            detail = " ".join(options[label] for label in picked)
            # Older releases give the answer only as text, which a quote in a label cuts short.
            typed = not (picked or any(f'{answer}"' in label for label in options))
            choices.append(events.Choice(question, answer, detail, declined, typed=typed))
    return events.Answers(**vars(call), choices=tuple(choices))


def _plan(call: ToolCall, arguments: _Details, details: _Details) -> Event:
    text = as_text(details.get("plan") or arguments.get("plan"))
    path = as_text(details.get("filePath") or arguments.get("planFilePath"))
    return events.Plan(**vars(replace(call, path=path)), text=without_added_text(bounded(text)))


def _todo_list(call: ToolCall, arguments: _Details, details: _Details) -> Event:
    tasks = tuple(
        events.Task(str(number), as_text(todo.get("content")), as_text(todo.get("status")))
        for number, todo in enumerate(as_dicts(arguments.get("todos")), 1)
    )
    return events.TaskChange(**vars(call), tasks=tasks, whole_list=True)


def _task(call: ToolCall, arguments: _Details, details: _Details) -> Event:
    numbered = call.output.partition("#")[2].partition(" ")[0]
    task_id = arguments.get("taskId") or as_dict(details.get("task")).get("id") or numbered
    status = "pending" if call.tool == "TaskCreate" else as_text(arguments.get("status"))
    task = events.Task(str(task_id), as_text(arguments.get("subject")), status)
    return events.TaskChange(**vars(call), tasks=(task,))


_BUILDERS: dict[str, Callable[[ToolCall, _Details, _Details], Event]] = {
    "Edit": _edit,
    "MultiEdit": _edit,
    "NotebookEdit": _edit,
    "Write": _edit,
    "Read": _read,
    "Agent": _subagent,
    "Task": _subagent,
    "AskUserQuestion": _answers,
    "ExitPlanMode": _plan,
    "exit_plan_mode": _plan,
    "TodoWrite": _todo_list,
    "TaskCreate": _task,
    "TaskUpdate": _task,
}


def _memory_note(path: str, text: str) -> str:
    if typed := _MEMORY_NOTE.match(text):
        return "user" if typed[1] in ("feedback", "user") else "work"
    return "unknown" if _MEMORY_FILE.search(paths.portable(path)) else ""
