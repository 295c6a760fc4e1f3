"""What two machines do without knowing of each other, one case at a time."""

import json

import pytest

from rainman_core.lifecycle import linking, sharing
from support.devices import check_out, settle
from support.projects import files_holding

TEXT = "The quokka ledger is reconciled by hand"


@pytest.mark.parametrize("synced", [(), (0,), (1,), (0, 1, 0)])
@pytest.mark.parametrize("order", [1, -1])
def test_a_sentence_saved_on_two_machines_is_forgotten_on_both(mine, place, synced, order):
    memory_id, _ = (each.add(TEXT) for each in mine)
    for number in synced:
        mine[number].sync()
    mine[0].forget(memory_id)
    settle(*mine[::order])
    assert [each.texts() for each in mine] == [[], []]
    assert b"quokka" not in place.contents()
    assert files_holding("quokka", *(each.home for each in mine)) == []


@pytest.mark.parametrize("repair", [False, True])
@pytest.mark.parametrize("who", [0, 1])
def test_a_forgotten_sentence_can_be_saved_again(mine, who, repair):
    mine[0].forget(mine[0].add(TEXT))
    if who:
        settle(*mine)
    mine[who].add(TEXT)
    mine[who].sync(repair=repair)
    settle(*mine)
    assert [each.texts() for each in mine] == [[TEXT], [TEXT]]


def test_a_forget_before_the_first_remote_reaches_the_team(device, place):
    first, second = device("first").join(place, "team"), device("second")
    memory_id = first.add(TEXT)
    first.sync()
    check_out(first, second)
    second.forget(memory_id)
    settle(second.join(place, "team"), first)
    assert first.texts() == second.texts() == []
    assert b"quokka" not in place.contents("team/shop")


@pytest.mark.parametrize("pair", ["mine", "team"])
def test_two_memories_superseded_by_each_other_leave_one_current(request, pair):
    machines = request.getfixturevalue(pair)
    ids = [machines[0].add(text) for text in (TEXT, "A script does the books")]
    settle(*machines)
    for each, (new, old) in zip(machines, (ids, ids[::-1]), strict=True):
        with each.engine() as engine:
            linking.link(engine, new, "supersedes", old, by="user")
    machines[0].sync()
    [notice] = machines[1].sync().notices
    assert f"rainman restore {ids[0]}" in notice
    machines[0].sync()
    for each in machines:
        assert [each.memories()[id].state for id in ids] == ["superseded", "active"]


def test_two_additions_both_stay_and_an_agents_lowers_the_trust(mine):
    laptop, desktop = mine
    memory_id = laptop.add(TEXT)
    settle(*mine)
    laptop.append(memory_id, "Ask the wombat team", by="agent")
    desktop.append(memory_id, "Only on Fridays")
    settle(*mine)
    for memory in (each.memories()[memory_id] for each in mine):
        assert memory.content == f"{TEXT}\nAsk the wombat team\nOnly on Fridays"
        assert memory.trust == "agent"


def test_sync_tells_of_a_text_that_lost_to_another(mine):
    laptop, desktop = mine
    memory_id = laptop.add(TEXT)
    settle(*mine)
    laptop.append(memory_id, "Only on Fridays")
    desktop.edit(memory_id, "A script does the books")
    assert laptop.sync().notices == []
    [notice] = desktop.sync().notices
    assert f"rainman show {memory_id}" in notice


def test_an_export_after_a_move_and_an_edit_restores_both(mine, device):
    laptop, desktop = mine
    memory_id = laptop.add(TEXT)
    settle(*mine)
    with laptop.engine() as engine:
        sharing.share(engine, memory_id, "global", by="user")
    desktop.edit(memory_id, "A script does the books")
    settle(*mine)
    backup, fresh = laptop.run("export").stdout, device("fresh")
    expected = {("local", "A script does the books"), ("global", TEXT)}
    assert {(record["layer"], record["content"]) for record in json.loads(backup)} == expected
    assert fresh.run("import", "--mine", "-", stdin=backup).returncode == 0
    assert {(m.layer, m.content) for m in fresh.memories().values()} == expected


def test_projects_without_an_origin_meet_only_by_a_workspaces_name(device, place):
    shop, blog = (device(name).join(place, workspace=None) for name in ("shop", "blog"))
    shop.add(TEXT)
    settle(shop, blog)
    assert blog.texts() == []
    [remote] = json.loads(shop.run("remote", "show", "--format", "json").stdout)
    same = device("same").join(place, workspace=remote["workspace"])
    same.sync()
    assert same.texts() == [TEXT]


def test_a_second_move_does_not_overwrite_the_first(mine):
    laptop, desktop = mine
    memory_id = laptop.add(TEXT)
    settle(*mine)
    desktop.edit(memory_id, "A script does the books")
    for _ in range(2):
        with laptop.engine() as engine:
            sharing.share(engine, memory_id, "global", by="user")
        settle(*mine)
    assert laptop.texts() == desktop.texts() == ["A script does the books", TEXT]
