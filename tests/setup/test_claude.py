"""`rainman setup` is a guest in Claude Code's settings and in the user's shell."""

import json
import os
import subprocess

import pytest

from rainman.setup import claude, hook_entries
from rainman.setup.connect import connect
from rainman_core.system.errors import InvalidInput
from rainman_hooks.duplicate_hooks import is_second_copy
from support.hooks import hook_event
from support.plugin import ROOT

FOREIGN = {"type": "command", "command": "~/rainman/lint.sh"}
SETTINGS = {
    "unknown": {"kept": [1, "ë"]},
    "hooks": {"Stop": [{"hooks": [FOREIGN]}], "PreToolUse": [{"matcher": "Bash", "hooks": []}]},
}


def ours(event):
    on_windows = os.name == "nt"
    line = hook_entries.hook_line()
    return (claude.exec_form_groups() if on_windows else claude.hook_groups(line))[event]


def write(path, value):
    path.parent.mkdir(exist_ok=True)
    path.write_text(value if isinstance(value, str) else json.dumps(value, indent=4))
    return path


@pytest.fixture
def settings(home):
    return write(home / ".claude" / "settings.json", SETTINGS)


def test_the_hooks_are_those_of_the_plugin():
    # Only the plugin's launcher can ask the server.
    manifest = (ROOT / "hooks" / "hooks.json").read_text().replace(" --frequent", "")
    plugin = json.loads(manifest)["hooks"]
    groups = claude.hook_groups(plugin["Stop"][0]["hooks"][0]["command"])
    for before_tool in (groups["PreToolUse"], *plugin["PreToolUse"]):
        del before_tool["hooks"][0]["command"]  # tests/guards runs both
    assert {event: [group] for event, group in groups.items()} == plugin


def test_installing_twice_gives_one_copy_and_removing_gives_the_original(settings, repo):
    original = settings.read_bytes()
    connect("claude", repo)
    assert connect("claude", repo).steps == []
    hooks = json.loads(settings.read_bytes())["hooks"]
    assert hooks["Stop"] == [{"hooks": [FOREIGN]}, ours("Stop")]
    connect("claude", repo, remove=True)
    assert settings.read_bytes() == original
    assert os.listdir(repo) == [".git"]


def test_stale_doubled_and_rainman_memory_hooks_are_replaced(settings, repo):
    old = {"type": "command", "command": "python -m rainman.hooks.session_end"}
    write(settings, {"hooks": {"SessionEnd": [{"hooks": [old, FOREIGN]}, {"hooks": [old]}]}})
    local = {"model": "m", "hooks": {"SessionEnd": [{"matcher": "", "hooks": [old]}]}}
    personal = write(repo / ".claude" / "settings.local.json", local)
    connect("claude", repo)
    groups = json.loads(settings.read_bytes())["hooks"]["SessionEnd"]
    assert groups == [{"hooks": [FOREIGN]}, ours("SessionEnd")]
    assert json.loads(personal.read_bytes()) == {"model": "m"}


def test_hooks_in_exec_form_are_known_as_ours(settings, repo):
    original, written = settings.read_bytes(), claude.open_settings()
    hook_entries.set_hooks(written, claude.exec_form_groups())
    written.change().apply()
    assert hook_entries.installed_hooks(claude.open_settings()).keys() == claude.MATCHERS.keys()
    connect("claude", repo, remove=True)
    assert settings.read_bytes() == original


@pytest.mark.parametrize("text", ['{"a": ', '{"a": 1,}', '{"hooks": {"Stop": "echo"}}'])
def test_settings_that_claude_code_cannot_read_stop_the_whole_setup(text, settings, repo, home):
    write(settings, text)
    with pytest.raises(InvalidInput, match=r"settings\.json was left as it is"):
        connect("claude", repo)
    assert settings.read_text() == text and not (home / ".claude.json").exists()


def test_beside_the_plugin_our_settings_entries_are_taken_out(settings, repo, home):
    connect("claude", repo)
    plugin = {"enabledPlugins": {"rainman@rainman": True}}
    write(settings, json.loads(settings.read_bytes()) | plugin)
    connect("claude", repo)
    assert json.loads(settings.read_bytes()) == SETTINGS | plugin
    assert not (home / ".claude.json").exists()


def test_of_two_installations_one_takes_each_event(tmp_path, monkeypatch):
    def arrives(plugin_root, payload):
        monkeypatch.setenv("CLAUDE_PLUGIN_ROOT", plugin_root)
        return not is_second_copy(payload, hook_event().installation, str(tmp_path))

    assert [arrives("plugin", b"one"), arrives("", b"one")] == [True, False]
    assert [arrives("", b"one"), arrives("plugin", b"one")] == [False, True]
    assert [arrives("", b"two"), arrives("plugin", b"two")] == [True, False]


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX login shell")
def test_from_the_plugin_a_new_shell_finds_rainman_and_remove_undoes_it(repo, home, monkeypatch):
    shim = write(home / "Zoë O'Neil" / "rainman", 'echo "shim: $1"')
    profile = write(home / ".profile", "umask 022\n")
    monkeypatch.setenv("RAINMAN_SHIM", str(shim))
    monkeypatch.setenv("SHELL", "/bin/sh")
    monkeypatch.setenv("PATH", os.defpath)
    connect("claude", repo)
    assert connect("claude", repo).steps == []
    printed = subprocess.check_output(["sh", "-c", '. ~/.profile; rainman "a b"'], text=True)
    assert printed == "shim: a b\n"
    connect("claude", repo, remove=True)
    assert profile.read_text() == "umask 022\n" and not any((home / ".local/bin").iterdir())

    foreign = write(home / ".local/bin/rainman", "another program")
    assert "was kept" in connect("claude", repo).advice[-1]
    assert foreign.read_text() == "another program"
