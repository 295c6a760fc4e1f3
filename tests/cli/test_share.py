"""What a bare `rainman share` offers."""

import json

from rainman_core.lifecycle.sharing import share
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
