"""A driver plays one host: it writes its transcripts and payloads, and reads its replies."""

import os

import pytest

from rainman_ingest import hosts
from rainman_ingest.hosts.claude_code.folders import config_folder, slug
from support.hooks import Reply
from support.transcript import Transcript


class ClaudeCode:
    name = "claude_code"
    agent_variables = (("CLAUDECODE", "1"), ("CLAUDE_CODE_SESSION_ID", "s1"))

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


DRIVERS = {driver.name: driver for driver in [ClaudeCode]}


@pytest.fixture(params=hosts.NAMES)
def driver(request, repo):
    return DRIVERS[request.param](repo)
