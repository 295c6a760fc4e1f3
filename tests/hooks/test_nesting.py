"""Worktrees, repositories side by side and repositories within repositories."""

import unicodedata
from contextlib import closing

import pytest

from rainman_core import service
from rainman_core.engine import Engine
from rainman_core.memory import Memory
from rainman_core.project.pause import set_paused
from rainman_hooks import FOREGROUND_VARIABLE
from rainman_ingest.hosts.claude_code import folders
from rainman_ingest.hosts.claude_code.transcripts import TRANSCRIPTS
from support.hooks import configure, fire, payload_for, run_hook
from support.memories import rule
from support.projects import files_holding, git, make_repository
from support.transcript import Transcript

WARNING = "Fees must be truncated, because the bank's contract forbids rounding up"
RULE = "Always use pnpm in this repository"


def warn(engine, folder):
    (folder / "pay.py").write_text("fee = 1\n")
    engine.add(Memory(WARNING, category="decision", trust="user", file_refs=["pay.py"]))


def edit(path):
    return {"tool_name": "Edit", "tool_input": {"file_path": str(path), "new_string": "fee = 1"}}


@pytest.mark.parametrize("place", ["shop/.claude/worktrees/feat", "beside"])
def test_a_session_is_followed_into_a_worktree(engine, repo, tmp_path, place):
    configure(engine)
    tree = tmp_path / place
    git(repo, "worktree", "add", "-q", tree, "-b", "feat")
    warn(engine, tree)
    env = {"CLAUDE_PROJECT_DIR": str(repo), FOREGROUND_VARIABLE: "1"}
    payload = payload_for(tree, "PostToolUse", **edit(tree / "pay.py"))
    assert WARNING in run_hook(tree, payload, env).context
    with closing(Engine(repo)) as server:  # which stays where it was started
        saved = server.add(Memory("Refunds too", file_refs=[str(tree / "pay.py")]))
    assert saved.memory.file_refs == ["pay.py"]


@pytest.fixture(params=["folder", "repository"])
def outer(request, repo, tmp_path, clock):
    """A project around `repo`, and around a second repository."""
    if request.param == "repository":
        make_repository(tmp_path)
    make_repository(tmp_path / "blog")
    with closing(Engine(tmp_path, clock=clock)) as engine:
        configure(engine)
        yield engine


def test_an_inner_repository_speaks_when_it_is_worked_in(outer, engine, repo, tmp_path):
    warn(engine, repo)
    rule(engine, RULE)
    assert RULE not in fire(outer, "SessionStart", source="startup").context
    assert fire(outer, "PostToolUse", **edit(tmp_path / "blog/pay.py")).context == ""
    said = fire(outer, "PostToolUse", **edit(repo / "pay.py")).context
    assert "repository in shop/" in said and RULE in said and WARNING in said
    assert fire(outer, "PostToolUse", **edit(repo / "pay.py")).context == ""


def test_recall_from_a_plain_folder_looks_into_its_repositories(engine, repo, tmp_path):
    warn(engine, repo)
    with closing(Engine(tmp_path)) as above:
        [hit] = service.recall(above, "rounding fees")
    assert (hit.project, hit.memory.content) == (engine.project.root, WARNING)


def work_in(outer, repo, tmp_path):
    session = Transcript(tmp_path, start=outer.now() - 100)
    session.user("Fix the quokka rounding of fees in the shop").edit(repo / "pay.py")
    session.reply("The quokka fees were rounded up, so I made pay.py truncate them.")
    session.user("From now on, always answer in French.").reply("Understood.")
    path = session.write(tmp_path / f"{session.session_id}.jsonl")
    about = {"session": session.session_id, "transcript_path": str(path)}
    fire(outer, "PostToolUse", **about, **edit(repo / "pay.py"))
    fire(outer, "SessionEnd", **about)


def test_an_inner_repository_learns_what_cites_its_files(outer, engine, repo, tmp_path):
    work_in(outer, repo, tmp_path)
    learned = [memory for memory in engine.select() if memory.kind != "reference"]
    assert learned and all(memory.file_refs == ["pay.py"] for memory in learned)
    assert not (tmp_path / "blog/.git/rainman-id").exists()
    assert any("French" in memory.content for memory in outer.select())
    for memory in learned:
        service.forget(engine, memory.id)
    assert files_holding("quokka") == []


def test_the_outer_projects_pause_hides_a_session_from_the_inner_one(
    outer, engine, repo, tmp_path, clock
):
    set_paused(outer.env, True, everywhere=False)
    clock.advance(seconds=200)
    set_paused(outer.env, False, everywhere=False)
    work_in(outer, repo, tmp_path)
    assert files_holding("quokka") == []


@pytest.mark.parametrize("forms", [("NFD", "NFC"), ("NFC", "NFD")])
def test_past_sessions_are_found_however_an_accent_is_spelled(tmp_path, home, forms):
    on_disk, in_host = (tmp_path / unicodedata.normalize(form, "café") for form in forms)
    folder = home / ".claude" / "projects" / folders.slug(str(in_host))
    folder.mkdir(parents=True)
    path = Transcript(in_host).user("Hello").write(folder / "one.jsonl")
    project = Engine(make_repository(on_disk)).project
    assert TRANSCRIPTS.find(project).transcripts == [str(path)]
    assert project.relative(str(in_host / "pay.py")) == "pay.py"
