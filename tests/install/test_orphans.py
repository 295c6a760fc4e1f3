"""Nothing that a session starts outlives it."""

import json
import os
import subprocess
import sys
from unittest.mock import Mock

from rainman_hooks.main import handle
from support.plugin import ROOT, SH
from support.processes import settle

LAUNCHER = [SH, (ROOT / "scripts" / "rainman").as_posix()]


def test_after_fifty_hooks_none_of_their_children_remain(repo, home, monkeypatch):
    monkeypatch.setenv("RAINMAN_PYTHON", sys.executable)
    transcript = home / "session.jsonl"
    transcript.touch()
    common = {"session_id": "s", "cwd": str(repo), "transcript_path": str(transcript)}
    read = {"tool_name": "Read", "tool_input": {"file_path": str(repo / "a.py")}}
    for event in ["SessionStart", *["PostToolUse"] * 47, "Stop", "SessionEnd"]:
        payload = json.dumps({"hook_event_name": event, **common, **read})
        subprocess.run([*LAUNCHER, "hook"], input=payload.encode(), check=True)
    settle(home, seconds=30)
    assert len(list(home.glob("rainman/data/heartbeat/*"))) == 4


def test_a_worker_starts_where_there_is_neither_fork_nor_posix_spawn(engine, home, monkeypatch):
    monkeypatch.delattr(os, "fork", raising=False)
    monkeypatch.setattr(os, "posix_spawn", Mock(side_effect=NotImplementedError), raising=False)
    prompt = "/rainman:remember Deploys wait for the backup"
    handle(engine, {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": prompt})
    settle(home)
    assert "Deploys wait for the backup" in [memory.content for memory in engine.select()]
