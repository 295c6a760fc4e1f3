"""Claude Code: its hooks' payloads and replies, and its environment. Every hook imports this."""

from __future__ import annotations

import json
import os

from rainman_core.system.untyped import as_dict, as_dicts, as_text
from rainman_ingest.hosts import HookEvent, Host, with_notice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rainman_core.project.project import Project
    from rainman_ingest.hosts import Kind

NAME = "claude_code"
# `claude -p` and the GitHub action. IDEs, the desktop app and the SDKs name themselves otherwise.
SCRIPTED_ENTRYPOINTS = ("sdk-cli", "claude-code-github-action")
# The MCP server answers only a hook with its own values of these, so none that the agent runs.
# The last tells a script's prompts from a person's.
SHARED_VARIABLES = ("CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_CODE_ENTRYPOINT")
_LINES_OF_A_READ = 2_000  # unless the call gives a limit
SHELLS = ("Bash", "PowerShell")
_EDIT_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
KINDS: dict[str, Kind] = {
    "SessionStart": "session_start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "tool_use",
    "PostToolUseFailure": "tool_use",
    "SubagentStart": "subagent_start",
    "PreCompact": "pre_compact",
    "PostCompact": "post_compact",
    "Stop": "stop",
    "SubagentStop": "subagent_stop",
    "SessionEnd": "session_end",
}
# From the other events a message for the user reaches the model, or nobody.
_SHOW_NOTICES = ("SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure")
_SUMMARY_FIELDS = ("summary", "compact_summary", "transcript_snippet")
_SUMMARY_CHARS = 2_000
_LONGEST_SUMMARY_BYTES = 1 << 20


class ClaudeCode(Host):
    def parse(self, payload: dict[str, Any], legacy_name: str = "") -> HookEvent | None:
        def text(field: str) -> str:
            return as_text(payload.get(field))

        name = text("hook_event_name") or legacy_name
        is_summariser = name == "SubagentStop" and payload.get("agent_type") == ""
        if name not in KINDS or is_summariser:
            return None
        if payload.get("cwd") and not text("cwd"):
            raise OSError(0, "the payload's cwd is not a path")  # the log keeps these words
        hook = HookEvent(NAME, KINDS[name], name, payload)
        hook.session_id, hook.agent_id, hook.cwd = text("session_id"), text("agent_id"), text("cwd")
        hook.transcript, hook.agent_transcript = (
            text("transcript_path"),
            text("agent_transcript_path"),
        )
        if hook.agent_id and hook.transcript and not hook.agent_transcript:
            name_of_file = f"agent-{hook.agent_id}.jsonl"
            hook.agent_transcript = os.path.join(subagents_folder(hook.transcript), name_of_file)
        hook.installation = os.environ.get("CLAUDE_PLUGIN_ROOT", "")
        hook.has_commands = bool(hook.installation)  # they come with the plugin
        hook.is_scripted = os.environ.get("CLAUDE_CODE_ENTRYPOINT") in SCRIPTED_ENTRYPOINTS
        if self._is_run_by_agent():
            # The agent has run the hook itself, so it wrote the payload and any file named there.
            hook.is_scripted, hook.transcript, hook.agent_transcript = True, "", ""
        hook.legacy = bool(legacy_name)
        hook.shows_notices = name in _SHOW_NOTICES and not (hook.agent_id or _is_plain(hook))
        if hook.kind == "session_start" and text("source") in ("resume", "fork", "compact"):
            hook.start = "compact" if text("source") == "compact" else "resume"
        elif hook.kind == "prompt":
            from rainman_ingest.hosts.claude_code.machine_text import is_typed, typed_text

            hook.prompt = typed_text(text("prompt")) if is_typed(payload) else ""
        elif hook.kind in ("before_tool", "tool_use"):
            _add_tool_use(hook, payload)
        elif hook.kind == "pre_compact":
            hook.instructions = text("custom_instructions").strip()
        elif hook.kind == "post_compact":
            hook.summary = "\n".join(text(field)[-_SUMMARY_CHARS:] for field in _SUMMARY_FIELDS)
        return hook

    def render(self, hook: HookEvent, context: str = "", notice: str = "") -> str:
        if hook.kind == "pre_compact":  # it takes no JSON
            return context
        if context and _is_plain(hook):
            return f"[Rainman]\n{context}"
        return super().render(hook, context, notice)

    def render_stop(self, hook: HookEvent, reason: str, *, ask: bool, notice: str = "") -> str:
        decision = {"permissionDecision": "ask" if ask else "deny"}
        output = {"hookEventName": hook.name, **decision, "permissionDecisionReason": reason}
        return json.dumps(with_notice({"hookSpecificOutput": output}, notice))

    def has_gone_on(self, transcript: str, size: int) -> bool:
        try:
            with open(transcript, "rb") as stream:
                stream.seek(size)
                added = stream.read(_LONGEST_SUMMARY_BYTES)
        except OSError:
            return False
        return len(added) == _LONGEST_SUMMARY_BYTES or any(
            b'"isCompactSummary"' not in line and (b'"role"' in line or b'"queued_command"' in line)
            for line in added.split(b"\n")
        )

    def is_agent_shell(self) -> bool:
        get = os.environ.get
        # An IDE's terminals have CLAUDECODE alone, and older releases set only the other two.
        is_older = get("CLAUDECODE") and get("CLAUDE_CODE_ENTRYPOINT")
        return bool(get("CLAUDE_CODE_CHILD_SESSION") or is_older)

    def _is_run_by_agent(self) -> bool:
        """Only a hook is given the project's folder, but an agent that tries one may set that."""
        # Such as claude-code_2-1-358_agent, where a hook has `_harness`. Older releases lack it.
        name = os.environ.get("AI_AGENT", "")
        is_named = name.startswith("claude-code_") and name.endswith("_agent")
        return self.is_agent_shell() and (is_named or not self.project_folder())

    def session_id(self) -> str:
        return os.environ.get("CLAUDE_CODE_SESSION_ID", "")  # MCP servers get it too

    def project_folder(self) -> str:
        return os.environ.get("CLAUDE_PROJECT_DIR", "")

    def instruction_files(self, project: Project) -> list[str]:
        from rainman_ingest.hosts.claude_code.instructions import instruction_files

        return instruction_files(project)


HOST = ClaudeCode()


def subagents_folder(transcript: str) -> str:
    return os.path.join(transcript.removesuffix(".jsonl"), "subagents")


def _is_plain(hook: HookEvent) -> bool:
    """rainman-memory's briefs are plain text. After a tool, only JSON reaches the model."""
    return hook.legacy and hook.name != "PostToolUse"


def _add_tool_use(hook: HookEvent, payload: dict[str, Any]) -> None:
    given = as_dict(payload.get("tool_input"))
    hook.failed = hook.name == "PostToolUseFailure"
    hook.interrupted = bool(payload.get("is_interrupt"))
    if payload.get("tool_name") not in SHELLS:
        hook.path = as_text(given.get("file_path") or given.get("notebook_path"))
        edits = as_dicts(given.get("edits")) or [given]
        texts = (
            edit.get(name) for edit in edits for name in ("new_string", "content", "new_source")
        )
        hook.written = "\n".join(filter(None, map(as_text, texts)))
        if payload.get("tool_name") == "Read":
            first, count = (
                n if isinstance(n := given.get(k), int) else 0 for k in ("offset", "limit")
            )
            hook.first_line, hook.line_count = max(first - 1, 0), count or _LINES_OF_A_READ
        hook.edited = (hook.path,) if hook.path and payload.get("tool_name") in _EDIT_TOOLS else ()
        return
    response = payload.get("tool_response", payload.get("tool_output"))
    parts = [payload.get("error"), response, *map(as_dict(response).get, ("stdout", "stderr"))]
    hook.shell, hook.command = payload["tool_name"], as_text(given.get("command"))
    hook.output = "\n".join(filter(None, map(as_text, parts)))
