"""Copilot CLI: its hooks' payloads and replies, and its environment. Its every hook imports this.

Hooks that are registered under Claude Code's event names get Claude Code's tool names too.
"""

from __future__ import annotations

import json
import os

from rainman_core.system.patterns import pattern
from rainman_core.system.untyped import as_dict, as_text
from rainman_ingest.hosts import dialect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rainman_core.project.project import Project
    from rainman_ingest.hosts import HookEvent, Kind
    from rainman_ingest.hosts.patches import Change

NAME = "copilot"
KINDS: dict[str, Kind] = {
    "SessionStart": "session_start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "tool_use",
    "PreCompact": "pre_compact",
    "Stop": "stop",
    "SessionEnd": "session_end",
}
_ENDING = pattern(r"\n?<(?:shellId: \S{1,100} completed|exited) with exit code (-?\d{1,10})>\s*$")
_ENDING_CHARS = 200
_LINES_OF_A_READ = 2_000


class Copilot(dialect.Dialect):
    name, kinds, notice_kinds = NAME, KINDS, ()
    compaction_marks = (b'"session.compaction_complete"', b'"success":true')
    instruction_names = ("AGENTS.md", "CLAUDE.md")
    work_marks = (b'"user.message"', b'"tool.execution_complete"')

    def place(self, hook: HookEvent) -> None:
        hook.transcript = hook.transcript or transcript_of(hook.session_id)
        hook.is_scripted = _is_scripted(hook)

    def typed_text(self, text: str) -> str:
        text = super().typed_text(text)
        return "" if text.startswith(("<system_", "<skill-context")) else text

    def add_tool_use(self, hook: HookEvent, tool: str, arguments: dict[str, Any]) -> None:
        if tool.lower() in ("bash", "powershell"):
            hook.shell = "PowerShell" if os.name == "nt" or tool.lower() != "bash" else "Bash"
            hook.command = as_text(arguments.get("command"))
            result = as_dict(hook.payload.get("tool_result")).get("text_result_for_llm")
            hook.output, code = outcome(as_text(result))
            hook.failed, hook.interrupted = bool(code), code is None
        elif changes := changes_of(hook.payload.get("tool_input")):
            dialect.add_edits(hook, {change.path: change.new for change in changes})
        elif tool == "Read":
            hook.path, hook.line_count = as_text(arguments.get("path")), _LINES_OF_A_READ
            match arguments.get("view_range"):
                case [int(first), int(last)] if 0 < first <= last:
                    hook.first_line, hook.line_count = first - 1, last - first + 1

    def render(self, hook: HookEvent, context: str = "", notice: str = "") -> str:
        return json.dumps({"additionalContext": context}) if context else ""

    def render_stop(self, hook: HookEvent, reason: str, *, ask: bool, notice: str = "") -> str:
        decision = "ask" if ask else "deny"
        return json.dumps({"permissionDecision": decision, "permissionDecisionReason": reason})

    def is_agent_shell(self) -> bool:
        return bool(os.environ.get("COPILOT_CLI"))

    def session_id(self) -> str:
        return os.environ.get("COPILOT_AGENT_SESSION_ID", "")  # MCP servers get it too

    def project_folder(self) -> str:
        return os.environ.get("COPILOT_PROJECT_DIR", "")

    def client_folder(self, request_meta: dict[str, Any]) -> str:
        """A plugin's server starts in the plugin's folder, and is told only of the session."""
        if not (transcript := transcript_of(self.session_id())):
            return ""
        try:
            with open(transcript, "rb") as stream:
                start = as_dict(json.loads(stream.readline(1 << 16)))
        except (OSError, ValueError, RecursionError):
            return ""
        return as_text(as_dict(as_dict(start.get("data")).get("context")).get("cwd"))

    def instruction_files(self, project: Project) -> list[str]:
        own = os.path.join(config_folder(), "copilot-instructions.md")
        return [own, os.path.join(project.root, ".github", "copilot-instructions.md")]


HOST = Copilot()


def config_folder() -> str:
    return dialect.home_folder("COPILOT_HOME", ".copilot")


def transcript_of(session_id: str) -> str:
    path = os.path.join(config_folder(), "session-state", session_id, "events.jsonl")
    return path if dialect.is_plain_id(session_id) else ""


def _is_scripted(hook: HookEvent) -> bool:
    """The transcript tells of `copilot -p` only after the first hooks, so they go by other signs.

    The session is the CLI's own, not an editor's, and has neither mark of one at a terminal.
    """
    if os.environ.get("COPILOT_LOADER_PID") or not hook.transcript:
        return False
    about = dialect.read_bytes(
        os.path.join(os.path.dirname(hook.transcript), "workspace.yaml"), 0, -1
    )
    opened = dialect.read_bytes(os.path.join(config_folder(), "open-sessions-state.json"), 0, -1)
    is_open = hook.session_id.encode(errors="replace") in opened
    return b"client_name: github/cli" in about.splitlines() and not is_open


def outcome(result: str) -> tuple[str, int | None]:
    """A command's output, and its exit code if it has ended."""
    found = _ENDING.search(result, max(len(result) - _ENDING_CHARS, 0))
    return (result[: found.start()], int(found[1])) if found else (result, None)


def changes_of(given: object) -> list[Change]:
    """What a tool with these arguments changes. OpenAI's models send a patch."""
    from rainman_ingest.hosts.patches import Change, changes_in

    arguments = as_dict(given)
    path = as_text(arguments.get("path"))
    if "file_text" in arguments:
        return [Change(path, "", as_text(arguments["file_text"]), created=True)]
    if "old_str" in arguments or "new_str" in arguments:
        return [Change(path, as_text(arguments.get("old_str")), as_text(arguments.get("new_str")))]
    patch = as_text(given) or as_text(arguments.get("input") or arguments.get("patch"))
    return changes_in(patch) if patch.lstrip().startswith("*** Begin Patch") else []
