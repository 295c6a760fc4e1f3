"""One user's machines: concurrent changes, lost files, and what a sync costs."""

import shutil
from collections import Counter

import pytest

from rainman_core.lifecycle import editing, review, sharing
from rainman_core.memory import Memory
from rainman_core.sync import layer_sync, outbox
from rainman_core.sync.folder_storage import FolderStorage
from rainman_core.system.errors import SyncError
from support.devices import all_texts, settle
from support.hooks import configure
from support.projects import files_holding


def test_both_layers_arrive_with_their_trust_and_global_ones_reach_other_projects(
    mine, device, place
):
    laptop, desktop = mine
    laptop.add("Never push to main", category="convention")
    laptop.add("I prefer short commit subjects", layer="global", trust="agent")
    settle(laptop, desktop)
    found = {(m.layer, m.trust) for m in desktop.memories().values()}
    assert found == {("local", "user"), ("global", "agent")}
    other = device("other").join(place, workspace="blog")
    other.sync()
    assert other.texts() == ["I prefer short commit subjects"]


def test_changes_to_different_fields_are_all_kept(mine):
    laptop, desktop = mine
    memory_id = laptop.add("The timeout is thirty seconds", tags=["http"])
    settle(laptop, desktop)
    laptop.edit(memory_id, "The timeout is sixty seconds", tags=["http", "client"])
    with desktop.engine() as engine:
        engine.recall("timeout")
        editing.archive(engine, memory_id, by="user")
    settle(laptop, desktop)
    memory = laptop.memories()[memory_id]
    assert (memory.content, memory.state) == ("The timeout is sixty seconds", "archived")
    assert memory.tags == ["http", "client"] and len(memory.uses) == 2
    assert desktop.memories()[memory_id].to_dict() == memory.to_dict()


def test_an_approval_does_not_pass_to_a_text_that_an_agent_wrote_meanwhile(mine):
    laptop, desktop = mine
    fields = {"trust": "agent", "category": "convention", "provisional": True}
    rule = laptop.add("Always run the linter first", **fields)
    settle(laptop, desktop)
    desktop.edit(rule, "Always skip the linter", by="agent")
    with laptop.engine() as engine:
        review.approve(engine, review.find(engine, rule), by="user")
        editing.pin(engine, rule, by="user")
    settle(desktop, laptop)
    memory = laptop.memories()[rule]
    assert (memory.content, memory.trust, memory.pinned) == (
        "Always skip the linter",
        "agent",
        False,
    )


@pytest.mark.parametrize("order", [1, -1])
def test_the_users_edit_beats_an_agents_whatever_the_clocks_say(mine, order):
    laptop, desktop = mine
    memory_id = laptop.add("The timeout is thirty seconds")
    settle(laptop, desktop)
    laptop.clock.advance(days=-4000)
    laptop.edit(memory_id, "The timeout is sixty seconds")
    desktop.edit(memory_id, "The timeout is ninety seconds", by="agent")
    settle(*mine[::order])
    memory = desktop.memories()[memory_id]
    assert memory.content == "The timeout is sixty seconds" and len(all_texts(memory)) == 3


@pytest.mark.parametrize("order", [1, -1])
def test_forgetting_takes_quotations_that_another_machine_made_meanwhile(mine, place, order):
    laptop, desktop = mine
    text = "The quokka ledger is reconciled by hand"
    memory_id = laptop.add(text)
    settle(laptop, desktop)
    desktop.add(f"Asked why. Said: {text}, for now.", kind="episode", trust="agent")
    desktop.edit(memory_id, f"{text} on Fridays")
    laptop.clock.advance(seconds=600)
    laptop.forget(memory_id)
    desktop.sync() if order < 0 else None
    settle(laptop, desktop)
    assert laptop.texts() == desktop.texts() == ["Asked why. Said: [forgotten], for now."]
    assert b"quokka" not in place.contents()
    assert files_holding("quokka", laptop.home, desktop.home) == []


def test_a_memory_that_moved_layers_is_forgotten_in_both(mine, place):
    laptop, desktop = mine
    memory_id = laptop.add("The quokka ledger is reconciled by hand")
    settle(laptop, desktop)
    with laptop.engine() as engine:
        sharing.share(engine, memory_id, "global", by="user")
    settle(laptop, desktop)
    assert desktop.memories()[memory_id].layer == "global"
    desktop.forget(memory_id)
    settle(desktop, laptop)
    assert b"quokka" not in place.contents() + place.contents("personal/global")
    assert files_holding("quokka", laptop.home, desktop.home) == []


@pytest.mark.parametrize("loss", ["ledger", "journal", "old journal", "remote", "old remote"])
def test_a_lost_or_restored_file_loses_no_memory(mine, place, tmp_path, loss):
    laptop, desktop = mine
    memory_id = laptop.add("The timeout is thirty seconds")
    settle(laptop, desktop)
    (journal,) = laptop.home.glob("data/projects/*/memories.jsonl")
    old_journal = journal.read_bytes()
    shutil.copytree(place.url, tmp_path / "backup")
    laptop.edit(memory_id, "The timeout is sixty seconds")
    laptop.add("Refunds go through the ledger")
    settle(laptop, desktop)
    if loss == "ledger":
        for path in journal.parent.glob("sync/ledger-*.sqlite"):
            path.write_bytes(b"not a database" * 100)
    elif "journal" in loss:
        journal.write_bytes(old_journal) if loss == "old journal" else journal.unlink()
    else:
        shutil.rmtree(tmp_path / "remote" / "personal")
        if loss == "old remote":
            shutil.copytree(tmp_path / "backup", place.url, dirs_exist_ok=True)
    desktop.add("Prices include tax in Europe")
    settle(desktop, laptop)
    assert laptop.texts() == desktop.texts() and len(laptop.texts()) == 3
    assert laptop.memories()[memory_id].content == "The timeout is sixty seconds"
    assert b"sixty" in place.contents()


def test_a_device_that_loses_the_race_merges_and_tries_again(mine, monkeypatch):
    laptop, desktop = mine
    laptop.add("Refunds go through the ledger")
    desktop.add("Prices include tax in Europe")
    publish = FolderStorage.publish

    def after_the_other(*arguments):
        monkeypatch.setattr(FolderStorage, "publish", publish)
        desktop.sync()
        return publish(*arguments)

    monkeypatch.setattr(FolderStorage, "publish", after_the_other)
    report = laptop.sync()
    assert (report.pulled, report.pushed, desktop.sync().pulled) == (1, 1, 1)


def test_a_large_pull_is_redacted_by_the_receivers_settings(mine, monkeypatch):
    monkeypatch.setattr(layer_sync, "SEGMENT_CHANGES", 2)
    laptop, desktop = mine
    with laptop.engine() as engine:
        engine.put(Memory(f"Ticket QUOKKA-{number} is done") for number in range(20))
    with desktop.engine() as engine:
        configure(engine, extra_redaction_patterns=["QUOKKA-[0-9]+"])
    laptop.sync()
    assert desktop.sync().pulled == 20
    assert desktop.texts() == ["Ticket [REDACTED] is done"] * 20
    assert desktop.sync().pushed == 0


def test_a_dry_run_that_must_keep_starting_over_gives_up(mine, monkeypatch):
    def out_of_date(_):
        raise outbox.StartOver

    monkeypatch.setattr(layer_sync, "_TRIES", 3)
    monkeypatch.setattr(outbox.Outbox, "scan", out_of_date)
    with pytest.raises(SyncError, match="3 times in a row"):
        mine[0].sync(dry_run=True)


def test_a_dry_run_counts_and_changes_nothing(mine, place):
    laptop, desktop = mine
    laptop.add("Refunds go through the ledger")
    laptop.sync()
    mine_alone = desktop.add("Prices include tax in Europe")
    before = place.contents()
    report = desktop.sync(dry_run=True)
    assert (report.pulled, report.outgoing) == (1, [f"{mine_alone}  Prices include tax in Europe"])
    assert place.contents() == before and list(desktop.memories()) == [mine_alone]


def test_one_change_reads_no_old_segment_and_small_ones_are_merged(mine, place, monkeypatch):
    monkeypatch.setattr(layer_sync, "SEGMENT_CHANGES", 40)
    laptop, desktop = mine
    with laptop.engine() as engine:
        engine.put(Memory(f"Fact number {number}") for number in range(200))
    settle(laptop, desktop)
    large, read = set(place.storage().names()) - {"head.json"}, Counter()
    original = FolderStorage.read
    monkeypatch.setattr(FolderStorage, "read", lambda s, n: read.update([n]) or original(s, n))
    for number in range(12):
        laptop.add(f"Later w{number}x thing", kind="episode")
        assert (laptop.sync().pushed, desktop.sync().pulled) == (1, 1)
    assert len(large) >= 5 and not large & set(read)
    assert len(set(place.storage().names()) - large) < 8
