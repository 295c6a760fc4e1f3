"""After `forget`, the text is in no byte that Rainman owns."""

import os

import pytest

from rainman_core import files
from rainman_core.memory import Memory
from support.projects import files_holding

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

    forgotten = engine.forget(doomed.id[:6])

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
    engine.forget("one")
    assert engine.learn([lesson("one", "event-1"), lesson("two", "event-2")]) == []
    assert engine.put([lesson("one", "")]) == 0
    assert engine.add(Memory(SECRET)).created


def test_a_short_text_does_not_damage_other_records(engine):
    kept = engine.add(Memory("The localhost proxy is slow", tags=["net"])).memory
    engine.forget(engine.add(Memory("local")).memory.id)
    assert engine.get(kept.id).to_dict() == kept.to_dict()
