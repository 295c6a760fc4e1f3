"""The command lines that rainman-memory left in its users' settings and scripts."""

import json
import subprocess
import sys

from click.testing import CliRunner

from rainman.cli.app import app
from rainman_core.model.filters import Filter
from support.peer_store import record, write_json_store
from support.processes import settle


def run_hook(module, folder, payload):
    """As its `setup` wrote it: no -I, and no event name in the payload."""
    done = subprocess.run(
        [sys.executable, "-m", f"rainman.hooks.{module}"],
        cwd=folder,
        input=json.dumps({"cwd": str(folder)} | payload),
        capture_output=True,
        encoding="utf-8",
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_its_four_hooks_brief_and_learn(engine, repo, home):
    (repo / "json.py").write_text("raise SystemExit('the repository ran its own code')")
    write_json_store(repo, record(1, "Money is an integer number of cents", category="convention"))
    run_hook("session_start", repo, {"source": "resume"})
    settle(home)

    for module, payload in [("session_start", {}), ("post_compact", {"summary": "money in cents"})]:
        said = run_hook(module, repo, payload)
        assert said.startswith("[Rainman]") and "integer number of cents" in said

    failure = {
        "tool_name": "Bash",
        "tool_input": {"command": "pytest tests/test_basket.py"},
        "tool_output": "FAILED tests/test_basket.py::test_empty - KeyError: 'total'\n1 failed",
    }
    edit = {
        "tool_name": "Edit",
        "tool_input": {"file_path": str(repo / "basket.py"), "old_string": "a", "new_string": "b"},
    }
    for payload in (failure, edit, failure | {"tool_output": "1 passed in 0.1s"}):
        assert "hookSpecificOutput" not in run_hook("post_tool_use", repo, payload)
        settle(home)
    assert run_hook("session_end", repo, {"reason": "other"}) == ""
    settle(home)
    [card] = engine.select(Filter(forms=["card"]))
    assert "KeyError" in card.content and "basket.py" in card.file_refs


def test_commands_without_a_counterpart_say_in_one_line_what_replaces_them():
    runner = CliRunner()
    for arguments, code in [("policy", 0), ("migrate --to sqlite", 0), ("audit verify", 1)]:
        result = runner.invoke(app, arguments.split())
        assert (result.exit_code, result.output.count("\n")) == (code, 1)
    assert "migrate" not in runner.invoke(app, ["--help"]).output
