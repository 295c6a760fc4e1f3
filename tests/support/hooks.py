"""Firing hooks: in this process for speed, or as the processes that Claude Code starts."""

import json
import os
import subprocess
import sys
from unittest.mock import patch

from rainman_core.engine import Engine
from rainman_core.system import faults
from rainman_core.text.quoting import wrap
from rainman_hooks import FOREGROUND_VARIABLE
from rainman_hooks.main import handle
from rainman_hooks.push.rules import INSTRUCTION
from rainman_ingest.hosts import parse_hook


class Reply:
    def __init__(self, printed):
        self.printed = printed
        parsed = json.loads(printed) if printed.startswith("{") else {}
        whole = parsed.get("hookSpecificOutput", {}).get("additionalContext", "")
        self.asks_for_notes = INSTRUCTION in whole
        # What is said besides the standing instruction.
        self.context = whole.replace(f"\n\n{INSTRUCTION}", "").replace(wrap(INSTRUCTION), "")
        self.message = parsed.get("systemMessage", "")


def payload_for(folder, event, session="s1", **fields):
    return {"hook_event_name": event, "session_id": session, "cwd": str(folder)} | fields


def hook_event(event="SessionStart", **fields):
    return parse_hook({"hook_event_name": event} | fields)


def fire(engine, event, folder=None, **fields):
    """The hook's reply, once its background work is done. Any fault fails the test."""
    folder = folder or engine.project.root
    hook_engine = Engine(folder, clock=engine.now, blocking=False)
    with patch.dict(os.environ, {FOREGROUND_VARIABLE: "1"}):
        reply = Reply(handle(hook_engine, payload_for(folder, event, **fields)))
    hook_engine.close()
    assert not (logged := faults.recent(0)), logged
    return reply


def start_hook(folder, stdin, env=None):
    process = subprocess.Popen(
        [sys.executable, "-I", "-m", "rainman.hooks"],
        cwd=folder,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | (env or {}),
    )
    if stdin is not None:
        process.stdin.write(stdin if isinstance(stdin, bytes) else json.dumps(stdin).encode())
        process.stdin.close()
    return process


def run_hook(folder, stdin, env=None):
    """The reply of a real hook process, which must exit 0 and keep stderr empty."""
    with start_hook(folder, stdin, env) as process:
        printed = process.stdout.read().decode()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
    return Reply(printed)


def configure(engine, **settings):
    """Set the user's settings; `push_file` stands for `push.file`."""
    path = os.path.join(engine.dirs.config, "config.json")
    os.makedirs(engine.dirs.config, exist_ok=True)
    dotted = ("push_", "ingest_")
    values = {k.replace("_", ".", 1) if k.startswith(dotted) else k: v for k, v in settings.items()}
    with open(path, "w") as stream:
        json.dump({"ingest.background": False} | values, stream)
