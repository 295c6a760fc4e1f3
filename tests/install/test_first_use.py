"""A session goes on during the first install, and loses nothing by it."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from support.plugin import SH
from support.processes import running_in, settle, wait_until

pytestmark = pytest.mark.skipif(os.name == "nt", reason="stands shell scripts in for programs")


def only_on_path(launcher, **programs):
    for name in ("sh", "grep", "mkdir"):
        (launcher.tools / name).symlink_to(shutil.which(name))
    for name, program in programs.items():
        (launcher.tools / name).symlink_to(program)
    launcher.env["PATH"] = str(launcher.tools)


def test_hooks_do_not_wait_tell_the_user_once_and_catch_up_afterwards(launcher):
    release = launcher.hold_install()
    assert "installing" in launcher.hook("SessionStart", source="startup")["systemMessage"]
    assert launcher.hook("UserPromptSubmit", prompt="a private prompt") == {}
    assert launcher.hook("SessionStart", source="compact", transcript_path="t.jsonl") == {}
    assert launcher.hook("Stop", last_assistant_message="a private reply") == {}
    files = [path for path in launcher.home.rglob("*") if path.is_file() and not path.is_symlink()]
    assert not any(b"a private" in path.read_bytes() for path in files)
    release()
    settle(launcher.home)
    [learned] = launcher.events()
    assert (learned["hook_event_name"], learned["project"]) == ("Stop", str(launcher.project))

    assert "compact" not in str(launcher.hook("PostToolUse", agent_id="subagent"))
    assert launcher.hook("PostToolUse")["hookSpecificOutput"] == {
        "hookEventName": "PostToolUse",
        "additionalContext": "SessionStart compact\nPostToolUse",
    }
    assert "compact" not in str(launcher.hook("PostToolUse"))


def test_a_dead_python3_stub_is_passed_over_and_stdin_arrives_whole(launcher):
    only_on_path(launcher, python=sys.executable, uv=shutil.which("uv", path=launcher.env["PATH"]))
    launcher.add_tool("python3", "read -r stolen; exit 49")
    launcher.hook("SessionEnd", transcript_path="first.jsonl")
    settle(launcher.home)
    launcher.hook("UserPromptSubmit", prompt="ë" * 100_000)
    first, second = launcher.events()
    assert first["transcript_path"] == "first.jsonl" and second["prompt"] == "ë" * 100_000


def test_without_python_the_user_is_told_once(launcher):
    only_on_path(launcher)
    assert launcher.hook("Stop") == {}
    assert "Python 3.10" in launcher.hook("SessionStart")["systemMessage"]
    assert launcher.hook("SessionStart") == {}
    done = launcher.sh(launcher.script, "status")
    assert done.returncode == 1 and "Python 3.10" in done.stderr


def test_an_unreachable_index_is_reported_once_and_a_later_session_retries(launcher):
    """uv fails first here, so this also runs the install through venv and pip."""
    launcher.add_tool("uv", "exit 1")
    wheels, launcher.env["PIP_FIND_LINKS"] = launcher.env["PIP_FIND_LINKS"], ""
    launcher.hook("SessionStart")
    settle(launcher.home)
    assert launcher.hook("Stop") == {}
    assert "PIP_INDEX_URL" in launcher.hook("UserPromptSubmit")["systemMessage"]
    assert launcher.hook("UserPromptSubmit") == {}
    assert running_in(launcher.home) == []
    launcher.env["PIP_FIND_LINKS"] = wheels
    assert launcher.hook("SessionStart") == {}
    settle(launcher.home)
    assert "hookSpecificOutput" in launcher.hook("UserPromptSubmit")


def test_a_killed_installer_leaves_no_lock_and_racing_commands_install_once(launcher):
    release = launcher.hold_install()
    launcher.hook("SessionStart")
    wait_until((launcher.home / "held").exists)
    for process in running_in(launcher.home):
        if process.name() != "sleep":
            process.kill()
    release()
    launcher.add_tool("uv", 'echo run >>"$HOME/installs"; exec "$REAL_UV" "$@"')
    command, options = [SH, launcher.script], {"env": launcher.env, "stdout": subprocess.DEVNULL}
    racers = [subprocess.Popen(command, **options) for _ in range(3)]
    assert [racer.wait(60) for racer in racers] == [0, 0, 0]
    assert (launcher.home / "installs").read_text() == "run\n"


def test_a_host_that_connects_during_a_slow_install_gets_the_tools_when_it_ends(launcher):
    release = launcher.hold_install()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([SH, launcher.script, "serve"], env=launcher.env, **pipes) as server:

        def ask(method, **params):
            request = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())

        assert ask("server/discover")["error"]["code"] == -32601
        greeting = ask("initialize", protocolVersion="2025-11-25")["result"]
        assert greeting["capabilities"]["tools"] == {"listChanged": True}
        assert ask("tools/list")["result"] == {"tools": []}
        release()
        notices = [json.loads(server.stdout.readline())["method"] for _ in range(3)]
        assert "notifications/tools/list_changed" in notices
        assert ask("tools/list") == {"id": "tools/list", "result": {"tools": [{"name": "recall"}]}}
    assert server.returncode == 0


def test_an_unwritable_data_folder_is_reported_when_a_session_starts(launcher):
    launcher.env["RAINMAN_HOME"] = str(launcher.script)
    assert "writable folder" in launcher.hook("SessionStart")["systemMessage"]
    assert launcher.hook("PostToolUse") == {}


@pytest.mark.parametrize("data", ["rainman", ".local/share/rainman"])
def test_on_windows_a_drive_letter_root_and_an_older_or_a_new_folder_are_used(launcher, data):
    if data == "rainman":  # in %LOCALAPPDATA%
        (launcher.home / data).mkdir()
    """To a POSIX shell such a root is a relative name, which a link in the project can answer."""
    root = "C:\\Users\\Zoë\\new\\tools"
    (launcher.project / root).symlink_to(launcher.root)
    launcher.env |= {"OS": "Windows_NT", "CLAUDE_PLUGIN_ROOT": root}
    launcher.hook("SessionStart")
    settle(launcher.home)
    assert (launcher.home / data / "envs" / "one" / "ready").exists()
    assert "hookSpecificOutput" in launcher.hook("PreCompact")
