"""Plays Claude Code's part: writes a transcript as it would, and runs the hooks as it would."""

from __future__ import annotations

import json
import subprocess
import uuid
from collections.abc import Mapping
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from rainman_core.system.interpreter import python_running


class ScriptedSession:
    def __init__(self, project: Path, transcripts: Path, environment: Mapping[str, str]) -> None:
        self.project = project
        self.id = str(uuid.uuid4())
        self._transcript = transcripts / f"{self.id}.jsonl"
        self._environment = environment
        self._transcript.touch()

    def hook(self, event: str, **fields: object) -> str:
        """Run a hook, and return what it gave the agent."""
        payload = {
            "session_id": self.id,
            "transcript_path": str(self._transcript),
            "cwd": str(self.project),
            "hook_event_name": event,
        }
        printed = run_module(
            ["rainman.hooks"], self.project, self._environment, json.dumps(payload | fields)
        )
        reply = json.loads(printed) if printed.startswith("{") else {}
        return str(reply.get("hookSpecificOutput", {}).get("additionalContext", ""))

    def user(self, prompt: str) -> str:
        self._record("user", prompt, origin={"kind": "human"})
        return self.hook("UserPromptSubmit", prompt=prompt)

    def shell(self, command: str, output: str, *, failed: bool = False) -> str:
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        if failed:
            error = f"Exit code 1\n{output}"
            self._tool("Bash", {"command": command}, error, f"Error: {error}", failed=True)
            return self.hook("PostToolUseFailure", error=error, **call)
        response = {"stdout": output, "stderr": "", "interrupted": False}
        self._tool("Bash", {"command": command}, output, response)
        return self.hook("PostToolUse", tool_response=response, **call)

    def edit(self, path: str, old: str, new: str) -> str:
        file = self.project / path
        file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")
        given = {"file_path": str(file), "old_string": old, "new_string": new}
        self._tool("Edit", given, "The file has been updated.", {"filePath": str(file)})
        return self.hook("PostToolUse", tool_name="Edit", tool_input=given, tool_response={})

    def reply(self, text: str) -> None:
        self._record("assistant", [{"type": "text", "text": text}], stop_reason="end_turn")
        self.hook("Stop", last_assistant_message=text)

    def compact(self) -> str:
        self.hook("PreCompact", trigger="auto", custom_instructions=None)
        return self.hook("SessionStart", source="compact")

    def _tool(
        self, name: str, given: Mapping[str, str], shown: str, result: object, failed: bool = False
    ) -> None:
        call_id = f"toolu_{uuid.uuid4().hex}"
        use = {"type": "tool_use", "id": call_id, "name": name, "input": given}
        self._record("assistant", [use], stop_reason="tool_use")
        block = {
            "type": "tool_result",
            "tool_use_id": call_id,
            "content": shown,
            "is_error": failed,
        }
        self._record("user", [block], toolUseResult=result)

    def _record(self, role: str, content: object, stop_reason: str = "", **fields: Any) -> None:
        record = {
            "type": role,
            "uuid": str(uuid.uuid4()),
            "sessionId": self.id,
            "timestamp": datetime.now(timezone.utc).isoformat(timespec="milliseconds"),
            "cwd": str(self.project),
            "gitBranch": "main",
            "message": {"role": role, "content": content, "stop_reason": stop_reason or None},
        }
        with self._transcript.open("a", encoding="utf-8") as stream:
            stream.write(json.dumps(record | fields) + "\n")


def run_module(
    arguments: list[str], folder: Path, environment: Mapping[str, str], stdin: str = ""
) -> str:
    command = [*python_running(arguments[0]), *arguments[1:]]
    done = subprocess.run(
        command, cwd=folder, env=environment, input=stdin.encode(), capture_output=True, check=True
    )
    return done.stdout.decode()
