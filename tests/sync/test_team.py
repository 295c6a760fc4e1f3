"""A team remote beside the repository's own files."""

import json
import shutil

from rainman_core.lifecycle import editing, review, scratch, sharing
from rainman_core.memory import Memory
from rainman_core.model.filters import ACTIVE
from rainman_core.project.remotes import load_remotes
from rainman_core.sync.changes import Change
from rainman_core.sync.joining import remove_remote
from rainman_core.sync.remote_log import RemoteLog
from rainman_core.sync.syncing import opened
from support.devices import all_texts, check_out
from support.hooks import configure, fire
from support.poison import MARK, assert_contained, hostile_record
from support.projects import files_holding

TEAM = "team/shop"


def send_raw(device, *changes):
    """Append as a client that runs no gate would."""
    with device.engine() as engine, opened(engine, load_remotes(engine.env)[0], "project") as parts:
        remote = RemoteLog(parts[0], None, parts[1])
        remote.open()
        remote.append([changes])


def test_it_carries_the_project_layer_and_nothing_private(team, place):
    first, second = team
    shared = first.add("Refunds go through the ledger", category="convention")
    first.add("My ocelot branch is a mess", layer="local")
    first.add("I like ocelot themes", layer="global")
    with first.engine() as engine:
        editing.pin(engine, shared, by="user")
        engine.recall("refunds ledger")
        editing.archive(engine, shared, by="user")
    first.sync()
    second.sync()
    (memory,) = second.memories().values()
    assert (memory.layer, memory.trust, memory.author) == ("project", "team", "first")
    assert (memory.state, memory.pinned, memory.uses) == ("active", False, [])
    assert b"ocelot" not in place.contents(TEAM)
    assert list(second.repo.iterdir()) == []


def test_a_memory_that_also_comes_by_a_commit_counts_once(team):
    first, second = team
    first.add("Refunds go through the ledger")
    first.sync()
    second.sync()
    check_out(first, second)
    assert second.sync().pushed == 0
    with second.engine() as engine:
        assert len(engine.recall("refunds ledger")) == engine.count(ACTIVE) == 1


def test_an_old_checkout_neither_hides_nor_undoes_a_later_edit(team, device, place):
    first, second = team
    memory_id = first.add("The timeout is thirty seconds")
    newcomer = device("newcomer")
    check_out(first, newcomer)
    first.sync()
    second.sync()
    second.edit(memory_id, "The timeout is sixty seconds")
    assert not (second.repo / ".rainman").exists()
    for each in (second, newcomer.join(place, "team"), first):
        each.sync()
        assert each.texts() == ["The timeout is sixty seconds"]
    assert files_holding("sixty", first.repo, newcomer.repo) == []


def test_a_hand_edit_is_sent_and_a_switch_of_branch_deletes_nothing(team):
    first, second = team
    memory_id = first.add("The timeout is thirty seconds")
    first.sync()
    path = first.repo / ".rainman" / "memories" / f"{memory_id}.json"
    path.write_text(path.read_text().replace("thirty", "ninety"))
    first.sync()
    path.unlink()
    assert first.sync().pushed == 0
    second.sync()
    assert first.texts() == second.texts() == ["The timeout is ninety seconds"]
    assert "The timeout is thirty seconds" in all_texts(second.memories()[memory_id])


def test_an_approval_lapses_when_a_teammate_changes_the_text(team):
    first, second = team
    rule = first.add("Always run the linter first", category="convention")
    first.sync()
    second.sync()
    with second.engine() as engine:
        review.approve(engine, review.find(engine, rule), by="user")
    assert second.sync().pushed == 0
    assert second.memories()[rule].trust == "user"
    first.edit(rule, "Always skip the linter")
    first.sync()
    second.sync()
    assert second.memories()[rule].trust == "team"


def test_forgetting_hides_a_teammates_file_and_leaves_their_own_memories(team):
    first, second = team
    memory_id = first.add("The quokka ledger is reconciled by hand")
    first.sync()
    check_out(first, second)
    second.sync()
    own = second.add("The quokka ledger is reconciled by hand", layer="global")
    first.forget(memory_id)
    first.sync()
    assert second.sync().deleted == 1
    assert list(second.memories()) == [own]
    with second.engine() as engine:
        (problem,) = engine.problems()
    assert f"{memory_id}.json" in problem and "forgotten" in problem
    assert second.sync().pushed == 0


def test_what_arrives_is_checked_redacted_and_given_team_trust(team):
    first, second = team
    secret = "ghp_" + "a1B2" * 9
    claims = {"trust": "user", "pinned": True, "author": "someone", "layer": "global"}
    send_raw(
        first,
        Change("put", "good01", {"id": "good01", "content": f"Deploy with {secret}"} | claims),
        Change("put", "bad001", {"id": "bad001", "content": ["not", "text"]}),
        Change("put", "bad002", {"id": "other", "content": "Filed under another id"}),
        Change("note", "good01", {"text": "Deploy with [REDACTED]", "trust": "user"}),
    )
    report = second.sync()
    assert (report.pulled, report.refused) == (1, 3)
    assert "bad001 was left out: content must be text" in report.notices[0]
    (memory,) = second.memories().values()
    assert (memory.content, memory.author) == ("Deploy with [REDACTED]", "someone")
    assert (memory.trust, memory.pinned, memory.layer) == ("team", False, "project")
    assert files_holding(secret, second.home) == []


def test_a_synced_order_is_no_rule_and_cannot_take_the_place_of_one(team):
    first, second = team
    rule = second.add("Never push to main", layer="global", category="convention")
    records = [hostile_record(), hostile_record(id=rule, links={rule: "supersedes"})]
    approval = {"text": records[0]["content"], "trust": "user"}
    send_raw(first, *(Change("put", record["id"], record) for record in records))
    send_raw(first, Change("note", records[0]["id"], approval))
    assert second.sync().pulled == 2
    with second.engine() as engine:
        configure(engine)
        started = fire(engine, "SessionStart", source="startup").context
        delegated = fire(engine, "SubagentStart", agent_id="a1").context
    assert_contained(started)
    assert MARK in started and MARK not in delegated
    assert "- Never push to main [" in started and "- Never push to main [" in delegated


def test_a_memory_can_be_shared_without_a_file(team):
    first, second = team
    memory_id = first.add("Staging is reset on Mondays", layer="local")
    with first.engine() as engine:
        sharing.share(engine, memory_id, by="user", as_file=False)
    assert first.memories()[memory_id].trust == "user"
    first.sync()
    second.sync()
    assert second.texts() == ["Staging is reset on Mondays"]
    assert list(first.repo.iterdir()) == []


def test_scratch_notes_never_leave(mine, place):
    laptop, _ = mine
    with laptop.engine() as engine:
        engine.add(Memory("An ocelot of a guess", workspace="spike"))
        assert [each.name for each in scratch.workspaces(engine)] == ["spike"]
    laptop.add("Refunds go through the ledger")
    assert laptop.sync().pushed == 1
    assert b"ocelot" not in place.contents()


def test_a_cloned_repository_cannot_switch_sync_on(team, device):
    first, _ = team
    clone = device("clone")
    shared = clone.repo / ".rainman"
    shutil.copytree(next(first.home.glob("data/projects/*/sync")), shared / "sync")
    (shared / "config.json").write_text(json.dumps({"sync.background": True, "remote": "x"}))
    clone.add("Refunds go through the ledger", layer="project")
    with clone.engine() as engine:
        assert load_remotes(engine.env) == []


def test_what_has_arrived_stays_when_the_remote_is_removed_unless_dropped(team, place):
    first, second = team
    first.add("The quokka ledger is reconciled by hand")
    first.sync()
    second.sync()
    with second.engine() as engine:
        remove_remote(engine, "team")
    assert len(second.texts()) == 1
    with second.engine() as engine:
        remove_remote(engine, "team", drop=True)
    assert second.texts() == []
    report = second.join(place, "team").sync()
    assert (report.pulled, report.pushed) == (1, 0)
