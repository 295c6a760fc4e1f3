"""What a bare `rainman share` offers."""

import json

import pytest

from rainman_core.lifecycle import linking, review
from rainman_core.lifecycle.sharing import share
from rainman_core.model import marks
from rainman_core.model.filters import EVERYTHING, Filter
from support.memories import note, rule
from support.projects import git


def offered(cli, *arguments):
    return [each["content"] for each in json.loads(cli("share", "-F", "json", *arguments).out)]


def test_what_has_proved_itself_comes_first_and_nothing_is_shared_unasked(cli, engine, repo):
    note(engine, "Orders live in Postgres", "agent", category="decision")
    rule(engine, "Never edit applied migrations")
    note(engine, "Port 5432 is taken: stop the old container", "observed", form="card", helped=2)
    assert [text.split()[0] for text in offered(cli)] == ["Port", "Never", "Orders"]
    assert len(offered(cli, "-n", 1)) == 1
    assert "why: helped 2 times, a verified fix" in cli("share").out
    assert git(repo, "status", "--porcelain") == ""


def test_the_doubtful_the_passing_the_personal_and_the_known_are_not_offered(
    cli, engine, repo, home
):
    (repo / "old.py").write_text("print('soon gone')\n")
    note(engine, "The exporter buffers rows", file_refs=["old.py"])
    (repo / "old.py").unlink()
    rule(engine, "Prefer small commits", provisional=True)
    note(engine, "Restart the queue when it hangs", misled=1)
    note(engine, "Still to do: the refund page", form="thread")
    note(engine, "Staging is down today", expires=4e9)
    note(engine, "An exchange about invoices", kind="episode")
    note(engine, "Looked at the tax module", "agent")
    note(engine, f"The dump is in {home / 'dumps'}")
    rule(engine, "Answer in English", layer="global")
    share(engine, rule(engine, "Use pnpm", layer="project").id, "local", by="user")
    assert offered(cli) == []
    assert "no local lesson is ready" in cli("share").err


def test_at_a_terminal_yes_shares_and_never_is_remembered(cli, engine, monkeypatch):
    first = rule(engine, "Never edit applied migrations", helped=3)
    rule(engine, "Call me by my first name", helped=2)
    rule(engine, "Money is in cents")
    monkeypatch.setattr("rainman.cli.options.at_terminal", lambda: True)
    assert f"Moved {first.id} to the project layer" in cli("share", stdin=b"y\nn\n\n").out
    assert offered(cli) == ["Money is in cents"]


def test_each_add_to_the_repository_says_so_and_sharing_can_be_undone(cli, engine, repo):
    first = rule(engine, "Never edit applied migrations")
    assert "`rainman add` saves there too" in cli("share", first.id).err
    added = cli("add", "My own scratch pad is in the attic", "-F", "json")
    second = json.loads(added.out)["id"]
    assert f"rainman share --undo {second}" in added.err
    assert cli("add", "--layer", "project", "Asked for by name").err == ""
    third = next(engine.select(Filter(layers=["project"]), 1)).id
    assert "saves locally again" not in cli("share", "--undo", second).err
    assert "saves locally again" in cli("share", "--undo", first.id, third).err
    assert git(repo, "status", "--porcelain") == ""
    assert {(each.layer, each.trust) for each in engine.select()} == {("local", "user")}
    assert engine.count() == 3 and "layer: local" in cli("add", "Kept to myself").out
    assert "local already" in cli("share", "--undo", first.id).err


@pytest.mark.parametrize("proposal", [marks.GLOBAL, marks.MERGE, marks.OUTDATED])
@pytest.mark.parametrize("answer", [review.approve, review.reject])
def test_any_answer_in_review_can_be_taken_back(engine, proposal, answer):
    old, new = rule(engine, "Quote every path", tags=["shell"]), rule(engine, "Money is in cents")
    linking.propose(engine, old, proposal, "" if proposal == marks.GLOBAL else new.id)
    before = [each.to_dict() for each in engine.select(EVERYTHING)]
    (item,) = review.pending(engine)
    answer(engine, item, by="user")
    assert review.pending(engine) == []
    review.take_back(engine, item, by="user")
    assert [each.to_dict() for each in engine.select(EVERYTHING)] == before
