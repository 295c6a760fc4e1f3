"""What two machines do to one memory by different routes: moving, using, erasing, hand edits."""

import shutil
from unittest import mock

import pytest

from rainman_core.forget import forget
from rainman_core.lifecycle import linking, review, sharing
from rainman_core.sync.joining import remove_remote
from rainman_core.system.errors import InvalidInput
from rainman_ingest.transcripts.memory_files import learn_memory_file
from support.devices import all_texts, check_out, settle
from support.projects import files_holding

TEXT = "The quokka ledger is reconciled by hand"


def share(device, memory_id, layer, **options):
    with device.engine() as engine:
        sharing.share(engine, memory_id, layer, by="user", **options)


def assert_erased(place, *devices):
    assert b"quokka" not in place.contents() + place.contents("personal/global")
    assert files_holding("quokka", *(each.home for each in devices)) == []


@pytest.mark.parametrize("order", [1, -1])
def test_a_use_does_not_undo_a_move(mine, order):
    laptop, desktop = mine
    memory_id = laptop.add(TEXT)
    settle(laptop, desktop)
    share(laptop, memory_id, "global")
    with desktop.engine() as engine:
        engine.recall("quokka ledger")
    settle(*mine[::order])
    assert [each.memories()[memory_id].layer for each in mine] == ["global", "global"]


def test_an_edit_outlives_a_move(mine):
    laptop, desktop = mine
    memory_id = laptop.add(TEXT)
    settle(laptop, desktop)
    share(laptop, memory_id, "global")
    desktop.edit(memory_id, "A script reconciles the ledger")
    settle(laptop, desktop)
    assert laptop.texts() == desktop.texts() == ["A script reconciles the ledger"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_move_does_not_undo_forgetting(mine, place, order):
    laptop, desktop = mine
    memory_id = laptop.add(TEXT)
    settle(laptop, desktop)
    share(laptop, memory_id, "global")
    desktop.forget(memory_id)
    settle(*mine[::order])
    assert laptop.texts() == desktop.texts() == []
    assert_erased(place, *mine)


@pytest.mark.parametrize(("source", "target"), [("local", "global"), ("global", "project")])
def test_what_is_moved_and_forgotten_between_two_syncs_is_erased(mine, place, source, target):
    laptop, desktop = mine
    memory_id = laptop.add(TEXT, layer=source)
    settle(laptop, desktop)
    share(laptop, memory_id, target)
    laptop.forget(memory_id)
    settle(laptop, desktop)
    assert_erased(place, *mine)


def test_a_quotation_is_erased_though_the_memory_itself_was_never_sent(mine, place):
    laptop, desktop = mine
    laptop.add(f"Asked why. Said: {TEXT}, for now.", kind="episode", trust="agent")
    settle(laptop, desktop)
    laptop.forget(laptop.add(TEXT))
    settle(laptop, desktop)
    assert desktop.texts() == ["Asked why. Said: [forgotten], for now."]
    assert_erased(place, *mine)


def test_the_approval_of_a_forgotten_team_memory_is_erased(mine, place):
    laptop, desktop = mine
    memory_id = laptop.add(TEXT, layer="project")
    settle(laptop, desktop)
    assert files_holding("quokka", desktop.home)
    laptop.forget(memory_id)
    settle(laptop, desktop)
    assert_erased(place, *mine)


def test_the_next_sync_finishes_erasing_what_an_interrupted_one_began(mine, place, monkeypatch):
    laptop, desktop = mine
    memory_id = laptop.add(TEXT)
    settle(laptop, desktop)
    laptop.forget(memory_id)
    laptop.sync()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(forget, "remove_copies", mock.Mock(side_effect=KeyboardInterrupt))
        desktop.sync()
    desktop.sync()
    assert_erased(place, *mine)


def test_a_teammates_forget_reaches_a_shared_memorys_private_past(device, place, tmp_path):
    laptop, desktop, teammate = (device(name).join(tmp_path / "team", "team") for name in "abc")
    memory_id = laptop.join(place).add("The ocelot ledger is nobody's business")
    laptop.edit(memory_id, TEXT)
    share(laptop, memory_id, "project", as_file=False)
    for each in (laptop, desktop.join(place), teammate):
        each.sync()
    assert desktop.memories()[memory_id].to_dict() == laptop.memories()[memory_id].to_dict()
    assert files_holding("ocelot", desktop.home) and not files_holding("ocelot", teammate.home)
    teammate.forget(memory_id)
    for each in (teammate, laptop, desktop):
        each.sync()
    assert_erased(place, laptop, desktop, teammate)
    assert files_holding("ocelot", laptop.home, desktop.home) == []


@pytest.mark.parametrize("order", [1, -1])
def test_after_a_repair_a_stale_machine_undoes_no_decision(mine, order):
    laptop, desktop = mine
    old, new = laptop.add("The timeout is thirty seconds"), laptop.add("Deploys wait a minute")
    fields = {"trust": "agent", "category": "convention", "provisional": True}
    rule = laptop.add("Always run the linter first", **fields)
    settle(laptop, desktop)
    with laptop.engine() as engine:
        linking.link(engine, new, "supersedes", old, by="user")
        review.approve(engine, review.find(engine, rule), by="user")
    first, second = mine[::order]
    first.sync(repair=True)
    settle(second, first)
    for found in (each.memories() for each in mine):
        assert found[old].state == "superseded"
        assert (found[rule].trust, found[rule].provisional) == ("user", False)


def test_a_hand_edit_that_keeps_the_journals_size_is_sent(mine):
    laptop, desktop = mine
    laptop.add("The timeout is thirty seconds")
    settle(laptop, desktop)
    (journal,) = laptop.home.glob("data/projects/*/memories.jsonl")
    journal.write_bytes(journal.read_bytes().replace(b"thirty", b"ninety"))
    laptop.add("Refunds go through the ledger")
    settle(laptop, desktop)
    assert "The timeout is ninety seconds" in desktop.texts()


def test_a_machine_copied_from_another_loses_no_edit(device, place):
    laptop, desktop = device("laptop").join(place), device("desktop")
    memory_id = laptop.add("The timeout is thirty seconds")
    laptop.sync()
    shutil.copytree(laptop.home, desktop.home)
    desktop.repo = laptop.repo
    laptop.edit(memory_id, "The timeout is sixty seconds")
    desktop.edit(memory_id, "The timeout is ninety seconds")
    settle(laptop, desktop)
    assert len(all_texts(laptop.memories()[memory_id])) == 3


def test_each_machines_own_memory_file_at_one_path_keeps_the_others_notes(mine, tmp_path):
    texts = ["Refunds always go through the ledger", TEXT]
    for each, text in zip(mine, texts, strict=True):
        (tmp_path / "MEMORY.md").write_text(text)
        with each.engine() as engine:
            learn_memory_file(engine, str(tmp_path / "MEMORY.md"))
        settle(*mine)
    assert [each.texts() for each in mine] == [texts, texts]


def test_a_teammates_forget_changes_no_file_in_the_work_tree(team):
    first, second = team
    gone, rival = first.add(TEXT), first.add("A script does the books")
    with first.engine() as engine:
        linking.link(engine, gone, "contradicts", rival, by="user")
    check_out(first, second)
    settle(first, second)
    path = second.repo / ".rainman" / "memories" / f"{rival}.json"
    before = path.read_bytes()
    first.forget(gone)
    settle(first, second)
    assert path.read_bytes() == before
    assert gone not in second.memories()[rival].links


def test_dropping_the_teams_memories_does_not_lose_one_that_was_never_sent(team):
    first, _ = team
    share(first, first.add(TEXT, layer="local"), "project", as_file=False)
    with first.engine() as engine, pytest.raises(InvalidInput, match="rainman sync"):
        remove_remote(engine, "team", drop=True)
    assert first.sync().pushed == 1
    with first.engine() as engine:
        remove_remote(engine, "team", drop=True)
    assert first.texts() == []


@pytest.mark.parametrize("place", ["git"], indirect=True)
def test_removing_a_git_remote_leaves_no_copy_of_it(device, place):
    first = device("first").join(place, "team")
    first.add(TEXT)
    first.sync()
    assert list(first.home.glob("cache/sync/*"))
    with first.engine() as engine:
        remove_remote(engine, "team")
    assert list(first.home.glob("cache/sync/*")) == []
