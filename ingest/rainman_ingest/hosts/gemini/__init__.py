"""Gemini CLI: its hooks' payloads and replies, and its environment. Its every hook imports this."""

from __future__ import annotations

import json
import os
import time

from rainman_core.system.untyped import as_dict, as_dicts, as_text
from rainman_core.text.quoting import without_blocks
from rainman_ingest.hosts import dialect, with_notice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rainman_core.project.project import Project
    from rainman_ingest.hosts import HookEvent, Kind

NAME = "gemini"
# Not PreCompress: it fires before every request to the model, whether it compacts or not.
KINDS: dict[str, Kind] = {
    "SessionStart": "session_start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before_tool",
    "AfterTool": "tool_use",
    "AfterAgent": "stop",
    "SessionEnd": "session_end",
}
SHELL_TOOL = "run_shell_command"
EDIT_TOOLS = ("replace", "write_file")
AFTER_SUMMARY = "Got it. Thanks for the additional context!"
_REFERENCED_FILES = "--- Content from referenced files ---"
_MACHINE_OPENINGS = (
    "<session_context>",
    "System: ",
    "[System: ",
    "I ran the following shell command:",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
)
_TRAILERS = ("Exit Code", "Signal", "Background PIDs", "Process Group PGID")
_LINES_OF_A_READ = 2_000
_AFTER_A_PROMPTS_TIME = b'","type":"user","content":[{"text":'
_TYPED = "logs.json"
_HEADER_BYTES = 1 << 10
_TAIL_BYTES = 1 << 23
_SECONDS_TO_SEND = 30


class Gemini(dialect.Dialect):
    name, kinds = NAME, KINDS
    compaction_marks = (f'"text":"{AFTER_SUMMARY}"'.encode(),)
    instruction_names = ("GEMINI.md",)
    work_marks = (b'"functionResponse"', b'"displayContent"')

    def place(self, hook: HookEvent) -> None:
        # Without a terminal, what is said at the start is put in front of the first prompt, and
        # resuming the session then drops that prompt. What is said after a tool's error is lost.
        has_erred = as_dict(hook.payload.get("tool_response")).get("error")
        hook.reaches_model = not (hook.kind == "session_start" or has_erred)
        hook.is_scripted = hook.kind != "session_start" and _is_scripted(hook.transcript)

    def typed_text(self, text: str) -> str:
        text = without_blocks(text.partition(_REFERENCED_FILES)[0], "hook_context")
        text = super().typed_text(text)
        is_added = text.startswith(_MACHINE_OPENINGS) or "<state_snapshot>" in text
        return "" if is_added or text == "Please continue." else text

    def add_tool_use(self, hook: HookEvent, tool: str, arguments: dict[str, Any]) -> None:
        path = as_text(arguments.get("file_path"))
        if tool == SHELL_TOOL:
            hook.shell = "PowerShell" if os.name == "nt" else "Bash"
            hook.command = as_text(arguments.get("command"))
            result = as_dict(hook.payload.get("tool_response")).get("llmContent")
            hook.output, code = outcome(as_text(result))
            hook.failed, hook.interrupted = bool(code), code is None
        elif tool in EDIT_TOOLS:
            written = as_text(arguments.get("new_string") or arguments.get("content"))
            dialect.add_edits(hook, {path: written})
        elif tool == "read_file" and path:
            hook.path, hook.line_count = os.path.join(hook.cwd, path), _LINES_OF_A_READ
            match arguments.get("start_line"), arguments.get("end_line"):
                case int(first), int(last) if 0 < first <= last:
                    hook.first_line, hook.line_count = first - 1, last - first + 1

    def can_ask(self, hook: HookEvent) -> bool:
        """Only if the latest prompt was typed: without a terminal it would wait for ever."""
        from rainman_ingest.hosts.transcripts import epoch

        tail = dialect.read_bytes(hook.transcript, -_TAIL_BYTES, _TAIL_BYTES)
        stamp = tail.rpartition(_AFTER_A_PROMPTS_TIME)[0].rpartition(b'"')[2]
        sent = epoch(stamp.decode("ascii", "replace"))
        return any(
            0 <= sent - epoch(as_text(entry.get("timestamp"))) < _SECONDS_TO_SEND
            for entry in typed_entries(hook.transcript)
            if sent and entry.get("sessionId") == hook.session_id
        )

    def render_stop(self, hook: HookEvent, reason: str, *, ask: bool, notice: str = "") -> str:
        if ask:
            return json.dumps({"decision": "ask", "systemMessage": reason})
        return json.dumps(with_notice({"decision": "deny", "reason": reason}, notice))

    def is_agent_shell(self) -> bool:
        return bool(os.environ.get("GEMINI_CLI"))

    def session_id(self) -> str:
        return ""  # only hooks are told

    def project_folder(self) -> str:
        return os.environ.get("GEMINI_PROJECT_DIR", "")

    def instruction_files(self, project: Project) -> list[str]:
        return [os.path.join(config_folder(), "GEMINI.md")]


HOST = Gemini()


def config_folder() -> str:
    return os.path.join(dialect.home_folder("GEMINI_CLI_HOME"), ".gemini")


def typed_entries(transcript: str) -> list[dict[str, Any]]:
    """What was typed at a terminal in this project. Nothing else shows that a person is there."""
    try:
        return as_dicts(json.loads(dialect.read_bytes(_above(transcript, _TYPED), 0, -1)))
    except (ValueError, RecursionError):
        return []


def _is_scripted(transcript: str) -> bool:
    """Whether nothing was typed in the project since the chat began, by the log's time."""
    if not os.path.exists(_above(transcript, ".project_root")):
        return False
    began = dialect.read_bytes(transcript, 0, _HEADER_BYTES).partition(b'"startTime":')[2]
    try:
        typed = os.path.getmtime(_above(transcript, _TYPED))
    except OSError:
        typed = 0
    second = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(typed)).encode()
    return second < began.lstrip(b' "')[: len(second)]


def _above(transcript: str, name: str) -> str:
    return os.path.join(os.path.dirname(os.path.dirname(transcript)), name)


def outcome(result: str) -> tuple[str, int | None]:
    """A command's output, and its exit code if it ran to its end. A code of 0 goes unsaid."""
    text = without_blocks(result, "hook_context").strip()
    text = text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    lines, said = text.split("\n"), dict[str, str]()
    while lines and (field := lines[-1].partition(": "))[0] in _TRAILERS and field[0] not in said:
        said[field[0]] = field[2]
        lines.pop()
    output = "\n".join(lines).removeprefix("Output: ")
    code = said.get("Exit Code", "0")
    has_ended = (said or text.startswith("Output: ")) and said.get("Signal", "(none)") == "(none)"
    is_number = code.isascii() and code.removeprefix("-").isdigit() and len(code) < 12
    return "" if output == "(empty)" else output, int(code) if has_ended and is_number else None
