"""What git brings to `.rainman/` shows at once, in a recall and in a hook."""

import json
import subprocess

import pytest

from rainman_core.engine import Engine
from rainman_core.lifecycle.sleep import consolidate
from rainman_core.system.errors import RainmanError
from support.hooks import fire
from support.memories import note, recalled
from support.projects import git, run_rainman

WARNING = "Never round inside pay.py: the ledger needs exact cents"


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Share")


def write(folder, content, name="rounding"):
    path = folder / ".rainman" / "memories" / f"{name}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    record = {"content": content, "category": "failure", "file_refs": ["pay.py"]}
    path.write_text(json.dumps(record, indent=2))
    return path


@pytest.fixture
def pushed(engine, repo):
    """What a new session is told on reading pay.py."""
    (repo / "pay.py").write_text("def charge(cents): ...\n")
    commit(repo)
    sessions = iter(range(100))
    read = {"tool_name": "Read", "tool_input": {"file_path": str(repo / "pay.py")}}
    return lambda: fire(engine, "PostToolUse", session=f"s{next(sessions)}", **read).context


def test_a_pull_and_a_branch_switch_show_in_the_next_hook_and_recall(
    engine, repo, pushed, tmp_path
):
    git(tmp_path, "clone", "-q", repo, "teammate")
    teammate = tmp_path / "teammate"
    git(repo, "branch", "before")
    assert (pushed(), recalled(engine, "ledger")) == ("", [])
    for text in (WARNING, WARNING.replace("exact", "whole")):  # a new file, then one of equal size
        write(teammate, text)
        commit(teammate)
        git(repo, "pull", "-q", "--ff-only", teammate, "main")
        assert text in pushed()
        assert [hit.memory.content for hit in engine.recall("ledger")] == [text]
    git(repo, "switch", "-q", "before")
    assert (pushed(), recalled(engine, "ledger")) == ("", [])
    git(repo, "switch", "-q", "main")
    assert "whole cents" in pushed()


def test_a_hook_never_gives_what_a_large_switch_took_away(engine, repo, pushed):
    git(repo, "branch", "before")
    write(repo, "Deploys happen on Fridays", "kept")
    commit(repo)
    git(repo, "switch", "-qc", "side")
    for number in range(30):
        write(repo, f"{WARNING}, case {number}", f"case-{number}")
    commit(repo)
    assert len(recalled(engine, "ledger", 50)) == 30
    git(repo, "switch", "-q", "main")
    assert "ledger" not in pushed()
    git(repo, "switch", "-q", "side")
    assert "ledger" in pushed() + pushed()  # the first hook may leave the reading to its worker


def test_after_an_edit_in_place_no_hook_gives_the_old_text(engine, repo, pushed):
    write(repo, WARNING)
    assert WARNING in pushed()
    write(repo, "Rounding in pay.py is fine since the ledger took fractions")
    assert WARNING not in pushed()
    assert "took fractions" in pushed()


def test_a_real_conflict_is_reported_skipped_and_never_rewritten(engine, repo):
    shared = note(engine, WARNING, layer="project")
    path = repo / ".rainman" / "memories" / f"{shared.id}.json"
    commit(repo)
    git(repo, "branch", "side")
    for branch in ("side", "main"):
        git(repo, "switch", "-q", branch)
        path.write_text(path.read_text().replace("exact", branch))
        commit(repo)
    with pytest.raises(subprocess.CalledProcessError):
        git(repo, "merge", "side")
    conflicted = path.read_bytes()

    done = run_rainman(repo, "recall", "ledger", "--format", "json")
    assert (done.returncode, done.stdout) == (0, "[]\n")
    assert f"{path.name} was skipped: it has merge conflict markers" in done.stderr
    consolidate(engine)
    with pytest.raises(RainmanError, match="left as it is"):
        note(engine, "The same id, written again", layer="project", id=shared.id)
    assert path.read_bytes() == conflicted

    git(repo, "checkout", "--theirs", path)
    assert "side cents" in Engine(repo).get(shared.id).content
