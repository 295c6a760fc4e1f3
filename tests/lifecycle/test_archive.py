"""What has only faded is still given when nothing active answers."""

import pytest

from rainman_core import service
from rainman_core.lifecycle import editing
from rainman_core.lifecycle.sleep import consolidate
from rainman_core.memory import Memory

QUESTION = "how is the signing certificate renewed?"


@pytest.fixture
def faded(engine):
    engine.put([Memory("The signing certificate is renewed in the vendor portal", id="yearly")])
    engine.now.advance(days=300)
    consolidate(engine)
    assert engine.get("yearly").state == "archived"


def found(engine):
    return [hit.memory.id for hit in service.recall(engine, QUESTION)]


def test_a_faded_fact_is_given_and_said_to_be_archived(engine, faded, cli):
    engine.put([Memory("Commit signing is optional", id="other")])
    assert found(engine) == found(engine) == ["yearly", "other"]
    done = cli("recall", QUESTION)
    assert "note: archived" in done.out
    assert "the archive was searched" in done.err
    assert engine.sure_hits("The signing certificate is renewed in the vendor portal") == []


def test_an_active_answer_keeps_the_archive_shut(engine, faded):
    text = "Since May a scheduled job takes care that the signing certificate is renewed, by itself"
    engine.put([Memory(text, id="newer")])
    assert found(engine) == ["newer"]


@pytest.mark.parametrize("restored", [False, True])
def test_what_the_user_archived_stays_out(engine, faded, restored):
    if restored:
        editing.restore(engine, "yearly", by="user")
        assert engine.get("yearly").keys == []
    editing.archive(engine, "yearly", by="user")
    assert found(engine) == []


def test_what_expired_stays_out(engine):
    text = "The signing certificate is renewed by hand this week"
    engine.put([Memory(text, expires=engine.now() + 60)])
    engine.now.advance(days=300)
    consolidate(engine)
    assert found(engine) == []
