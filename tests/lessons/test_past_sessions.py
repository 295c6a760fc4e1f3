import json
import re
from pathlib import Path

import pytest

from rainman_core.lifecycle.account import account_of
from rainman_core.memory import Memory
from rainman_core.project.project import Project
from rainman_core.system.errors import InvalidInput
from rainman_ingest.hosts.claude_code.folders import has_past_sessions
from rainman_ingest.transcripts.past_sessions import (
    find_past_sessions,
    learn_past_sessions,
    undo_past_sessions,
)
from support.projects import git, make_repository
from support.transcript import Transcript

NOTE = "---\nname: Deploys\ndescription: How releases ship\ntype: feedback\n---\n"
NOTE += "Tag first, then deploy."


def folder_of(cwd, config=None):
    return (config or Path.home() / ".claude") / "projects" / re.sub("[^A-Za-z0-9]", "-", str(cwd))


def past(cwd, prompt, config=None, **options):
    session = Transcript(cwd=cwd, start=1.7e9, **options).user(prompt).reply("Ok.")
    return session.write(folder_of(cwd, config) / f"{session.session_id}.jsonl")


def contents(sessions):
    return sorted(memory.content for memory in sessions.stored())


def test_sessions_of_every_worktree_and_subfolder_are_found_and_no_namesakes(tmp_path):
    ours, namesake = (
        make_repository(tmp_path / "a-b" / "c"),
        make_repository(tmp_path / "a" / "b-c"),
    )
    git(ours, "worktree", "add", "-q", tmp_path / "elsewhere")
    folders = [ours, ours / "src", tmp_path / "elsewhere", ours / ".claude" / "worktrees" / "gone"]
    expected = [str(past(folder, "hello")) for folder in folders]
    for stranger in (namesake, make_repository(ours / "nested"), f"{ours}-two"):
        past(stranger, "hello")
    (folder_of(ours) / "memory").mkdir()
    (folder_of(ours) / "memory" / "deploys.md").write_text(NOTE)
    for start in (ours, tmp_path / "elsewhere"):
        found = find_past_sessions(Project(start))
        assert sorted(found.transcripts) == sorted(expected)
        assert found.memory_files == []


def test_the_offer_needs_a_session_other_than_the_current_one(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "config"))
    assert not has_past_sessions(Project(repo))
    past(repo, "hello", tmp_path / "config", session_id="now")
    assert not has_past_sessions(Project(repo), "now")
    assert has_past_sessions(Project(repo), "next")


def test_an_ingest_adds_once_and_can_be_undone_and_redone(sessions, engine, repo):
    engine.add(Memory("Added by hand."))
    before = contents(sessions)
    past(repo, "Always use pnpm here.")
    steps = []
    learn_past_sessions(engine, progress=lambda *step: steps.append(step))
    (rule,) = account_of(engine).rules
    assert (rule.content, rule.timestamp) == ("Always use pnpm here.", 1.7e9 + 1)
    assert steps == [(0, 1), (1, 1)]
    after = sessions.snapshot()
    assert learn_past_sessions(engine).lessons == 0
    assert sessions.snapshot() == after
    assert undo_past_sessions(engine) == 1
    assert contents(sessions) == before
    assert learn_past_sessions(engine).lessons == 1


def test_undo_spares_what_a_later_session_taught_again(sessions, engine, repo):
    past(repo, "Always use pnpm here. Never edit vendor/.")
    learn_past_sessions(engine)
    sessions.learn(sessions.new().user("Always use pnpm here."))
    undo_past_sessions(engine)
    assert contents(sessions) == ["Always use pnpm here."]


def test_sessions_from_another_machine_name_files_from_their_own_root(sessions, engine, tmp_path):
    for name in ("one", "two"):
        session = Transcript(cwd="D:\\code\\shop").user(f"Round the {name} total")
        session.edit("src\\cart.py").reply("Totals are rounded half to even.")
        session.write(tmp_path / "copied" / name / "full.jsonl")
    (tmp_path / "copied" / "data.jsonl").write_text('{"not": "a session"}\n')
    imported = learn_past_sessions(engine, [tmp_path / "copied"])
    assert (imported.sessions, len(imported.skipped)) == (2, 1)
    assert [memory.file_refs for memory in sessions.stored("exchange")] == [["src/cart.py"]] * 2


@pytest.mark.parametrize("name", ["missing", "empty", "data.jsonl"])
def test_a_path_without_sessions_is_refused_by_name(engine, tmp_path, name):
    (tmp_path / "empty").mkdir()
    (tmp_path / "data.jsonl").write_bytes(b"\xff\x00 not json\n")
    with pytest.raises(InvalidInput, match=name):
        learn_past_sessions(engine, [tmp_path / name])


def test_claude_codes_memory_files_become_notes_that_follow_the_file(sessions, engine, repo):
    memory = folder_of(repo) / "memory"
    memory.mkdir(parents=True)
    (memory / "MEMORY.md").write_text("# Memory\n\n- [Deploys](deploys.md) — how releases ship\n")
    (memory / "deploys.md").write_bytes(NOTE.replace("\n", "\r\n").encode("utf-8-sig"))
    learn_past_sessions(engine)
    (note,) = sessions.stored()
    assert note.content == "How releases ship\n\nTag first, then deploy."
    assert (note.trust, note.form, note.category) == ("agent", "", "pattern")
    (memory / "deploys.md").write_text(NOTE.replace("Tag first", "Sign the tag"))
    learn_past_sessions(engine)
    assert contents(sessions) == ["How releases ship\n\nSign the tag, then deploy."]
    assert undo_past_sessions(engine) == 1


def test_undoing_takes_back_a_rule_said_of_all_projects(sessions, engine):
    past(engine.project.root, "In all my projects, use British spelling.")
    learn_past_sessions(engine)
    [learned] = account_of(engine).rules
    assert learned.layer == "global"
    undo_past_sessions(engine)
    assert contents(sessions) == []


def test_the_hosts_memory_is_found_where_a_setting_has_moved_it(engine, tmp_path):
    (tmp_path / "moved").mkdir()
    (tmp_path / "moved" / "deploys.md").write_text(NOTE)
    (Path.home() / ".claude").mkdir(exist_ok=True)
    settings = json.dumps({"autoMemoryDirectory": str(tmp_path / "moved")})
    (Path.home() / ".claude" / "settings.json").write_text(settings)
    assert learn_past_sessions(engine).memory_files == 1
