"""The launcher hands a hook to the MCP server. This process is the host of both."""

import json
import os
import subprocess
from pathlib import Path

import psutil
import pytest

from rainman_core.forget.texts import erase_text
from rainman_core.lifecycle import encrypting
from rainman_core.memory import Memory
from rainman_core.project.state_files import PAUSES
from rainman_core.system import faults
from support.encrypted import leaks
from support.hooks import Reply, payload_for
from support.plugin import ROOT, counting_python
from support.processes import settle, wait_until

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs named pipes")

LAUNCHER = ROOT / "scripts" / "rainman"
WARNING = "Totals are in cents, 100% of the time: see C:\\new\\café"


class Session:
    def __init__(self, engine, repo, folder):
        self.repo, self.data, self.transcript = repo, Path(engine.dirs.data), folder / "t.jsonl"
        self.transcript.touch()
        (repo / "cart.py").write_text("total = 0\n")
        engine.add(Memory(WARNING, category="failure", trust="user", file_refs=["cart.py"]))
        python, self.python_starts = counting_python(folder)
        self.env = os.environ | {
            "RAINMAN_PYTHON": python,
            "CLAUDE_PID": str(os.getpid()),
            "CLAUDE_PROJECT_DIR": str(repo),
            "CLAUDE_PLUGIN_ROOT": str(ROOT),
        }
        self.server = subprocess.Popen([LAUNCHER, "serve"], env=self.env, stdin=subprocess.PIPE)
        wait_until(self.pipes)

    def pipes(self):
        return sorted(path.suffix for path in self.data.glob("pipes/*/*"))

    def start(self, session, event="PostToolUse", env=None, **fields):
        read = {"tool_name": "Read", "tool_input": {"file_path": str(self.repo / "cart.py")}}
        payload = payload_for(self.repo, event, session, transcript_path=str(self.transcript))
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [LAUNCHER, "hook", "--frequent"]
        hook = subprocess.Popen(command, env=self.env | (env or {}), **pipes)
        hook.stdin.write(json.dumps(payload | read | fields).encode() + b"\n")
        hook.stdin.close()
        return hook

    def told(self, hook):
        with hook:
            printed = hook.stdout.read().decode()
            assert (hook.stderr.read(), hook.wait()) == (b"", 0)
        return Reply(printed).context

    def start_and_hang(self, session):
        """A hook that the server has taken, and the open file on which the server now waits."""
        os.mkfifo(path := self.data / PAUSES)
        hook, hanging = self.start(session), path.open("wb")
        path.unlink()
        return hook, hanging


@pytest.fixture
def session(engine, repo, tmp_path, home):
    made = Session(engine, repo, tmp_path)
    with made.server:
        yield made
        made.server.kill()
    settle(home)


def test_the_server_answers_as_a_hook_would_and_leaves_nothing_behind(session, home):
    assert WARNING in session.told(session.start("a", tool_response="é\\n%s" * 100_000))
    assert session.told(session.start("a")) == ""
    failure = {"tool_name": "Bash", "tool_input": {"command": "make"}, "error": "Exit code 2"}
    assert session.told(session.start("a", "PostToolUseFailure", **failure)) == ""
    assert session.python_starts() == 0
    wait_until(lambda: not psutil.Process(session.server.pid).children())  # nor a zombie

    together = [session.start("b") for _ in range(4)]
    assert sum(WARNING in session.told(hook) for hook in together) == 1
    wait_until(lambda: session.pipes() == [".calls"])

    for name, value in (("CLAUDE_PLUGIN_ROOT", "/updated"), ("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")):
        before = session.python_starts()
        assert WARNING in session.told(session.start(name, env={name: value}))
        assert session.python_starts() == before + 1
    wait_until(lambda: session.pipes() == [".calls"])
    assert faults.recent(0) == []


def test_a_running_server_follows_encrypt_and_erase(session, engine, tmp_path):
    assert WARNING in session.told(session.start("a"))
    encrypting.encrypt(engine.dirs, str(tmp_path / "key"))
    assert WARNING in session.told(session.start("b"))
    assert leaks(["Totals", "cart.py"]) == []
    erase_text(engine, "in cents")
    assert "Totals are [forgotten]" in session.told(session.start("c"))
    encrypting.decrypt(engine.dirs)
    assert leaks(["in cents"]) == [] and session.python_starts() == 0 and faults.recent(0) == []


def test_a_server_that_hangs_or_dies_with_an_event_in_hand_loses_no_push(session):
    hook, hanging = session.start_and_hang("a")
    assert session.told(hook) == "" and ".stalled" in session.pipes()
    hanging.close()
    wait_until(lambda: session.pipes() == [".calls"])
    assert WARNING in session.told(session.start("a"))
    assert [fault["error"] for fault in faults.recent(0)] == ["TimeoutError"]

    hook, hanging = session.start_and_hang("b")
    session.server.kill()
    session.server.wait()
    hanging.close()
    assert WARNING in session.told(hook)
    assert session.told(session.start("b")) == ""
