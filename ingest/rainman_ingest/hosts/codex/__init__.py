"""Codex: its hooks' payloads and replies, and its environment. Its every hook imports this."""

from __future__ import annotations

import json
import os

from rainman_core.system.untyped import as_dict, as_text
from rainman_ingest.hosts import dialect, with_notice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rainman_core.project.project import Project
    from rainman_ingest.hosts import HookEvent, Kind

NAME = "codex"
KINDS: dict[str, Kind] = {
    "SessionStart": "session_start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "tool_use",
    "SubagentStart": "subagent_start",
    "PreCompact": "pre_compact",
    "Stop": "stop",
    "SubagentStop": "subagent_stop",
    "SessionEnd": "session_end",
}
# The editor and the desktop app put open files, selections and attachments above this.
_REQUEST_HEADINGS = ("## My request for Codex:", "## My request:")
_MACHINE_OPENINGS = (
    "<environment_context",
    "<heartbeat",
    "<hook_prompt",
    "<skill>",
    "<subagent_notification",
    "<turn_aborted",
    "<user_shell_command",
)
_LONGEST_HEADER = 1 << 20
_TAIL_BYTES = (1 << 17, 1 << 23)


class Codex(dialect.Dialect):
    name, kinds = NAME, KINDS
    instruction_names = ("AGENTS.md",)
    work_marks = (b'"UserMessage"', b'"user_message"', b'"CommandExecution"', b'_call_output"')

    def place(self, hook: HookEvent) -> None:
        hook.agent_transcript = as_text(hook.payload.get("agent_transcript_path"))
        session = session_meta(hook.transcript)
        hook.is_scripted = is_scripted(session)
        if is_subagent(session):
            hook.agent_id, hook.agent_transcript = as_text(session.get("id")), hook.transcript

    def typed_text(self, text: str) -> str:
        text = super().typed_text(text)
        for heading in _REQUEST_HEADINGS:
            if text.startswith(("# ", "<")) and f"\n{heading}" in text:
                # The last one, since a quoted file can hold the heading too.
                return text.rpartition(f"\n{heading}")[2].strip()
        return "" if text.startswith(_MACHINE_OPENINGS) else text

    def add_tool_use(self, hook: HookEvent, tool: str, arguments: dict[str, Any]) -> None:
        command = as_text(arguments.get("command"))
        if tool == "apply_patch":
            from rainman_ingest.hosts.patches import changes_in

            dialect.add_edits(hook, {change.path: change.new for change in changes_in(command)})
        elif tool == "Bash":
            hook.shell, hook.command = "PowerShell" if os.name == "nt" else "Bash", command
            if hook.kind == "tool_use":
                _add_outcome(hook)

    def can_ask(self, hook: HookEvent) -> bool:
        return False  # it calls "ask" unsupported, and runs the call

    def render_stop(self, hook: HookEvent, reason: str, *, ask: bool, notice: str = "") -> str:
        output = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        reply = {"hookSpecificOutput": {"hookEventName": hook.name, **output}}
        return json.dumps(with_notice(reply, notice))

    def is_agent_shell(self) -> bool:
        return bool(self.session_id() or os.environ.get("CODEX_SANDBOX"))

    def session_id(self) -> str:
        return os.environ.get("CODEX_SESSION_ID") or os.environ.get("CODEX_THREAD_ID", "")

    def project_folder(self) -> str:
        return ""

    def client_folder(self, request_meta: dict[str, Any]) -> str:
        """A plugin's server starts in the plugin's folder, and is told only of the thread."""
        if not dialect.is_plain_id(thread := as_text(request_meta.get("threadId"))):
            return ""
        found = (session_meta(path) for path in rollouts(f"*-{thread}"))
        workspaces = as_dict(as_dict(request_meta.get("x-codex-turn-metadata")).get("workspaces"))
        return as_text(next(found, {}).get("cwd")) or next(iter(workspaces), "")

    def instruction_files(self, project: Project) -> list[str]:
        return [os.path.join(config_folder(), name) for name in ("AGENTS.md", "AGENTS.override.md")]


HOST = Codex()


def config_folder() -> str:
    return dialect.home_folder("CODEX_HOME", ".codex")


def rollouts(name: str = "*") -> list[str]:
    """The transcripts on this machine, the latest first."""
    from glob import escape, glob

    top, file = escape(config_folder()), f"rollout-{name}.jsonl"
    found = glob(f"{top}/sessions/*/*/*/{file}") + glob(f"{top}/archived_sessions/{file}")
    return sorted(map(os.path.normpath, found), key=os.path.basename, reverse=True)


def session_meta(transcript: str) -> dict[str, Any]:
    try:
        with open(transcript, "rb") as stream:
            record = as_dict(json.loads(stream.readline(_LONGEST_HEADER)))
    except (OSError, ValueError, RecursionError):
        return {}
    return as_dict(record.get("payload")) if record.get("type") == "session_meta" else {}


def is_scripted(session: dict[str, Any]) -> bool:
    """`codex exec`, or Codex as another agent's tool. Front ends on the SDK name themselves."""
    return session.get("originator") == "codex_exec" or session.get("source") == "mcp"


def is_subagent(session: dict[str, Any]) -> bool:
    return "subagent" in as_dict(session.get("source"))


def _add_outcome(hook: HookEvent) -> None:
    """The payload has no exit code, and of a polled command only the last output."""
    item = _recorded_run(hook.own_transcript, as_text(hook.payload.get("tool_use_id")))
    hook.output = as_text(item.get("aggregated_output") or hook.payload.get("tool_response"))
    if isinstance(item.get("exit_code"), int):
        hook.failed = item["exit_code"] != 0
    else:
        from rainman_core.shell.verdict import reports_failure

        hook.failed = reports_failure(hook.command, hook.output, hook.shell)


def _recorded_run(transcript: str, call_id: str) -> dict[str, Any]:
    wanted = json.dumps(call_id).encode()
    for size in _TAIL_BYTES if call_id else ():
        for line in reversed(dialect.read_bytes(transcript, -size, size).split(b"\n")):
            if wanted in line and b'"exit_code"' in line:
                try:
                    payload = as_dict(as_dict(json.loads(line)).get("payload"))
                except (ValueError, RecursionError):
                    continue  # the tail begins inside it
                return as_dict(payload.get("item")) or payload
    return {}
