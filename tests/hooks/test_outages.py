"""What stops Rainman, or will, is told once, with something that the user can do."""

import os

import pytest

from rainman_core.project.pause import set_paused
from rainman_core.system import faults
from rainman_core.system.errors import StoreError
from rainman_hooks import FOREGROUND_VARIABLE
from rainman_hooks.main import handle
from rainman_hooks.worker import worker
from support.hooks import Reply, configure, fire, payload_for


@pytest.fixture
def told(engine, repo, monkeypatch):
    configure(engine)
    monkeypatch.setenv(FOREGROUND_VARIABLE, "1")
    return lambda event, **fields: Reply(handle(engine, payload_for(repo, event, **fields))).message


def test_conflict_markers_that_arrive_in_a_session_are_told_once(repo, told):
    (repo / ".rainman").mkdir()
    (repo / ".rainman" / "config.json").write_text("<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> b\n")
    assert told("Stop") == ""
    message = told("UserPromptSubmit", prompt="Go on")
    assert "config.json" in message and "mended" in message
    assert told("UserPromptSubmit", prompt="Go on") == ""


def test_a_fault_in_learning_is_told_once(told, monkeypatch):
    def fail(call):
        raise StoreError("the disk is full")

    monkeypatch.setitem(worker.JOBS, "learn", fail)
    messages = [told(event) for event in ("Stop", "UserPromptSubmit") * 2]
    assert "could not learn (the disk is full). `rainman doctor`" in messages.pop(1)
    assert messages == ["", "", ""]


def test_a_fault_elsewhere_is_left_to_doctor(told):
    faults.log("background:sleep", RuntimeError())
    assert told("UserPromptSubmit") == ""


def test_messages_name_the_plugins_own_command(engine, cli, monkeypatch, tmp_path):
    monkeypatch.setenv("RAINMAN_SHIM", "/data/bin/rainman")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert '`"/data/bin/rainman" remote add`' in cli("sync").err
    assert """'"/data/bin/rainman" add --help'""" in cli("add", "--unknown").err
    for words in (["remote", "show"], ["semantic", "status"], ["policy"], ["-h"], ["add", "-h"]):
        assert '"/data/bin/rainman"' in cli(*words).out, words
    cli("add", "Run `rainman sync` on Fridays")
    assert "Run `rainman sync` on Fridays" in cli("list").out
    set_paused(engine.env, True, everywhere=False)
    assert '`"/data/bin/rainman" resume`' in fire(engine, "SessionStart", source="startup").message


@pytest.mark.parametrize(
    ("kept", "remedy"), [(".claude", "RAINMAN_HOME"), ("nothing", "type=volume"), ("rainman", "")]
)
def test_a_dev_container_that_would_lose_the_memories_is_warned_of(
    told, home, monkeypatch, kept, remedy
):
    monkeypatch.setenv("REMOTE_CONTAINERS", "true")
    monkeypatch.setattr(os.path, "ismount", lambda path: path == os.path.realpath(home / kept))
    message = told("SessionStart", source="startup")
    assert remedy in message and ("rebuild" in message) == bool(remedy)
    assert "rebuild" not in told("SessionStart", source="startup", session="s2")
