"""A driver plays one host: it writes its transcripts and payloads, and reads its replies."""

import json
import os

import pytest

from rainman_ingest.hosts.claude_code.folders import config_folder, slug
from support.agent_transcripts import CodexSession, CopilotSession, GeminiSession, OlderCodexSession
from support.hooks import Reply
from support.transcript import Transcript


class ClaudeCode:
    name = "claude_code"
    agent_variables = (("CLAUDE_CODE_CHILD_SESSION", "1"), ("CLAUDE_CODE_SESSION_ID", "s1"))
    records_reasons = shows_notices = announces_compaction = True

    def __init__(self, project):
        self.project = str(project)
        self.session = Transcript(project, "s1")  # user, bash, edit, refuse, reply and compact
        self.path = os.path.join(config_folder(), "projects", slug(self.project), "s1.jsonl")

    def save(self):
        return str(self.session.write(self.path))

    def start(self, session="s1", after_compaction=False):
        source = "compact" if after_compaction else "startup"
        return self._payload("SessionStart", source=source, session_id=session)

    def prompt(self, text):
        return self._payload("UserPromptSubmit", prompt=text)

    def failure(self, command, output):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        return self._payload("PostToolUseFailure", error=f"Exit code 1\n{output}", **call)

    def before(self, command):
        return self._payload("PreToolUse", tool_name="Bash", tool_input={"command": command})

    def edit(self, path):
        return self._payload("PostToolUse", tool_name="Edit", tool_input={"file_path": path})

    def stop(self):
        return self._payload("Stop", last_assistant_message="Done.")

    def heard(self, printed):
        """What the model gets, and what the user sees."""
        return Reply(printed).context, Reply(printed).message

    def _payload(self, event, **fields):
        common = {"session_id": "s1", "cwd": self.project, "transcript_path": self.path}
        return {"hook_event_name": event} | common | fields


class Codex(ClaudeCode):
    name, writer, records_reasons = "codex", CodexSession, False
    agent_variables = (("CODEX_THREAD_ID", "s1"),)
    place = "~/.codex/sessions/2026/01/01/rollout-0-s1.jsonl"

    def __init__(self, project):
        self.project, self.session = str(project), self.writer(project)
        self.path = os.path.normpath(os.path.expanduser(self.place))

    def failure(self, command, output):
        call_id = self.session.next_id()
        self.session.bash(command, output, exit_code=1)
        self.save()
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": call_id}
        return self._payload("PostToolUse", tool_response=output, **call)

    def edit(self, path):
        patch = {"command": f"*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch"}
        return self._payload("PostToolUse", tool_name="apply_patch", tool_input=patch)


class OlderCodex(Codex):
    writer = OlderCodexSession

    def failure(self, command, output):
        """Its transcript has no exit code yet, so the output must tell."""
        return super().failure(command, f"make: *** {output}.  Stop.")


class Copilot(Codex):
    name, writer, records_reasons = "copilot", CopilotSession, True
    shows_notices = announces_compaction = False
    agent_variables = (("COPILOT_CLI", "1"), ("COPILOT_AGENT_SESSION_ID", "s1"))
    place = "~/.copilot/session-state/s1/events.jsonl"

    def failure(self, command, output):
        result = {"text_result_for_llm": f"{output}\n<shellId: 1 completed with exit code 1>"}
        return self.before(command) | {"hook_event_name": "PostToolUse", "tool_result": result}

    def edit(self, path):
        change = {"path": path, "new_str": "x"}
        return self._payload("PostToolUse", tool_name="Edit", tool_input=change)

    def heard(self, printed):
        return json.loads(printed or "{}").get("additionalContext", ""), ""

    def _payload(self, event, **fields):
        self.patch.setenv("COPILOT_CLI", "1")
        common = {"session_id": "s1", "cwd": self.project, "timestamp": "2026-01-01T00:00:00Z"}
        return {"hook_event_name": event} | common | fields


class Gemini(Codex):
    name, writer, announces_compaction = "gemini", GeminiSession, False
    agent_variables = (("GEMINI_CLI", "1"),)
    place = "~/.gemini/tmp/shop/chats/session-0-s1.jsonl"

    def before(self, command):
        call = {"tool_name": "run_shell_command", "tool_input": {"command": command}}
        return self._payload("BeforeTool", **call)

    def failure(self, command, output):
        result = {"llmContent": f"Output: {output}\nExit Code: 1"}
        return self.before(command) | {"hook_event_name": "AfterTool", "tool_response": result}

    def edit(self, path):
        return self._payload("AfterTool", tool_name="replace", tool_input={"file_path": path})

    def _payload(self, event, **fields):
        event = {"UserPromptSubmit": "BeforeAgent", "Stop": "AfterAgent"}.get(event, event)
        return super()._payload(event, timestamp="2026-01-01T00:00:00Z", **fields)


@pytest.fixture(params=[ClaudeCode, Codex, OlderCodex, Copilot, Gemini])
def driver(request, repo, monkeypatch):
    made = request.param(repo)
    made.patch = monkeypatch
    return made
