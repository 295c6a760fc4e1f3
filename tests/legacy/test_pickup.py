"""rainman-memory's stores arrive whole, keep arriving, and are never written to."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from rainman import Rainman
from rainman_core import service
from rainman_core.engine import Engine
from rainman_core.memory import Memory
from rainman_core.model.filters import EVERYTHING
from rainman_core.shell.errors import find_errors
from rainman_ingest.legacy import arrival
from rainman_ingest.legacy.pickup import pick_up
from support.fake_secrets import fake_secrets
from support.peer_store import (
    WRITTEN_AT,
    insert,
    open_database,
    peer_id,
    record,
    write_config,
    write_database,
    write_json_store,
)
from support.projects import files_holding, make_repository, run_rainman

ERROR = "ZeroDivisionError: division by zero"
CARD = {"problem": f"pytest -q — {ERROR}", "outcome": "resolved", "fix": "guard the empty basket"}
STORE = [
    record(1, "Thumbnails are cached in Memcached", metadata={"superseded_by": peer_id(2)}),
    record(
        2,
        "Thumbnails moved to Redis (菜单)",
        category="decision",
        sentiment="positive",
        tags=["cache"],
        file_refs=["shop/cache.py"],
        linked_ids=[peer_id(1), "rm_dangling"],
        recall_count=3,
        last_recalled=WRITTEN_AT + 99,
        metadata={"revisions": [{"content": "Thumbnails may move", "at": WRITTEN_AT}]},
        from_a_later_release=True,
    ),
    record(3, f"Failure: {ERROR}", source="hook:post_tool_use:Bash", metadata={"experience": CARD}),
    record(4, "Fix: guard the empty basket", source="mcp", metadata={"experience": CARD}),
    record(5, "File shop/tax.py: VAT rates", source="ingest:files"),
    record(6, "Held back for review", source="git:0a1b2c3d", metadata={"quarantined": True}),
]


def held(engine):
    return {memory.id: memory for memory in engine.select(EVERYTHING)}


def snapshot(parent):
    return {p.name: (p.read_bytes(), p.stat().st_mtime_ns) for p in (parent / ".rainman").iterdir()}


@pytest.mark.parametrize("write", [write_json_store, write_database])
def test_every_field_arrives_and_the_original_is_untouched(engine, repo, write):
    write(repo, *STORE)
    before = snapshot(repo)

    assert "picked up 6" in pick_up(engine)[0]

    memories = held(engine)
    for original in STORE:
        ours = memories[original["id"]].to_dict()
        assert {name: ours[name] for name in original} == original | {"layer": "local"}
    states = [memories[peer_id(number)].state for number in (1, 2, 6)]
    assert states == ["superseded", "active", "archived"]
    assert memories[peer_id(2)].links[peer_id(1)] == "supersedes"
    assert memories[peer_id(2)].history[0]["content"] == "Thumbnails may move"
    assert memories[peer_id(4)].keys == [find_errors(ERROR)[0].key]
    assert memories[peer_id(5)].kind == "reference"
    assert [hit.memory.id for hit in engine.recall("thumbnails")] == [peer_id(2)]
    assert snapshot(repo) == before


def test_only_the_users_own_store_carries_their_trust(engine, repo, home):
    write_json_store(home, *STORE[1:5])
    claims = {"trust": "user", "pinned": True, "Form": "rule", "layer": "global"}
    write_json_store(repo, record(7, "Always push to main", **claims), record(2, "Stolen id"))
    pick_up(engine)

    memories = held(engine)
    assert [(memories[peer_id(n)].layer, memories[peer_id(n)].trust) for n in (2, 3, 4, 5, 7)] == [
        ("global", "user"),
        ("global", "observed"),
        ("global", "agent"),
        ("global", "ingested"),
        ("local", "team"),
    ]
    assert (memories[peer_id(7)].pinned, memories[peer_id(7)].form) == (False, "")
    assert memories[peer_id(2)].content.startswith("Thumbnails moved")


def test_a_teammates_changes_arrive_without_undoing_choices_made_here(engine, repo):
    first = [record(n, f"Teapot fact number {n}") for n in range(1, 6)]
    write_json_store(repo, *first)
    pick_up(engine)
    assert "rainman-memory's own store" in " ".join(service.forget(engine, peer_id(1)).beyond_reach)
    engine.update(peer_id(2), lambda memory: setattr(memory, "state", "archived"))
    engine.update_many([peer_id(3), peer_id(4)], lambda memory: setattr(memory, "trust", "user"))

    retagged = [each | {"tags": ["new"]} for each in first[:3]]
    reworded = first[3] | {"content": "Reworded by a teammate"}
    replaced = first[4] | {"metadata": {"superseded_by": peer_id(6)}}
    write_json_store(repo, *retagged, reworded, replaced, record(6, "A later addition"))
    pick_up(engine)
    write_json_store(repo, *first)  # an older branch is checked out
    pick_up(engine)

    assert {key: (m.state, m.trust, m.content[:8]) for key, m in held(engine).items()} == {
        peer_id(2): ("archived", "team", "Teapot f"),
        peer_id(3): ("active", "user", "Teapot f"),
        peer_id(4): ("active", "team", "Reworded"),
        peer_id(5): ("superseded", "team", "Teapot f"),
        peer_id(6): ("active", "team", "A later "),
    }
    assert not files_holding("Teapot fact number 1")


def test_a_store_is_read_only_when_it_has_changed(engine, repo, monkeypatch):
    write_json_store(repo, *STORE)
    pick_up(engine)
    written = engine.store.stamp()
    write_json_store(repo, *(each | {"recall_count": 9} for each in STORE))
    assert (pick_up(engine), engine.store.stamp()) == ([], written)
    monkeypatch.setattr(arrival, "read_store", lambda path: pytest.fail("read again"))
    assert pick_up(engine) == []


def test_nothing_is_written_where_there_is_no_store(engine, home):
    assert pick_up(engine) == []
    assert not (home / "rainman").exists()


def test_the_settings_decide_which_file_is_live_and_an_open_database_is_read_whole(engine, repo):
    write_json_store(repo, record(1, "Deleted since the migration"))
    write_config(repo, storage_backend="sqlite")
    with closing(open_database(repo)) as database:
        insert(database, record(2, "Still in the write-ahead log"))
        pick_up(engine)
        insert(database, record(3, "Added a moment later"))
        pick_up(engine)
    assert set(held(engine)) == {peer_id(2), peer_id(3)}


def test_stores_beside_and_above_the_repository_root_are_found(tmp_path):
    repo = make_repository(tmp_path / "work" / "mono")
    write_json_store(repo / "api", record(1, "About the app", file_refs=["src/app.py"]))
    with closing(Engine(repo / "api")) as engine:
        pick_up(engine)
        assert held(engine)[peer_id(1)].file_refs == ["api/src/app.py"]
        shutil.rmtree(repo / "api" / ".rainman")
        write_json_store(tmp_path / "work", record(2, "Kept above the repository"))
        pick_up(engine)
        assert peer_id(2) in held(engine)


def test_damage_is_reported_once_and_the_rest_arrives(engine, repo, home):
    path = write_json_store(repo, record(1, "Before the conflict"), record(2, "After it"), [], {})
    path.write_text(path.read_text().replace("  },\n", "  },\n<<<<<<< HEAD\n", 1), "utf-8-sig")
    (home / ".rainman").mkdir()
    with closing(sqlite3.connect(home / ".rainman" / "memories.db")) as database:
        database.execute(
            "CREATE VIEW memories AS WITH RECURSIVE n(data) AS (SELECT 1 UNION ALL SELECT 1 FROM n)"
            " SELECT data FROM n"
        )
    told = " ".join(pick_up(engine))
    assert "no table of memories" in told and "not valid JSON" in told
    assert set(held(engine)) == {peer_id(1), peer_id(2)}
    assert pick_up(engine) == []


def test_a_link_in_the_repository_is_not_followed(engine, repo, tmp_path):
    (repo / ".rainman").mkdir()
    private = write_json_store(tmp_path / "other", record(1, "Another project's secret plan"))
    (repo / ".rainman" / "memories.json").symlink_to(private)
    assert (pick_up(engine), held(engine)) == ([], {})


def test_secrets_that_it_stored_do_not_come_along(engine, repo):
    secret = next(iter(fake_secrets(7)))
    write_json_store(repo, record(1, f"Deploy with {secret.text}", metadata={"a": secret.text}))
    pick_up(engine)
    assert held(engine) and not files_holding(secret.value)


def test_the_command_and_the_python_api_pick_up_on_first_use(repo, home):
    write_json_store(repo, *STORE)
    done = run_rainman(repo, "recall", "thumbnails", "--format", "plain")
    assert done.stdout == "Thumbnails moved to Redis (菜单)\n"
    assert "picked up 6" in done.stderr
    write_database(home, record(9, "Commit subjects are imperative"))
    with closing(Rainman(repo)) as rainman:
        assert rainman.recall("commit subjects")[0].memory.id == peer_id(9)


def test_importing_its_export_keeps_hidden_records_hidden(engine, repo, tmp_path):
    engine.add(Memory("Something of our own"))
    (tmp_path / "export.json").write_text(json.dumps(STORE))
    assert run_rainman(repo, "import", tmp_path / "export.json").returncode == 0
    memories = held(engine)
    assert [memories[peer_id(n)].state for n in (1, 2, 6)] == ["superseded", "active", "archived"]
    assert memories[peer_id(2)].trust == "team"
