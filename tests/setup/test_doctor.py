"""`doctor` passes a sound installation, and names each fault with its remedy."""

import json
import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from rainman.doctor import connections, installation, stores, trials
from rainman.doctor.examination import run_check
from rainman.setup import claude
from rainman.setup.connect import connect
from rainman.setup.hosts import HOSTS
from rainman_core.engine import Engine
from rainman_core.memory import Memory
from rainman_core.system import faults
from support.plugin import SH
from support.processes import settle
from support.projects import needs_git, run_rainman


def statuses(check, engine, **options):
    findings = run_check(check, engine, **options)
    assert all(finding.remedy for finding in findings if finding.status != "pass")
    return [finding.status for finding in findings]


def run_settings_hook(repo, event, **fields):
    payload = json.dumps({"hook_event_name": event, "session_id": "s", "cwd": str(repo), **fields})
    hook = claude.open_settings().get(["hooks", event, 0, "hooks", 0], dict)
    command = [hook["command"], *hook["args"]] if "args" in hook else [SH, "-c", hook["command"]]
    return subprocess.run(command, input=payload, capture_output=True, text=True, cwd=repo)


@needs_git
def test_every_part_is_run_and_the_exit_code_tells(repo, home):
    connect("claude", repo)
    connect("git", repo)
    (repo / ".git" / "hooks" / "post-commit").unlink()
    run_settings_hook(repo, "SubagentStart")
    env = {"PYTHONIOENCODING": "cp1252", "RAINMAN_OTEL_METRICS_EXPORTER": "console"}
    done = run_rainman(repo, "doctor", "--format", "json", env=env)
    rows = json.loads(done.stdout)
    wrong = [row for row in rows if row["status"] != "pass"]
    assert [row["check"] for row in wrong] == ["git hook", "metrics"], rows
    assert "not console" in wrong[1]["detail"]
    assert done.returncode == 1
    hooks = [row["detail"] for row in rows if row["check"] == "hooks"]
    assert [line.split()[0] for line in hooks if "never" not in line] == ["SubagentStart"]
    assert len(hooks) == len(claude.MATCHERS)
    assert json.loads(run_rainman(repo, "export").stdout) == []


def test_an_sqlite_too_old_for_our_sql_is_named(engine, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 22, 0))
    [finding] = installation.full_text_search(engine)
    assert finding.status == "fail" and "3.26 or newer" in finding.detail


def test_with_an_unwritable_store_a_hook_exits_0_and_doctor_says_why(repo, home):
    connect("claude", repo)
    Path(os.environ["RAINMAN_HOME"]).mkdir(exist_ok=True)
    Path(os.environ["RAINMAN_HOME"], "data").write_text("a file where the folder should be")
    assert run_settings_hook(repo, "SessionStart", source="startup").returncode == 0
    settle(home)
    [finding] = run_check(stores.stores, Engine(repo))
    assert finding.status == "fail" and "cannot write" in finding.detail


@pytest.mark.parametrize(
    "damage", ["DELETE FROM records", "UPDATE records SET json = replace(json, 'Tabs', 'Taps')"]
)
def test_an_index_that_differs_from_the_json_is_found_and_rebuilt(damage, engine):
    memory = engine.add(Memory("Tabs are four wide")).memory
    assert statuses(stores.indexes, engine) == ["pass"]
    with closing(sqlite3.connect(engine.store.local_layer().index.database.path)) as index, index:
        index.execute(damage)
    assert statuses(stores.indexes, engine) == ["fail"]
    assert statuses(stores.indexes, engine, fix=True) == ["pass"]
    assert engine.get(memory.id).content == "Tabs are four wide"


@needs_git
def test_drifted_settings_and_a_lost_git_hook_are_repaired(engine, repo, home):
    assert statuses(connections.claude_code, engine, fix=True) == ["warn"]
    assert not (home / ".claude").exists()
    for host in ("claude", "gemini", "git"):
        connect(host, repo)
    assert "no hook has run" in run_check(connections.claude_code, engine)[0].detail
    run_settings_hook(repo, "SubagentStart")
    for path in (claude.open_settings().path, HOSTS["gemini"].user_file()):
        path.write_text(path.read_text().replace("python", "gone"))
    (repo / ".git" / "hooks" / "post-commit").unlink()
    for check in (connections.claude_code, connections.other_hosts, connections.git):
        assert statuses(check, engine) == ["fail"]
        assert statuses(check, engine, fix=True) == ["pass"]


def test_bad_settings_and_logged_faults_are_shown(engine):
    config = Path(engine.dirs.config, "config.json")
    config.parent.mkdir(parents=True)
    config.write_text('{"lern": false}')
    assert statuses(stores.settings, engine) == ["warn"]
    config.write_text("{not json")
    assert statuses(stores.settings, engine) == ["fail"]
    for _ in range(2):
        faults.log("Stop", OSError(28, "No space left on device"))
    [finding] = run_check(installation.recent_faults, engine)
    assert "Stop: OSError (No space left on device), 2 times" in finding.detail


def test_rainman_memory_in_the_same_environment_is_noticed(engine, tmp_path, monkeypatch):
    record = tmp_path / "rainman_memory-0.1.2.dist-info" / "METADATA"
    record.parent.mkdir()
    record.write_text("Name: rainman-memory\nVersion: 0.1.2\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert statuses(installation.name_clash, engine) == ["fail"]


@pytest.mark.parametrize("check", [trials.hooks, trials.mcp_round_trip, trials.redaction])
def test_a_program_that_silently_does_nothing_fails_its_trial(check, engine, monkeypatch):
    monkeypatch.setattr(trials, "python_running", lambda module: [SH, "-c", ":"])
    assert set(statuses(check, engine)) == {"fail"}
