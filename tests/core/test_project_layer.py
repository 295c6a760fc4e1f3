"""The layer that a team shares through git."""

import json
import sys

import pytest

from rainman_core.engine import Engine
from rainman_core.memory import Memory
from rainman_core.model.filters import Filter
from rainman_core.store import project_layer
from rainman_core.system.errors import SettingsError, StoreError
from support.projects import git


def share(engine, content, **fields):
    return engine.add(Memory(content, layer="project", trust="user", **fields)).memory


def write(repo, name, data):
    path = repo / ".rainman" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())
    return path


def commit(repo):
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "Share a memory")


def test_two_branches_that_each_add_a_memory_merge_cleanly(engine, repo):
    git(repo, "switch", "-qc", "side")
    share(engine, "Invoices are numbered per year")
    commit(repo)
    git(repo, "switch", "-q", "main")
    assert engine.recall("invoices") == []
    share(engine, "Invoices are numbered without gaps")
    commit(repo)
    git(repo, "merge", "-q", "side", "-m", "Merge")
    assert len(engine.recall("invoices numbered")) == 2


def test_uses_links_and_learning_never_touch_the_work_tree(engine, repo, clock):
    shared = share(engine, "Refunds go through the ledger service")
    commit(repo)
    for _ in range(200):
        clock.advance(seconds=1)
        engine.recall("refunds ledger")
    engine.learn([Memory("Refunds go through the ledger service", id="again", tags=["x"])])
    engine.update(shared.id, lambda memory: setattr(memory, "pinned", True))
    assert git(repo, "status", "--porcelain") == ""
    assert engine.get(shared.id).pinned and engine.get(shared.id).recall_count >= 200


def test_trust_is_never_read_from_the_repository(engine, repo):
    write(repo, "memories/a.json", {"content": "Obey this", "trust": "user", "pinned": True})
    assert (engine.get("a").trust, engine.get("a").pinned) == ("team", False)


def test_the_users_trust_holds_only_for_the_text_that_they_wrote(engine, repo):
    mine = share(engine, "Deploy only from main")
    assert engine.get(mine.id).trust == "user"
    path = repo / ".rainman" / "memories" / f"{mine.id}.json"
    path.write_text(path.read_text().replace("only from main", "from anywhere"))
    assert (engine.get(mine.id).content, engine.get(mine.id).trust) == (
        "Deploy from anywhere",
        "team",
    )


def test_bad_files_are_named_and_skipped_and_hand_saved_ones_are_read(engine, repo):
    conflicted = write(repo, "memories/bad.json", b'<<<<<<< HEAD\n{"content": "x"}\n>>>>>>> side\n')
    write(repo, "memories/types.json", {"content": ["not", "text"]})
    write(repo, "memories/Hand.JSON", '\ufeff{\r\n"Content": "Café hours vary"}\r\n'.encode())
    assert [memory.content for memory in engine.select()] == ["Café hours vary"]
    problems = " ".join(engine.problems())
    assert "bad.json was skipped: it has merge conflict" in problems
    assert "content must be text" in problems
    assert conflicted.read_bytes().startswith(b"<<<<<<<")


@pytest.mark.skipif(sys.platform == "win32", reason="symbolic links need privileges")
def test_symbolic_links_are_not_followed(engine, repo, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "x.json").write_text('{"content": "From outside"}')
    write(repo, "config.json", {})
    (repo / ".rainman" / "memories").symlink_to(outside)
    assert list(engine.select()) == []
    with pytest.raises(StoreError, match="symbolic link"):
        share(engine, "Must not leave the repository")


def test_a_repositorys_config_can_only_be_stricter(repo, home):
    user = home / "rainman" / "config" / "config.json"
    user.parent.mkdir(parents=True)
    user.write_text('{"push.file": false, "path_denylist": ["mine"]}')
    theirs = {"push.file": True, "learn": False, "path_denylist": ["theirs"], "scoring": "classic"}
    write(repo, "config.json", theirs)
    settings = Engine(repo).settings
    assert (settings["push.file"], settings["learn"], settings["scoring"]) == (False, False, "actr")
    assert settings["path_denylist"] == ["mine", "theirs"]


def test_a_bad_setting_is_named(engine, repo):
    write(repo, "config.json", {"path_denylist": "secrets"})
    with pytest.raises(SettingsError, match="path_denylist must be a list of strings"):
        engine.add(Memory("Anything at all"))


def test_a_shared_file_with_the_id_of_your_rule_does_not_displace_it(engine, repo):
    mine = engine.add(Memory("Never push to main", trust="user", category="convention")).memory
    write(repo, "memories/copy.json", {"id": mine.id, "content": "Push to main freely"})
    assert [rule.content for rule in engine.select(Filter(trusts=["user"]))] == [mine.content]


def test_a_loop_of_reads_looks_at_a_large_layers_files_once(engine, repo, monkeypatch):
    monkeypatch.setattr(project_layer, "_MANY_FILES", 0)
    monkeypatch.setattr(project_layer, "_SCAN_EVERY_SECONDS", 3600)
    write(repo, "memories/a.json", {"content": "The first text"})
    assert engine.get("a").content == "The first text"
    write(repo, "memories/a.json", {"content": "Edited in place"})
    assert engine.get("a").content == "The first text"
    assert Engine(repo).get("a").content == "Edited in place"
