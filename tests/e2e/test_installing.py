"""The two ways in, from nothing: the plugin from a git source, and a wheel with `setup`."""

import json
import os
import shlex
import shutil
import subprocess
import sys

import pytest
from uv import find_uv_bin

from rainman.setup import claude
from support.plugin import MCP_PREFIX, SH, hook_replies
from support.projects import git
from support.rig import FULL_CONTEXT, NO_SERVERS, say, tool, wait_for

pytestmark = pytest.mark.e2e

RULE = "Always run the linter before you commit."
FACT = "The staging database is called db-02"


def publish(source, folder):
    """A git repository of the plugin, and a marketplace that points at it."""
    repository = shutil.copytree(source, folder / "repository")
    for command in (["init"], ["add", "."], ["commit", "-m", "Release"]):
        git(repository, *command)
    plugin = {"name": "rainman", "source": {"source": "url", "url": repository.as_uri()}}
    listing = folder / "market" / ".claude-plugin" / "marketplace.json"
    listing.parent.mkdir(parents=True)
    listing.write_text(json.dumps({"name": "rainman", "owner": {"name": "x"}, "plugins": [plugin]}))
    return repository, folder / "market"


def test_the_plugin_installs_itself_in_a_first_session_updates_and_leaves_memories(
    bare_rig, tmp_path
):
    rig, data = bare_rig, bare_rig.home / "store" / "data"
    repository, rig.source = publish(rig.source, tmp_path)
    rig.env["RAINMAN_HOME"] = str(data.parent)
    rig.go_offline()
    rig.install()

    def shell_rainman(*args):
        return rig.shell(SH, (rig.home / ".local/bin/rainman").as_posix(), *args)

    shim = data / "bin" / "rainman"
    script = [
        tool("Bash", command=f"until [ -f {shlex.quote(str(shim))} ]; do sleep 0.2; done"),
        wait_for(f"{MCP_PREFIX}remember"),
        tool(f"{MCP_PREFIX}remember", content=FACT),
        tool("Bash", command="echo full").using(FULL_CONTEXT),
        say("Done."),
    ]
    first = rig.run(f"Tidy the README. {RULE}", script)
    assert "".join(hook_replies(first, "SessionStart")).count("is installing") == 1
    assert first.requests[-2].kind == "summary" and RULE in first.requests[-1].text
    rig.settle()
    rig.shell(SH, shim.as_posix(), "setup")
    assert "hooks" not in json.loads((rig.config / "settings.json").read_bytes())
    assert FACT in shell_rainman("recall", "staging database")
    assert "<rainman>" in shell_rainman("demo")

    for name in ("plugin.json", ".claude-plugin/plugin.json", "rainman_core/__init__.py"):
        text = (repository / name).read_text()
        (repository / name).write_text(
            text.replace('__ = "', '__ = "9').replace('n": "0', 'n": "90')
        )
    git(repository, "commit", "-am", "Release again")
    rig.plugin("update", "rainman@rainman")
    assert RULE in rig.run("hello", [say("Hello.")]).requests[0].text
    assert shell_rainman("--version").startswith("rainman 9")
    assert len(os.listdir(data / "envs")) == 1

    rig.settle()
    rig.plugin("uninstall", "rainman@rainman")
    assert any(FACT in path.read_text() for path in data.glob("projects/*/memories.jsonl"))


def test_a_wheel_sets_itself_up_and_beside_the_plugin_pushes_nothing_twice(bare_rig, tmp_path):
    rig, venv = bare_rig, bare_rig.home / "my venv"
    rig.go_offline()
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path / "dist"]
    subprocess.run(build, cwd=rig.source, check=True, capture_output=True)
    rig.shell(find_uv_bin(), "venv", "--python", sys.executable, venv)
    rig.shell(find_uv_bin(), "pip", "install", "--python", venv, *tmp_path.glob("dist/*.whl"))
    rainman = venv / ("Scripts" if os.name == "nt" else "bin") / "rainman"
    rig.shell(rainman, "setup")

    rig.allow = ("Bash", "mcp__rainman__remember")
    script = [tool("Bash", command="ls"), wait_for("mcp__rainman__remember")]
    script += [tool("mcp__rainman__remember", content=FACT)]
    script += [tool("Bash", command="echo full").using(FULL_CONTEXT), say("Done.")]
    assert RULE in rig.run(f"Tidy the README. {RULE}", script).requests[-1].text
    rig.settle()
    assert FACT in rig.shell(rainman, "recall", "staging database")

    rig.env["RAINMAN_PYTHON"] = sys.executable
    rig.install()
    both = rig.run("hello", [say("Hello.")], args=NO_SERVERS)
    starts = [e for e in both.events if e.get("subtype") == "hook_started"]
    assert [e["hook_event"] for e in starts].count("SessionStart") == 2
    assert len(hook_replies(both, "SessionStart")) == 1 and RULE in both.requests[0].text


def test_claude_code_runs_the_hooks_that_setup_writes_on_windows(bare_rig, cli):
    """They name the store themselves, since no shell sets a variable for them."""
    cli("add", "--global", "-c", "convention", RULE)
    hooks = {event: [group] for event, group in claude.exec_form_groups().items()}
    (bare_rig.config / "settings.json").write_text(json.dumps({"hooks": hooks}))
    assert RULE in bare_rig.run("hello", [say("Hello.")], args=NO_SERVERS).requests[0].text
