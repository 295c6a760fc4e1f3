"""As a process, a hook never fails the host, never lingers, and imports little."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from rainman_core.engine import Engine
from rainman_core.lifecycle import guards
from rainman_core.memory import Memory
from rainman_core.system import faults
from rainman_core.system.lock import locked
from rainman_hooks import heartbeat
from support.hooks import payload_for, run_hook, start_hook
from support.manual import ROOT, blocks
from support.processes import settle
from support.projects import files_holding, run_rainman

RULE = "Always use pnpm in this repository"
HEAVY = {"typing", "dataclasses", "pathlib", "subprocess", "hashlib", "click", "filelock", "orjson"}


@pytest.fixture
def ruled(engine):
    engine.add(Memory(RULE, category="convention", trust="user"))
    return engine


@pytest.mark.parametrize(
    "stdin", [b"[1]", b"\xff{private words", {"hook_event_name": "PostToolUse", "cwd": 7}]
)
def test_nonsense_is_logged_without_its_text_and_ignored(repo, stdin):
    assert run_hook(repo, stdin).printed == ""
    assert len(faults.recent(0)) == 1 and files_holding("private words") == []


def test_a_host_that_left_before_writing_the_input_is_no_fault(repo):
    assert run_hook(repo, b"").printed == "" and faults.recent(0) == []


def test_a_hook_whose_input_never_ends_stops_itself(repo):
    with start_hook(repo, None) as process:
        assert process.wait(30) == 0
    assert faults.recent(0)[0]["error"] == "TimeoutError"


def test_a_held_lock_does_not_keep_a_hook_from_answering(ruled, repo, home):
    with locked(ruled.store.local_layer().journal.path):
        reply = run_hook(repo, payload_for(repo, "SessionStart", source="startup"))
    assert RULE in reply.context
    settle(home)
    assert faults.recent(0) == [] and "SessionStart" in heartbeat.last_worked(ruled.dirs.data)


def test_an_unusable_data_folder_is_survived(repo, tmp_path):
    (tmp_path / "file").touch()
    env = {"RAINMAN_HOME": str(tmp_path / "file" / "rainman")}
    assert run_hook(repo, payload_for(repo, "Stop"), env).printed == ""


def test_a_lost_index_is_rebuilt_in_the_background_and_the_rules_still_come(ruled, repo, home):
    ruled.put(Memory(f"Filler {n} " * 30, id=f"f{n}") for n in range(400))
    ruled.remove([ruled.add(Memory("Use yarn", category="convention", trust="user")).memory.id])
    ruled.close()
    shutil.rmtree(ruled.dirs.cache)
    context = run_hook(repo, payload_for(repo, "SubagentStart", agent_id="a")).context
    assert RULE in context and "yarn" not in context
    settle(home)
    assert len(list(Engine(repo, blocking=False).select())) == 401


def test_hooks_that_the_agent_waits_for_import_nothing_heavy(ruled, repo, tmp_path):
    (tmp_path / "t.jsonl").touch()
    guards.set_guard(ruled, next(iter(ruled.select())).id, "npm", by="user")
    failure = {"tool_input": {"command": "pytest"}, "error": "Exit code 1\nKeyError: 'sku'"}
    payloads = [
        payload_for(repo, event, transcript_path=str(tmp_path / "t.jsonl"), **fields)
        for event, fields in [
            ("SessionStart", {"source": "startup"}),
            ("UserPromptSubmit", {"prompt": "Should this repository use pnpm or yarnn?"}),
            ("PreToolUse", {"tool_name": "Bash", "tool_input": {"command": "npm install"}}),
            ("PostToolUse", {"tool_name": "Read", "tool_input": {"file_path": "a.py"}}),
            ("PostToolUseFailure", {"tool_name": "Bash"} | failure),
            ("SubagentStart", {"agent_id": "a"}),
            ("PreCompact", {}),
        ]
    ]
    gemini = {"UserPromptSubmit": "BeforeAgent", "PostToolUse": "AfterTool"}
    for each in payloads[:2] + payloads[3:4]:
        event, stamped = each["hook_event_name"], each | {"timestamp": ""}
        payloads += [
            each | {"session_id": "codex", "transcript_path": str(tmp_path / "rollout-1.jsonl")},
            stamped | {"session_id": "copilot", "transcript_path": ""},
            stamped
            | {"session_id": "gemini", "hook_event_name": gemini.get(event, event)}
            | {"transcript_path": str(tmp_path / "chats" / "session-1.jsonl")},
        ]
    script = (
        "import sys; before = set(sys.modules)\n"
        "from rainman_core.engine import Engine\n"
        "from rainman_hooks import main\nfrom rainman_hooks.worker import spawn\n"
        "spawn.start_worker = lambda call: None\n"
        f"for each in {payloads!r}: main.handle(Engine(each['cwd'], blocking=False), each)\n"
        "print(*set(sys.modules) - before)"
    )
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "COPILOT_CLI": "1"}
    done = subprocess.run([sys.executable, "-S", "-c", script], capture_output=True, env=env)
    imported = set(done.stdout.decode().split())
    assert "rainman_hooks.push.startup" in imported and imported & HEAVY == set()
    assert {f"rainman_ingest.hosts.{host}" for host in ("codex", "copilot", "gemini")} < imported
    assert faults.recent(0) == []


def test_the_demo_shows_a_brief_and_leaves_the_real_home_alone(repo, home):
    before = set(home.rglob("*"))
    shown = run_rainman(repo, "demo").stdout
    learned, brief, start, _, error = shown.split("\n== ")[1:]
    assert "generated/" in learned and "generated/" in start and "dont commit" not in start
    assert "dont commit until ive seen the diff" in brief and "src/cart.ts" in brief
    assert "pnpm install" in brief and "pnpm install" in error
    quoted = blocks(ROOT / "docs" / "start.md", "text")
    assert quoted and all(re.sub(r"\[\w{12}, .*", "", text).strip() in shown for text in quoted)
    assert set(home.rglob("*")) == before
