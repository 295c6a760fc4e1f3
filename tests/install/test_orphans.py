"""Nothing that a session starts outlives it."""

import json
import subprocess
import sys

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
