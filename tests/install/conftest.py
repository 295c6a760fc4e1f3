"""The real launcher in front of a tiny program that reports how it was started."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.plugin import ROOT, SH, offline_index
from support.processes import settle

HOOK = """
import json, os, sys

def main():
    payload = json.loads(sys.stdin.buffer.read())
    event = payload["hook_event_name"]
    with open(os.path.join(os.environ["HOME"], "events.jsonl"), "a") as log:
        print(json.dumps({**payload, "project": os.environ["CLAUDE_PROJECT_DIR"]}), file=log)
    if "exit" in payload:
        sys.exit(payload["exit"])
    if "raise" in payload:
        raise RuntimeError
    context = f"{event} {payload.get('source', '')}".strip()
    print(json.dumps({"hookSpecificOutput": {"additionalContext": context}}))
"""
CLI = """
import json, os, sys

def main():
    import platformdirs
    if sys.argv[1:] == ["serve"]:
        for request in map(json.loads, sys.stdin):
            if "id" in request:
                result = {"tools": [{"name": "recall"}]}
                print(json.dumps({"id": request["id"], "result": result}), flush=True)
    else:
        print(json.dumps({"args": sys.argv[1:], "prefix": sys.prefix, "env": dict(os.environ)}))
"""


class Launcher:
    def __init__(self, folder):
        self.root, self.home, self.project = folder / "plug in", folder / "home", folder / "my app"
        self.tools = folder / "tools"  # first on PATH
        for made in (self.home, self.project, self.tools):
            made.mkdir(parents=True)
        shutil.copytree(ROOT / "scripts", self.root / "scripts")
        self.script = self.root / "scripts" / "rainman"
        self.write("scripts/requirements.txt", "# pins one\nplatformdirs\n")
        self.write("hooks/rainman_hooks/main.py", HOOK)
        self.write("rainman/cli.py", CLI)
        self.write("rainman/__init__.py", "")
        path = [self.tools, Path(sys.executable).parent, os.environ["PATH"]]
        self.env = {
            **{name: value for name, value in os.environ.items() if name != "RAINMAN_HOME"},
            **dict.fromkeys(("HOME", "USERPROFILE", "LOCALAPPDATA"), str(self.home)),
            **offline_index(),
            "PATH": os.pathsep.join(map(str, path)),
            "CLAUDE_PLUGIN_ROOT": str(self.root),
            "CLAUDE_PROJECT_DIR": str(self.project),
            "CLAUDE_CODE_SESSION_ID": "one",
        }

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text, encoding="utf-8", newline="")

    def add_tool(self, name, script):
        (self.tools / name).write_text(f"#!/bin/sh\n{script}\n", encoding="utf-8", newline="")
        (self.tools / name).chmod(0o755)

    def hold_install(self):
        """Make installs wait until the returned function is called."""
        uv = shutil.which("uv", path=self.env["PATH"])
        self.env["REAL_UV"] = uv
        wait = ': >"$HOME/held"; until [ -f "$HOME/go" ]; do sleep 0.05; done'
        self.add_tool("uv", f'{wait}; exec "$REAL_UV" "$@"')
        return (self.home / "go").touch

    def sh(self, *args, stdin=""):
        options = {"cwd": self.project, "env": self.env, "capture_output": True, "timeout": 120}
        return subprocess.run([SH, *map(str, args)], input=stdin, encoding="utf-8", **options)

    def cli(self, *args, script=None):
        done = self.sh((script or self.script).as_posix(), *args)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def hook(self, event, **fields):
        """Run the manifest's command for this event through a shell, and return its reply."""
        hooks = json.loads((ROOT / "hooks" / "hooks.json").read_bytes())["hooks"]
        payload = json.dumps({"hook_event_name": event, "session_id": "one", **fields})
        done = self.sh("-c", hooks[event][0]["hooks"][0]["command"], stdin=payload)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout or "{}")

    def events(self):
        log = self.home / "events.jsonl"
        return list(map(json.loads, log.read_text().splitlines())) if log.exists() else []


@pytest.fixture
def launcher(tmp_path):
    made = Launcher(tmp_path / "Zoë O'Neil $x")
    yield made
    (made.home / "go").touch()
    settle(made.home)
