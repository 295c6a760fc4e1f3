"""After `forget`, the text is in no byte that Rainman owns."""

import os
from contextlib import closing

import pytest

from rainman_core import service
from rainman_core.engine import Engine
from rainman_core.memory import Memory
from rainman_core.model.filters import Filter
from rainman_core.system import files
from support.hooks import fire
from support.projects import files_holding, make_repository
from support.transcript import Transcript

SECRET = 'The "Quokka" merger closes in Zanzibar'


@pytest.mark.parametrize("layer", ["local", "global", "project"])
def test_the_text_is_gone_from_records_quotations_state_and_indexes(engine, repo, layer):
    engine.put(Memory(f"Filler about topic {n}", id=f"f{n}") for n in range(300))
    doomed = engine.add(Memory(f"{SECRET}.", layer=layer)).memory
    engine.put([Memory(f"User: {SECRET.lower()}, mind.\nAgent: Noted", id="e", kind="episode")])
    engine.update("f1", lambda memory: memory.history.append({"content": SECRET}))
    state = os.path.join(engine.state_dir(), "sessions", "s.json")
    files.write_json(state, {"constraints": [SECRET.replace(" in ", "\nin ")], "offset": 7})
    assert engine.recall("quokka") and files_holding("zanzibar")

    forgotten = service.forget(engine, doomed.id[:6])

    assert files_holding("zanzibar") == files_holding("quokka") == []
    assert files_holding("zanzibar", repo) == []
    assert engine.get("e").content == "User: [forgotten], mind.\nAgent: Noted"
    assert files.read_json(state)["offset"] == 7
    assert engine.recall("topic 42")[0].memory.id == "f42"
    assert any("git history" in place for place in forgotten.beyond_reach) == (layer == "project")


def test_rereading_does_not_bring_it_back_but_adding_does(engine):
    def lesson(memory_id, origin):
        return Memory(SECRET, id=memory_id, origin=origin)

    engine.learn([lesson("one", "event-1")])
    service.forget(engine, "one")
    assert engine.learn([lesson("one", "event-1"), lesson("two", "event-2")]) == []
    assert engine.put([lesson("one", "")]) == 0
    assert engine.add(Memory(SECRET)).created


def test_a_short_text_does_not_damage_other_records(engine):
    kept = engine.add(Memory("The localhost proxy is slow", tags=["net"])).memory
    service.forget(engine, engine.add(Memory("local")).memory.id)
    assert engine.get(kept.id).to_dict() == kept.to_dict()


def test_a_persons_rule_that_says_more_is_kept_whole_and_named(engine):
    old = engine.add(Memory("Never mock the database", trust="user")).memory
    text = "Never mock the database, except in the payment tests"
    newer = engine.add(Memory(text, trust="user")).memory

    forgotten = service.forget(engine, old.id)

    assert engine.get(newer.id).content == text
    assert any(newer.id in place for place in forgotten.beyond_reach)


def test_a_global_memory_is_erased_from_the_project_where_it_was_said(engine, tmp_path):
    with closing(Engine(make_repository(tmp_path / "other"))) as other:
        other.put([Memory(f"Asked: {SECRET}. Tidy up.", id="e", kind="episode")])
        service.forget(engine, engine.add(Memory(SECRET, layer="global")).memory.id)
        assert files_holding("zanzibar") == []
        assert other.get("e").content == "Asked: [forgotten]. Tidy up."


@pytest.mark.parametrize(
    ("form", "words"),
    [("rule", ["zanzibar"]), ("card", ["quokka"])],
)
def test_a_learned_lesson_leaves_its_session_and_a_fork_does_not_bring_it_back(
    engine, repo, tmp_path, form, words
):
    session = Transcript(cwd=repo, start=engine.now() - 100)
    session.user("The total is wrong. Never deploy to the zanzibar cluster on Fridays.")
    failure = "FAILED tests/test_cart.py::test_total - KeyError: 'quokka_rate'\n1 failed"
    session.bash("pytest", failure, exit_code=1).edit("cart.py").bash("pytest", "1 passed")
    session.reply("Fixed. The root cause was that the **wombat** table is loaded lazily.")
    session.user("Should we use Redis or Postgres for the queue?")
    session.reply(
        "I recommend Postgres for the narwhal queue, because we need transactions."
        " Shall I go with Postgres?"
    )
    session.user("yes").edit("queue.py").reply("Done. The queue uses Postgres.")
    fire(engine, "SessionEnd", transcript_path=str(session.write(tmp_path / "s1.jsonl")))
    (lesson,) = engine.select(Filter(forms=[form]))
    assert all(word in lesson.content for word in words)

    service.forget(engine, lesson.id)
    assert not any(map(files_holding, words))

    fork = {"session": "s2", "transcript_path": str(session.write(tmp_path / "s2.jsonl"))}
    brief = fire(engine, "SessionStart", source="compact", **fork).context
    fire(engine, "SessionEnd", **fork)
    assert "pytest" in brief and not any(word in brief for word in words)
    assert not any(map(files_holding, words))


def test_forgotten_words_that_the_user_says_again_reach_the_recovery_brief(engine, repo, tmp_path):
    rule = "Never deploy to the zanzibar cluster on Fridays."
    service.forget(engine, engine.add(Memory(rule)).memory.id)
    path = Transcript(cwd=repo, start=engine.now() + 1).user(rule).write(tmp_path / "s1.jsonl")
    assert rule in fire(engine, "SessionStart", source="compact", transcript_path=str(path)).context
