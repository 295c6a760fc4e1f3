"""Where the key comes from, and what happens without it."""

import json
import os
import re
import shlex
import sys
import time
from pathlib import Path

import pytest

from rainman.doctor import stores
from rainman_core.lifecycle import encrypting
from rainman_core.system import keys
from rainman_mcp.server import build
from support.encrypted import KEY, forget_keys, leaks
from support.hooks import configure, fire, payload_for, run_hook
from support.mcp_client import connect
from support.memories import note, rule
from support.processes import settle
from support.transcript import Transcript

RULE = "Always use pistachio for the quarterly spreadsheets."
OTHER_KEY = KEY[::-1]
needs_sh = pytest.mark.skipif(os.name == "nt", reason="its key commands are for sh")


def contents(home):
    return {p: data for p in home.rglob("*") if p.is_file() and (data := p.read_bytes().strip())}


def a_session(repo, home, session_id):
    session = Transcript(cwd=repo, session_id=session_id, start=time.time() - 60)
    folder = home / ".claude" / "projects" / re.sub("[^A-Za-z0-9]", "-", str(repo))
    path = session.user(RULE).reply("Ok.").write(folder / f"{session_id}.jsonl")
    return {"session": session_id, "transcript_path": str(path)}


def test_a_missing_key_file_is_made_private_and_is_read_however_it_is_saved(cli, tmp_path):
    path = tmp_path / "new" / "rainman.key"
    assert "Made a new key" in cli("encrypt", "--key-file", path).out
    key = path.read_text().strip()
    assert len(key) == 64 and (os.name == "nt" or path.stat().st_mode & 0o777 == 0o600)
    assert cli("add", "The aardvark sleeps").code == 0 and leaks([key, "aardvark"]) == []
    for encoding in ("utf-8-sig", "utf-16"):
        path.write_bytes(f"\r\n {key} \r\nlogin: me\r\n".encode(encoding))
        forget_keys()
        assert "aardvark" in cli("list").out


def test_the_variable_is_enough_and_comes_first_and_the_key_can_move(cli, key_file, monkeypatch):
    monkeypatch.setenv("RAINMAN_KEY", KEY)
    assert cli("encrypt").code == cli("add", "The aardvark sleeps").code == 0
    monkeypatch.delenv("RAINMAN_KEY")
    forget_keys()
    assert "RAINMAN_KEY is not set" in cli("list").err
    assert cli("encrypt", "--key-file", key_file).code == 0
    forget_keys()
    assert "aardvark" in cli("list").out
    key_file.write_text(OTHER_KEY)
    assert "with another key" in cli("encrypt", "--key-file", key_file).err
    monkeypatch.setenv("RAINMAN_KEY", KEY)
    forget_keys()
    assert "aardvark" in cli("list").out


def test_a_key_that_is_weak_or_beside_the_data_is_refused(cli, home, tmp_path, monkeypatch):
    (tmp_path / "weak").write_text("hunter2")
    for options, why in [
        ((), "name the key"),
        (("--key-file", tmp_path / "weak"), "32 or more random characters"),
        (("--key-file", home / "rainman" / "key"), "apart from the data"),
        (("--key-command", f"echo {KEY}"), "must not hold the key"),
        (("--key-command", "exit 3"), "exit code 3"),
    ]:
        done = cli("encrypt", *options)
        assert done.code == 1 and why in done.err
    for module in ("sqlcipher3", "rainman_core.system.cipher"):
        monkeypatch.setitem(sys.modules, module, None)
    assert "install sqlcipher3" in cli("encrypt", "--key-file", tmp_path / "new").err
    monkeypatch.setenv("CLAUDE_CODE_CHILD_SESSION", "1")
    assert "only the user can" in cli("encrypt").err and "only the user can" in cli("decrypt").err
    assert contents(home / "rainman") == {} and not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("trouble", "why"),
    [(None, "cannot be read"), (OTHER_KEY, "not its key")],
    ids=["missing", "wrong"],
)
def test_without_the_key_nothing_is_written_or_lost_and_each_says_why(
    encrypted, key_file, cli, repo, home, monkeypatch, trouble, why
):
    encrypted.now = encrypted.env.now = time.time
    rule(encrypted, "Never deploy on Fridays.")
    encrypted.close()
    before = contents(home / "rainman")
    key_file.write_text(trouble) if trouble else key_file.unlink()
    forget_keys()
    unseen, missed = (a_session(repo, home, name) for name in ("unseen", "missed"))
    Path(unseen["transcript_path"]).write_text(
        Path(unseen["transcript_path"]).read_text().replace("pistachio", "marmalade")
    )
    replies = [
        fire(encrypted, "SessionStart", source="startup", **missed),
        fire(encrypted, "UserPromptSubmit", prompt=RULE, **missed),
        fire(encrypted, "Stop", **missed),
        fire(encrypted, "SessionEnd", **missed),
    ]
    assert why in replies[0].message and not replies[0].context
    assert [reply.printed for reply in replies[1:]] == ["", "", ""]
    for command in (["add", "The aardvark sleeps"], ["list"], ["doctor"], ["decrypt"], ["pause"]):
        done = cli(*command)
        assert done.code == 1 and why in done.err
    monkeypatch.setenv("RAINMAN_PROJECT", str(repo))
    with connect(build()) as client:
        assert why in client.text("remember", content="The aardvark sleeps")
        assert contents(home / "rainman") == before
        assert leaks(["pistachio", "aardvark", str(repo)]) == []
        key_file.write_text(KEY)
        assert "Fridays" in client.text("recall", query="deploy")

    fire(encrypted, "SessionStart", source="startup", session="next")
    given = fire(encrypted, "SessionStart", source="startup", session="later").context
    assert "pistachio" in given and "Fridays" in given and "marmalade" not in given
    assert not list((home / "rainman" / "data" / "missed").iterdir())


def test_a_deleted_state_file_locks_the_memory_until_the_same_key_is_named(
    encrypted, key_file, cli, home
):
    note(encrypted, "The aardvark sleeps", layer="global")
    encrypted.close()
    (home / "rainman" / "data" / "encryption.json").unlink()
    forget_keys()
    for command in (["list"], ["add", "The kangaroo wakes", "--global"], ["decrypt"]):
        assert "encryption.json is gone" in cli(*command).err
    key_file.write_text(OTHER_KEY)
    assert "with another key" in cli("encrypt", "--key-file", key_file).err
    key_file.write_text(KEY)
    assert cli("encrypt", "--key-file", key_file).code == 0
    assert "aardvark" in cli("list").out and leaks(["kangaroo"]) == []


@needs_sh
def test_a_hook_and_its_worker_run_the_key_command_once(engine, key_file, repo, home, tmp_path):
    configure(engine)
    calls = tmp_path / "calls"
    command = f"pwd >> {shlex.quote(str(calls))}; cat {shlex.quote(str(key_file))}"
    encrypting.encrypt(engine.dirs, key_command=command)
    calls.unlink()
    run_hook(repo, payload_for(repo, "Stop", **a_session(repo, home, "s1")))
    settle(home)
    assert RULE in [memory.content for memory in engine.select()]
    assert calls.read_text().splitlines() == [os.path.realpath(engine.dirs.data)]


@needs_sh
def test_a_key_command_that_waits_is_cut_off_and_left_alone_and_learning_waits_for_it(
    engine, key_file, repo, home, tmp_path, monkeypatch
):
    engine.now = engine.env.now = time.time
    configure(engine)
    script = tmp_path / "ask.sh"
    script.write_text(f"cat {shlex.quote(str(key_file))}")
    encrypting.encrypt(engine.dirs, key_command=f"sh {shlex.quote(str(script))}")
    monkeypatch.setattr(keys, "HOOK_SECONDS", 0.2)
    asked = tmp_path / "asked"
    script.write_text(
        f"echo >> {shlex.quote(str(asked))}; read -r answer; sleep 0.4\n{script.read_text()}"
    )
    forget_keys()
    session = a_session(repo, home, "s1")
    assert "gave no answer" in fire(engine, "SessionStart", source="startup", **session).message
    asked.write_text("")
    assert fire(engine, "UserPromptSubmit", prompt=RULE, **session).printed == ""
    assert asked.read_text() == ""
    fire(engine, "Stop", **session)
    assert RULE in [memory.content for memory in engine.select()]
    assert [finding.detail for finding in stores.encryption(engine)] == [keys.TOO_SLOW]

    script.write_text(f"cat {shlex.quote(str(key_file))}")  # as once it has been unlocked
    monkeypatch.setattr(keys, "HOOK_SECONDS", 10)
    forget_keys()
    assert "pistachio" in fire(engine, "SessionStart", source="startup", session="s2").context


def test_a_home_from_a_newer_release_is_left_alone(encrypted, cli, home):
    path = home / "rainman" / "data" / "encryption.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 2}))
    assert "update Rainman" in cli("add", "The aardvark sleeps").err
    assert "update Rainman" in fire(encrypted, "SessionStart", source="startup").message
