"""Only the user turns a guard on, it lasts as long as its rule, and the hook holds to it."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from rainman.setup import claude, hook_entries, program
from rainman_core import service
from rainman_core.engine import Engine
from rainman_core.lifecycle import editing, guards, linking, sharing
from rainman_core.model.rules import FOLDER, ONLY_IN_SESSION
from rainman_core.system import faults
from rainman_mcp.server import build
from support.hooks import fire, payload_for, run_hook
from support.mcp_client import connect
from support.memories import rule
from support.plugin import ROOT, SH
from support.projects import Clock, files_holding, git, make_repository
from support.transcript import Transcript

WORDS = "Never use `git commit --no-verify`, the hooks are there for a reason."
BREAKING = {"tool_name": "Bash", "tool_input": {"command": "git commit -nm x"}}


@pytest.fixture
def clock():
    return Clock(time.time())  # the command's


@pytest.fixture
def proposed(engine):
    return rule(engine, WORDS)


@pytest.fixture
def guarded(engine, proposed):
    return guards.set_guard(engine, proposed.id, by="user").rule


def guard(engine, check, **fields):
    made = rule(engine, f"The user does not want {check}", **fields)
    return guards.set_guard(engine, made.id, check, by="user").rule


def answer(engine, **fields):
    printed = fire(engine, "PreToolUse", **BREAKING | fields).printed
    return json.loads(printed)["hookSpecificOutput"] if printed else {}


def decision(engine, **fields):
    return answer(engine, **fields).get("permissionDecision")


def editing_of(path, tool="Edit"):
    return {"tool_name": tool, "tool_input": {"file_path": str(path)}}


def test_a_break_is_denied_in_the_users_words_then_asked_about_and_logged(
    engine, guarded, clock, cli
):
    first = answer(engine)
    shown_to_the_user = first["permissionDecisionReason"].splitlines()[0]
    assert first["permissionDecision"] == "deny" and WORDS in shown_to_the_user
    assert [decision(engine), decision(engine)] == ["ask", "ask"]
    assert decision(engine, agent_id="sub") == decision(engine, session="other") == "deny"
    clock.advance(seconds=3_600)
    assert decision(engine) == "deny"
    assert answer(engine, tool_input={"command": "git commit -m x"}) == {}
    log = cli("log").out
    assert "a guard stopped a call" in log and "asked you" in log and "Never use" in log
    assert files_holding("-nm x") == []


def test_a_proposal_stops_nothing_and_is_offered_once(engine, proposed):
    assert decision(engine) is None
    told = []
    for _ in range(2):
        fire(engine, "Stop")
        told.append(fire(engine, "SessionStart", source="resume").message)
    assert f"/rainman:guard {proposed.id}" in told[0] and "guard" not in told[1]


def test_a_path_is_guarded_in_every_worktree_and_in_no_other_repository(engine, repo, tmp_path):
    guard(engine, "edit generated/")
    git(repo, "worktree", "add", "-q", tmp_path / "fix")
    other = make_repository(tmp_path / "other")
    assert decision(engine, **editing_of(repo / "generated" / "a.ts")) == "deny"
    assert decision(engine, **editing_of(tmp_path / "fix" / "generated" / "a.ts", "Write"))
    assert decision(engine, cwd=str(repo / "generated"), tool_input={"command": "echo > a"})
    assert not decision(engine, **editing_of(other / "generated" / "a.ts"))
    assert not decision(engine, **editing_of(repo / "generated" / "a.ts", "Read"))
    assert not decision(engine, **editing_of(repo / "a.ts"))


def test_a_guard_holds_where_its_rule_does(engine, repo, tmp_path):
    guard(engine, "npm", keys=[f"{FOLDER}web"])
    guard(engine, "make", keys=[f"{ONLY_IN_SESSION}s1"])
    guard(engine, "sudo", layer="global")
    guard(engine, "git commit on branch main")
    elsewhere = Engine(make_repository(tmp_path / "other"))

    def stops(command, where=engine, **fields):
        return bool(decision(where, tool_input={"command": command}, **fields))

    assert stops("cd web && npm test") and not stops("cd api && npm test")
    assert stops("make") and not stops("make", session="s2")
    assert stops("sudo ls", elsewhere) and not stops("make", elsewhere)
    git(repo, "worktree", "add", "-q", repo / ".worktrees" / "docs")
    assert stops("git commit") and not stops("cd .worktrees/docs && git commit")
    git(repo, "switch", "-qc", "fix")
    assert not stops("git commit")


ENDINGS = {
    "turned off": lambda e, id: guards.turn_off(e, id, by="user"),
    "withdrawn": lambda e, id: editing.archive(e, id, by="user"),
    "restored": lambda e, id: [act(e, id, by="user") for act in (editing.archive, editing.restore)],
    "superseded": lambda e, id: linking.link(
        e, rule(e, "Be quick").id, "supersedes", id, by="user"
    ),
    "forgotten": service.forget,
    "reworded": lambda e, id: editing.edit(e, id, "Nor -n.", by="agent"),
    "given another check": lambda e, id: guards.set_guard(e, id, "git commit", by="agent"),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_guard_ends_with_its_rule_and_leaves_no_marker(engine, guarded, ending):
    ENDINGS[ending](engine, guarded.id)
    assert decision(engine) is None
    assert not Path(engine.dirs.data, "guards").exists()


def test_the_user_hears_that_an_agents_change_ended_a_guard(engine, guarded):
    guards.set_guard(engine, guarded.id, "git commit --amend", by="agent")
    assert (
        "`git commit --no-verify` is off" in fire(engine, "UserPromptSubmit", prompt="Hi").message
    )


def test_a_guard_outlasts_a_lost_index_and_the_sharing_of_its_rule(engine, guarded):
    sharing.share(engine, guarded.id, by="user")
    assert decision(engine)
    kept = guard(engine, "sudo")
    engine.put(type(kept)(f"Filler {n} " * 30, id=f"f{n}") for n in range(400))
    engine.close()
    shutil.rmtree(engine.dirs.cache)
    assert decision(engine, tool_input={"command": "sudo ls"})


def test_the_command_lists_turns_on_and_turns_off(engine, proposed, cli):
    assert "proposed  git commit --no-verify" in cli("guard").out
    assert cli("guard", proposed.id[:6]).code == 0 and decision(engine)
    assert json.loads(cli("guard", "--format", "json").out) == [
        {"id": proposed.id, "check": "git commit --no-verify", "on": True, "rule": proposed.content}
    ]
    assert cli("guard", "--off", proposed.id).code == 0 and not decision(engine)
    assert "is on" in cli("add", "--guard", "git commit", "I make the commits myself").err
    assert decision(engine) and "on        git commit\n" in cli("guard").out
    assert "one command or path" in cli("add", "--guard", "a; b", "Never do both").err
    assert "rainman guard" in cli("add", "-c", "convention", "Never edit `vendor/`.").err
    assert "cannot carry" in cli("guard", cli("add", "Some note").out.split("id: ")[1][:12]).err


def test_an_agent_can_only_propose(engine, proposed, cli, monkeypatch):
    with connect(build()) as server:
        reply = server.text("remember", content="The user commits alone", guard="git commit")
    assert "/rainman:guard" in reply
    monkeypatch.setenv("CLAUDE_CODE_CHILD_SESSION", "1")
    assert "only the user" in cli("guard", proposed.id).err
    assert cli("guard", proposed.id, "--check", "git commit -n").code == 0
    assert cli("add", "--guard", "git", "No git at all here").code == 0
    assert {each.check for each in guards.listed(engine)} == {"git commit", "git commit -n", "git"}
    assert decision(engine) is None
    guards.set_guard(engine, proposed.id, by="user")
    assert "only the user" in cli("guard", "--off", proposed.id).err and decision(engine)


def test_an_export_and_a_shared_file_carry_only_the_proposal(cli, repo, tmp_path, monkeypatch):
    cli("init")
    cli("add", "--guard", "git commit", "I make the commits myself")
    cli("add", "--layer", "local", "--guard", "git", "No version control by the agent")
    (tmp_path / "all.json").write_text(cli("export").out, "utf-8")
    monkeypatch.setenv("RAINMAN_HOME", str(tmp_path / "teammate"))
    assert "proposed  git commit" in cli("guard").out
    cli("import", tmp_path / "all.json")
    assert cli("guard").out.count("proposed") == 2
    assert decision(Engine(repo)) is None


def test_the_typed_command_turns_it_on_and_off(engine, proposed):
    def typed(words):
        return fire(engine, "UserPromptSubmit", prompt=f"/rainman:guard {words}")

    assert "Proposed: `git commit --no-verify`" in typed("").message
    assert "On: `git commit --no-verify`" in typed(proposed.id).message and decision(engine)
    assert "is off" in typed(f"off {proposed.id}").message and not decision(engine)
    assert "On: `git commit`" in typed(f"{proposed.id} git commit").message
    assert "Nothing was changed: no memory" in typed("nonsense").message


@pytest.mark.parametrize("sender", ["script", "shell", "subagent", "timer", "own timer"])
def test_the_command_counts_only_from_a_person(engine, proposed, sender, tmp_path, monkeypatch):
    prompt = f"/rainman:guard {proposed.id}"
    timer = {"type": "tool_use", "name": "CronCreate", "input": {"prompt": prompt}}
    transcript = tmp_path / "t.jsonl"
    transcript.write_text(json.dumps({"type": "assistant", "message": {"content": [timer]}}) + "\n")
    fields = {
        "subagent": {"agent_id": "a"},
        "timer": {"source": "schedule"},
        "own timer": {"transcript_path": str(transcript)},
    }
    variables = {
        "script": ("CLAUDE_CODE_ENTRYPOINT", "sdk-cli"),
        "shell": ("CLAUDE_CODE_CHILD_SESSION", "1"),
    }
    if sender in variables:
        monkeypatch.setenv(*variables[sender])
    fire(engine, "UserPromptSubmit", prompt=prompt, **fields.get(sender, {}))
    assert guards.active(engine) == []


def test_a_fault_of_ours_lets_the_call_through(engine, guarded, repo):
    payload = payload_for(repo, "PreToolUse", **BREAKING)
    assert "deny" in run_hook(repo, payload).printed
    [path] = Path(engine.dirs.data).glob("guards/*/*.json")
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"check": ""}))
    assert run_hook(repo, payload).printed == "" and len(faults.recent(0)) == 1
    path.write_text("{")
    assert run_hook(repo, payload).printed == ""


@pytest.mark.skipif(os.name == "nt", reason="stands a shell script in for Python")
@pytest.mark.parametrize("installed_by", ["plugin", "setup"])
def test_with_no_guard_no_python_starts(engine, proposed, tmp_path, installed_by, monkeypatch):
    python, started = tmp_path / "python", tmp_path / "started"
    python.write_text(f'#!/bin/sh\n: >"{started}"\nexec "{Path(sys.executable).as_posix()}" "$@"\n')
    python.chmod(0o755)
    command = [python.as_posix(), *program.hook_command()[1:]]
    monkeypatch.setattr(program, "hook_command", lambda: command)
    groups = {
        "plugin": json.loads((ROOT / "hooks/hooks.json").read_bytes())["hooks"]["PreToolUse"][0],
        "setup": claude.hook_groups(hook_entries.hook_line())["PreToolUse"],
    }

    def starts_python(folder):
        started.unlink(missing_ok=True)
        variables = {"CLAUDE_PLUGIN_ROOT": ROOT, "CLAUDE_PROJECT_DIR": folder}
        done = subprocess.run(
            [SH, "-c", groups[installed_by]["hooks"][0]["command"]],
            input=json.dumps(payload_for(folder, "PreToolUse", **BREAKING)).encode(),
            env=os.environ | variables | {"RAINMAN_PYTHON": python},
            capture_output=True,
        )
        assert (done.returncode, done.stderr) == (0, b"")
        return started.exists(), b"permissionDecision" in done.stdout

    here, other = engine.project.root, Engine(make_repository(tmp_path / "other"))
    other.state_dir()
    assert starts_python(here) == (False, False)
    guards.set_guard(engine, proposed.id, by="user")
    assert starts_python(here) == (True, True)
    assert starts_python(other.project.root) == (False, False)
    guards.turn_off(engine, proposed.id, by="user")
    assert starts_python(here) == (False, False)
    guard(engine, "git commit", layer="global")
    assert starts_python(other.project.root) == (True, True)


def test_a_noted_rule_is_offered_a_guard_which_ends_when_it_is_withdrawn(engine, repo, tmp_path):
    def exchange(session, said, reply):
        path = tmp_path / f"{session}.jsonl"
        Transcript(repo).user(said).reply(reply).write(path)
        fire(engine, "SessionEnd", session=session, transcript_path=str(path))

    said = "bitte nie wieder git commit --no-verify"
    exchange("a", said, f'Ok.\nNoted: Never use `git commit --no-verify`. ("{said}")')
    [offered] = guards.listed(engine)
    assert f"/rainman:guard {offered.rule.id}" in fire(engine, "SessionStart").message
    fire(engine, "UserPromptSubmit", prompt=f"/rainman:guard {offered.rule.id}")
    assert said in answer(engine)["permissionDecisionReason"]
    said = "git commit --no-verify ist jetzt wieder ok"
    withdrawal = f'("{said}") [withdraws: Never use git commit --no-verify]'
    exchange("b", said, f"Ok.\nNoted: `git commit --no-verify` is allowed again. {withdrawal}")
    assert decision(engine) is None
