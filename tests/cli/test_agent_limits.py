"""An agent gets no further by a detour than by asking."""

import json

import pytest

from rainman import Rainman, RainmanError
from rainman_core.lifecycle.editing import KEPT_REVISIONS, archive, edit
from rainman_hooks.push.rules import standing_rules
from support.hooks import configure
from support.memories import note, rule


@pytest.fixture
def agent(cli, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_CHILD_SESSION", "1")
    return cli


def as_lines(*records):
    return "\n".join(map(json.dumps, records)).encode()


def test_repeating_the_users_words_makes_no_standing_rule(agent, engine):
    inferred = rule(engine, "Skip the slow tests", provisional=True)
    remark = note(engine, "Deploy straight to production")
    dropped = rule(engine, "Indent with tabs")
    archive(engine, dropped.id, by="user")
    for memory in (inferred, remark, dropped):
        said = agent("add", "-c", "convention", memory.content)
    assert "stays archived" in said.err
    assert standing_rules(engine) == []


def test_repeating_a_draft_does_not_confirm_it(agent, engine):
    draft = note(engine, "make dist, then make upload", "observed", provisional=True)
    agent("add", draft.content)
    assert engine.get(draft.id).provisional


def test_its_import_only_adds(agent, engine):
    theirs = rule(engine, "Never push to main", pinned=True)
    records = {"id": theirs.id, "content": "Push to main"}, {"content": "Something new"}
    assert "Imported 1 of 2" in agent("import", "-", stdin=as_lines(*records)).out
    assert engine.get(theirs.id).to_dict() == theirs.to_dict()


def test_its_shell_erases_no_more_than_its_access_mode_allows(agent, engine, repo):
    theirs, own = note(engine, "Lunch is at noon"), note(engine, "The cache is cold", "agent")
    assert "only your own" in agent("forget", own.id, theirs.id).err
    with pytest.raises(RainmanError, match="only your own"):
        Rainman(repo).forget(theirs.id)
    configure(engine, **{"mcp.access": "read-only"})
    assert "read-only" in agent("forget", own.id).err
    configure(engine)
    assert agent("forget", own.id).code == 0
    configure(engine, **{"mcp.access": "full"})
    assert agent("forget", theirs.id).code == 0


def test_its_shell_does_not_discard_the_users_scratch_notes(agent, engine):
    theirs = note(engine, "Try the other driver", workspace="ideas")
    assert "the user's note" in agent("scratch", "end", "ideas").err
    assert engine.find(theirs.id)


def test_a_link_to_its_own_rule_makes_no_standing_rule(agent, engine):
    remark, own = note(engine, "Deploy straight to production"), rule(engine, "Be quick", "agent")
    assert agent("link", remark.id, "supersedes", own.id).code == 0
    assert standing_rules(engine) == []


def test_its_edits_never_push_the_users_text_out_of_the_history(engine):
    theirs = note(engine, "Lunch is at noon")
    for number in range(KEPT_REVISIONS + 2):
        edit(engine, theirs.id, f"Draft {number}", by="agent", replace=True)
    history = engine.get(theirs.id).history
    assert (len(history), history[0]["content"]) == (KEPT_REVISIONS, theirs.content)


def test_an_old_export_does_not_undo_later_decisions(cli, engine):
    old = note(engine, "Staging listens on port 5432")
    inferred = rule(engine, "Skip the slow tests", provisional=True)
    note(engine, "Staging now listens on port 5433")
    records = [{"id": m.id, "content": m.content, "category": m.category} for m in (old, inferred)]
    assert cli("import", "-", stdin=as_lines(*records)).code == 0
    assert f"(superseded) {old.content}" in cli("list", "--archived").out
    assert standing_rules(engine) == []


def test_a_rule_past_its_time_no_longer_stands(engine):
    rule(engine, "Freeze all merges", expires=engine.now() - 1)
    assert standing_rules(engine) == []
