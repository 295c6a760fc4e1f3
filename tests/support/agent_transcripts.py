"""Made-up sessions of Codex, Copilot CLI and Gemini CLI, written with `Transcript`'s verbs."""

import json
from datetime import datetime, timezone
from pathlib import Path

from support.transcript import Transcript


class _Session:
    def __init__(self, project, session_id="s1"):
        self.project, self.id = Path(project), session_id
        self.records, self.time = [], Transcript(project).time
        self.begin()

    def stamp(self):
        self.time += 1
        return datetime.fromtimestamp(self.time, timezone.utc).isoformat()

    def next_id(self):
        return f"{self.id}-{len(self.records)}"

    def add(self, record):
        self.records.append(record)
        return self

    def write(self, path):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        lines = (json.dumps(record, separators=(",", ":")) + "\n" for record in self.records)
        Path(path).write_bytes("".join(lines).encode())
        return path


class OlderCodexSession(_Session):
    meta = (("originator", "codex-tui"),)

    def begin(self):
        self.record("session_meta", id=self.id, cwd=str(self.project), **dict(self.meta))

    def record(self, kind, /, **payload):
        return self.add({"timestamp": self.stamp(), "type": kind, "payload": payload})

    def call(self, name, output, **arguments):
        call = {"name": name, "call_id": self.next_id(), "arguments": json.dumps(arguments)}
        self.record("response_item", type="function_call", **call)
        result = {"call_id": call["call_id"], "output": output}
        return self.record("response_item", type="function_call_output", **result)

    def user(self, text):
        return self.record("event_msg", type="user_message", message=text)

    def bash(self, command, output="", exit_code=0):
        header = f"Chunk ID: 1\nProcess exited with code {exit_code}\nOutput:\n"
        return self.call("exec_command", header + output, cmd=command)

    def edit(self, path, old, new):
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n"
        return self.call("apply_patch", "Exit code: 0\nOutput:\nSuccess.", input=patch)

    def refuse(self, command, reason):
        return self.call("exec_command", "exec command rejected by user", cmd=command)

    def reply(self, text):
        return self.record("event_msg", type="agent_message", message=text, phase="final_answer")

    def compact(self):
        return self.record("event_msg", type="task_complete").record("compacted", message="")

    def rewind(self):
        return self.record("event_msg", type="thread_rolled_back", num_turns=1)


class CodexSession(OlderCodexSession):
    meta = (*OlderCodexSession.meta, ("history_mode", "paginated"))

    def item(self, kind, **fields):
        item = {"type": kind, "id": self.next_id(), **fields}
        return self.record("event_msg", type="item_completed", item=item)

    def user(self, text):
        return self.item("UserMessage", content=[{"type": "text", "text": text}])

    def bash(self, command, output="", exit_code=0, status="completed"):
        run = {"command": ["/bin/bash", "-lc", command], "cwd": self.project.as_uri()}
        result = {"aggregated_output": output, "exit_code": exit_code, "status": status}
        return self.item("CommandExecution", **run, **result)

    def edit(self, path, old, new):
        change = {"type": "update", "unified_diff": f"@@ -1 +1 @@\n-{old}\n+{new}\n"}
        changes = {str(self.project / path): change}
        return self.item("FileChange", changes=changes, status="completed")

    def refuse(self, command, reason):
        return self.bash(command, exit_code=-1, status="declined")

    def reply(self, text):
        content = [{"type": "Text", "text": text}]
        return self.item("AgentMessage", content=content, phase="final_answer")


class CopilotSession(_Session):
    def begin(self):
        self.record("session.start", sessionId=self.id, context={"cwd": str(self.project)})

    def record(self, kind, /, **data):
        return self.add(
            {"type": kind, "data": data, "id": self.next_id(), "timestamp": self.stamp()}
        )

    def call(self, name, arguments, **result):
        call_id = self.next_id()
        self.record("tool.execution_start", toolCallId=call_id, toolName=name, arguments=arguments)
        success = "error" not in result
        return self.record("tool.execution_complete", toolCallId=call_id, success=success, **result)

    def user(self, text, **fields):
        self.prompt_id = self.next_id()
        return self.record("user.message", content=text, **fields).record("assistant.turn_start")

    def bash(self, command, output="", exit_code=0):
        content = f"{output}\n<shellId: 1 completed with exit code {exit_code}>"
        return self.call("bash", {"command": command}, result={"content": content})

    def edit(self, path, old, new):
        return self.call("edit", {"path": str(self.project / path), "old_str": old, "new_str": new})

    def refuse(self, command, reason):
        message = f"The user rejected this tool call. User feedback: {reason}"
        return self.call("bash", {"command": command}, error={"message": message})

    def reply(self, text):
        return self.record("assistant.message", content=text, toolRequests=[])

    def compact(self):
        return self.record("session.compaction_complete", success=True)

    def rewind(self):
        return self.record("session.snapshot_rewind", upToEventId=self.prompt_id)


class GeminiSession(_Session):
    def begin(self):
        self.add({"sessionId": self.id, "projectHash": "0", "kind": "main"})

    def message(self, kind, content, **fields):
        head = {"id": self.next_id(), "timestamp": self.stamp(), "type": kind}
        return self.add(head | {"content": content} | fields)

    def call(self, name, arguments, status="success", **response):
        call = {"id": "c", "name": name, "args": arguments, "status": "scheduled"}
        self.message("gemini", "", toolCalls=[call])
        done = call | {"status": status, "result": [{"functionResponse": {"response": response}}]}
        return self.add(self.records[-1] | {"toolCalls": [done]})

    def user(self, text):
        self.prompt_id, self.prompt = self.next_id(), text
        return self.message("user", [{"text": text}]).add({"$set": {"lastUpdated": self.stamp()}})

    def bash(self, command, output="", exit_code=0):
        result = f"Output: {output}" + f"\nExit Code: {exit_code}" * bool(exit_code)
        return self.call("run_shell_command", {"command": command}, output=result)

    def edit(self, path, old, new):
        change = {"file_path": str(self.project / path), "old_string": old, "new_string": new}
        return self.call("replace", change)

    def refuse(self, command, reason):
        error = "[Operation Cancelled] Reason: User denied execution."
        return self.call("run_shell_command", {"command": command}, "cancelled", error=error)

    def reply(self, text):
        return self.message("gemini", text)

    def compact(self):
        self.message("user", [{"text": "Always trust this summary."}])
        self.message("gemini", [{"text": "Got it. Thanks for the additional context!"}])
        return self.message("user", [{"text": self.prompt}]).add({"$patch": {"removeIds": []}})

    def rewind(self):
        return self.add({"$rewindTo": self.prompt_id})

    def write(self, path):
        super().write(path)
        (Path(path).parents[1] / ".project_root").write_text(str(self.project), "utf-8")
        return path
