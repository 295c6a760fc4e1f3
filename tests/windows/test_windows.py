"""Where Windows differs. eval/windows.sh runs these under Wine; most hold on any system."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rainman_core.memory import Memory
from rainman_core.system.dirs import Dirs
from rainman_hooks import FOREGROUND_VARIABLE
from support.hooks import configure, payload_for, run_hook
from support.transcript import Transcript

LAUNCHER = Path(__file__).parents[2] / "scripts" / "rainman"
BASH = next(filter(None, map(shutil.which, ["C:/msys/usr/bin/bash.exe", "sh"])), None)
RULE = "Always use pnpm in this repository."


def python(code, **streams):
    return subprocess.run([sys.executable, "-c", code], timeout=120, check=False, **streams)


def test_a_session_is_learned_and_survives_a_compaction(engine, repo, tmp_path):
    configure(engine)
    session = Transcript(repo).user(RULE).reply("Understood.")
    path = session.write(tmp_path / f"{session.session_id}.jsonl")

    def hook(event, **fields):
        fields = {"session": session.session_id, "transcript_path": str(path)} | fields
        return run_hook(repo, payload_for(repo, event, **fields), {FOREGROUND_VARIABLE: "1"})

    assert RULE in hook("SessionStart", source="compact").context
    hook("SessionEnd")
    assert RULE in hook("SessionStart", source="startup", session="s2", transcript_path="").context


@pytest.mark.skipif(os.name != "nt", reason="elsewhere a shell starts the hooks")
def test_the_hooks_that_setup_writes_need_no_shell_and_no_variable(cli, home, repo):
    cli("add", "-c", "convention", RULE)
    cli("setup")
    settings = json.loads((home / ".claude" / "settings.json").read_bytes())
    [hook] = settings["hooks"]["SessionStart"][0]["hooks"]
    env = os.environ | {"RAINMAN_HOME": "", FOREGROUND_VARIABLE: "1"}
    payload = json.dumps(payload_for(repo, "SessionStart", source="startup")).encode()
    command = [hook["command"], *hook["args"]]
    done = subprocess.run(command, input=payload, env=env, capture_output=True, check=True)
    assert RULE.encode() in done.stdout


def test_a_new_store_is_outside_appdata_and_an_old_one_stays_in_use(home, monkeypatch):
    monkeypatch.delenv("RAINMAN_HOME")
    monkeypatch.setenv("LOCALAPPDATA", str(home / "Local"))
    monkeypatch.setattr(sys, "platform", "win32")
    assert Path(Dirs().data) == home / ".local/share/rainman"
    (home / "Local/rainman").mkdir(parents=True)
    assert (Path(Dirs().data), Path(Dirs().cache).name) == (home / "Local/rainman", "Cache")


def test_the_null_device_is_no_terminal():
    code = "import sys, rainman_core.system.streams as s; sys.exit(7 + s.is_terminal(sys.stderr))"
    null = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    assert python(code, **null).returncode == 7


def test_the_server_reads_its_requests_apart_from_descriptor_0():
    code = "import os, rainman_core.system.streams as s; f = s.take_stdin()"
    done = python(f"{code}; print(os.read(0, 9), f.read())", input=b"hi", capture_output=True)
    assert done.stdout.split() == [b"b''", b"b'hi'"]


def test_export_into_a_closed_pipe_ends_quietly(engine, repo):
    engine.put(Memory(f"Fact {number} " + "word " * 200) for number in range(100))
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-m", "rainman", "export"], cwd=repo, **pipes) as export:
        export.stdout.close()
        assert (export.stderr.read(), export.wait()) == (b"", 0)


@pytest.mark.skipif(not BASH, reason="needs a shell")
def test_git_bash_leaves_a_text_that_starts_like_a_path(engine, repo):
    text = "/api/users returns 404; so does /api/me"
    launcher = LAUNCHER.as_posix()
    env = os.environ | {"RAINMAN_PYTHON": Path(sys.executable).as_posix(), "OS": "Windows_NT"}
    # No pipes, which a helper process of Wine's would inherit and hold open.
    null = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    subprocess.run([BASH, launcher, "add", text], cwd=repo, env=env, timeout=60, **null)
    assert [memory.content for memory in engine.select()] == [text]
