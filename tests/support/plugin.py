"""The plugin as a user gets it: a clean copy of this checkout, installed by the real CLI."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from support.processes import settle
from support.rig import TOOLS, Rig

ROOT = Path(__file__).resolve().parents[2]
MCP_PREFIX = "mcp__plugin_rainman_rainman__"
MCP_TOOLS = tuple(
    MCP_PREFIX + name for name in ("recall", "remember", "context", "links", "status", "forget")
)
SH = shutil.which("sh")


def require(thing, missing):
    """Skip the test without something that `scripts/test` sets up. CI never skips."""
    if not thing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{missing}: run scripts/test")
    return thing


def offline_index():
    """Variables that make pip and uv install from the local wheels alone."""
    wheels = ROOT / ".tools" / "wheels"
    require(any(wheels.glob("*.whl")), "no wheels in .tools/wheels")
    return {
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": wheels.as_uri(),
        "UV_OFFLINE": "1",
        "UV_FIND_LINKS": wheels.as_uri(),
    }


def copy_plugin(folder):
    """Copy what git would ship. Installing from the checkout itself would copy .venv as well."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    listing += ["--", ":!tests", ":!eval"]
    names = subprocess.check_output(listing, cwd=ROOT, encoding="utf-8").split("\0")
    for name in names:
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, folder / name)
    return folder


def counting_python(folder):
    """A program for RAINMAN_PYTHON, and a function that says how many hooks have started it."""
    program, starts = folder / "counting-python", folder / "hook-starts"
    starts.touch()
    count = f'[ "$3" = hook ] && echo >>{shlex.quote(str(starts))}'
    program.write_text(f'#!/bin/sh\n{count}\nexec {shlex.quote(sys.executable)} "$@"\n', "utf-8")
    program.chmod(0o755)
    return str(program), lambda: starts.stat().st_size


class PluginRig(Rig):
    """A rig whose project is a git repository, and which can install and run Rainman."""

    def __init__(self, home, project, source, **options):
        require(os.environ.get("CLAUDE_BIN"), "CLAUDE_BIN names no Claude Code CLI")
        super().__init__(home, project, **{"allow": TOOLS + MCP_TOOLS, **options})
        self.source = source
        self.git("init", "--quiet", "--initial-branch=main")
        self.commit({"README.md": "# Shop\n"})

    def install(self):
        self.plugin("marketplace", "add", str(self.source))
        self.plugin("install", "rainman@rainman")

    def go_offline(self):
        """Let the launcher's own install run, with uv, from the local wheels."""
        self.env |= offline_index()
        self.env["PATH"] = os.pathsep.join([os.path.dirname(find_uv_bin()), self.env["PATH"]])

    def plugin(self, *args):
        done = self.cli("plugin", *args)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def git(self, *args):
        identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
        return self.shell("git", *identity, *args)

    def commit(self, files, message="Add files"):
        for name, text in files.items():
            (self.project / name).parent.mkdir(parents=True, exist_ok=True)
            (self.project / name).write_text(text, encoding="utf-8", newline="")
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", message)

    def shell(self, *command):
        """Run a command as the user would, in the project, and return its output."""
        done = subprocess.run(
            command, cwd=self.project, env=self.env, input="", capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def rainman(self, *args):
        return self.shell(SH, (self.source / "scripts" / "rainman").as_posix(), *args)

    def recall(self, query):
        return json.loads(self.rainman("recall", query, "--format", "json", "--no-track"))

    def settle(self):
        """Wait until background learning, and any install, has finished."""
        settle(self.home)


def hook_replies(run, event):
    """What the hooks for this event printed during a run, leaving out the silent ones."""
    replies = (e for e in run.events if e.get("subtype") == "hook_response")
    return [e["stdout"] for e in replies if e["hook_event"] == event and e["stdout"]]
