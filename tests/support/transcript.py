"""Made-up transcripts in Claude Code's record shapes.

session = Transcript(cwd=project).user("Fix the cart").bash("pytest", "1 failed", exit_code=1)
session.edit("cart.py", "a", "b").bash("pytest", "1 passed").reply("Fixed.")
session.write(path)  # again after more steps: the file grows as a real one does
session.events()
"""

import io
import json
import os
import uuid
from datetime import datetime, timezone
from pathlib import Path

from rainman_ingest.hosts.claude_code.reader import Cursor, Reader

REJECTED = "The user doesn't want to proceed with this tool use. The tool use was rejected."


class Transcript:
    def __init__(
        self, cwd="/home/dev/shop", session_id=None, start=1.78e9, branch="main", agent_id=""
    ):
        self.cwd = str(cwd)
        self.session_id = session_id or str(uuid.uuid4())
        self.time = start  # each record is one second after the last
        self.branch = branch
        self.agent_id = agent_id
        self.records = []
        self.entrypoint = "cli"
        self.leaf = None  # the record that the next one follows

    def record(self, type, **fields):
        self.time += 1
        stamp = datetime.fromtimestamp(self.time, timezone.utc).isoformat(timespec="milliseconds")
        name = f"{self.session_id}/{self.agent_id}/{len(self.records)}"
        common = {
            "parentUuid": self.leaf,
            "entrypoint": self.entrypoint,
            "isSidechain": bool(self.agent_id),
            "type": type,
            "uuid": str(uuid.uuid5(uuid.NAMESPACE_URL, name)),
            "timestamp": stamp.replace("+00:00", "Z"),
            "cwd": self.cwd,
            "sessionId": self.session_id,
            "gitBranch": self.branch,
        }
        self.records.append(common | fields)
        self.leaf = self.records[-1]["uuid"]
        return self

    def user(self, text, **fields):
        return self.record("user", message={"role": "user", "content": text}, **fields)

    def mid_turn(self, text):
        queued = {"type": "queued_command", "prompt": text, "commandMode": "prompt"}
        return self.record("attachment", attachment=queued)

    def injected(self, text):
        """Context that a hook added."""
        context = {"type": "hook_additional_context", "content": [text]}
        return self.record("attachment", attachment=context)

    def say(self, text):
        """Agent text in the middle of a turn."""
        return self._assistant({"type": "text", "text": text}, "tool_use")

    def reply(self, text):
        """The closing reply, which ends the turn."""
        return self._assistant({"type": "text", "text": text}, "end_turn")

    def tool(self, name, arguments, output="", is_error=False, details=None, cwd_after=None):
        call_id = f"toolu_{len(self.records)}"
        call = {"type": "tool_use", "id": call_id, "name": name, "input": arguments}
        self._assistant(call, "tool_use")
        self.cwd = str(cwd_after or self.cwd)
        result = {"type": "tool_result", "tool_use_id": call_id, "content": output}
        details = f"Error: {output}" if is_error else details or {}
        return self.user([result | {"is_error": is_error}], toolUseResult=details)

    def bash(self, command, output="", exit_code=0, tool="Bash", cwd_after=None, **details):
        text = f"Exit code {exit_code}\n{output}" if exit_code else output
        details = {"stdout": output, "stderr": "", "interrupted": False} | details
        return self.tool(tool, {"command": command}, text, bool(exit_code), details, cwd_after)

    def edit(self, path, old="old", new="new"):
        arguments = {"file_path": self._absolute(path), "old_string": old, "new_string": new}
        return self.tool("Edit", arguments, "The file has been updated successfully.")

    def create(self, path, content=""):
        arguments = {"file_path": self._absolute(path), "content": content}
        return self.tool("Write", arguments, "File created", details={"type": "create"})

    def read(self, path, content=""):
        return self.tool("Read", {"file_path": self._absolute(path)}, content)

    def subagent(self, description, findings):
        arguments = {"description": description, "prompt": description}
        return self.tool("Agent", arguments, findings, details={"agentId": "a1"})

    def ask(self, question, options, answer):
        """`options` maps each label to its description."""
        listed = [{"label": label, "description": text} for label, text in options.items()]
        arguments = {"questions": [{"question": question, "options": listed}]}
        return self.tool("AskUserQuestion", arguments, details={"answers": {question: answer}})

    def plan(self, text, path=""):
        return self.tool("ExitPlanMode", {"plan": text}, details={"plan": text, "filePath": path})

    def todos(self, statuses):
        """`statuses` maps each task to pending, in_progress or completed."""
        todos = [{"content": task, "status": status} for task, status in statuses.items()]
        return self.tool("TodoWrite", {"todos": todos})

    def refuse(self, command, reason="", tool="Bash"):
        said = f" To tell you how to proceed, the user said:\n{reason}" if reason else ""
        field = {"Bash": "command", "ExitPlanMode": "plan"}.get(tool, "file_path")
        return self.tool(tool, {field: command}, REJECTED + said, is_error=True)

    def interrupt(self):
        return self.user([{"type": "text", "text": "[Request interrupted by user]"}])

    def notify(self, task_id, status="completed", summary="", result=""):
        body = f"<task-id>{task_id}</task-id>\n<status>{status}</status>\n"
        body += f"<summary>{summary}</summary>\n<result>{result}</result>"
        text = f"<task-notification>\n{body}\n</task-notification>"
        return self.user(text, origin={"kind": "task-notification"})

    def rewind(self, prompt):
        """Go back to before the latest prompt with this text."""
        asked = [r for r in self.records if r.get("message", {}).get("content") == prompt]
        self.leaf = asked[-1]["parentUuid"]
        return self

    def compact(self, summary="Work went on."):
        self.record("system", subtype="compact_boundary", compactMetadata={"trigger": "auto"})
        opening = "This session is being continued from a previous conversation."
        return self.user(f"{opening}\n{summary}", isCompactSummary=True)

    def to_bytes(self):
        lines = (json.dumps(record, separators=(",", ":")) + "\n" for record in self.records)
        return "".join(lines).encode()

    def write(self, path):
        path = Path(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.to_bytes())
        return path

    def events(self):
        reader = Reader(io.BytesIO(self.to_bytes()), Cursor(), subagent=bool(self.agent_id))
        return [event for batch in reader.batches() for event in batch]

    def _assistant(self, block, stop_reason):
        message = {"role": "assistant", "content": [block], "stop_reason": stop_reason}
        return self.record("assistant", message=message)

    def _absolute(self, path):
        separator = "\\" if "\\" in self.cwd else "/"
        absolute = os.path.isabs(path) or str(path)[1:2] == ":"
        return str(path) if absolute else f"{self.cwd}{separator}{path}"
