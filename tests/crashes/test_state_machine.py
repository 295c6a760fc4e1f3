"""Whatever two engines do to the three layers, store and index agree with a plain dictionary."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    precondition,
    rule,
    run_state_machine_as_test,
)

from rainman_core import service
from rainman_core.engine import Engine
from rainman_core.lifecycle.sharing import share
from rainman_core.memory import LAYERS, Memory
from rainman_core.model.filters import EVERYTHING
from rainman_core.store import journal_layer, uses
from support.projects import Clock, files_holding

ANIMALS = ("quokka", "wombat", "narwhal")
animals, layers, engines = st.sampled_from(ANIMALS), st.sampled_from(LAYERS), st.integers(0, 1)
picks = st.integers(0, 30)
with_memories = precondition(lambda machine: machine.model)


class Entry(NamedTuple):
    layer: str
    content: str
    state: str = "active"
    uses: int = 0


class Stores(RuleBasedStateMachine):
    """Only `read` looks, and through one engine, so the other may miss many changes in a row."""

    def __init__(self):
        super().__init__()
        self.home = Path(tempfile.mkdtemp(dir=os.environ["HOME"]))
        os.environ["RAINMAN_HOME"] = str(self.home / "rainman")
        (self.home / "shop" / ".rainman").mkdir(parents=True)
        self.clock, self.texts = Clock(), 0
        self.engines = [self._open(), self._open()]
        self.model, self.forgotten = {}, {}

    def _open(self):
        return Engine(self.home / "shop", clock=self.clock)

    def _text(self, animal):
        self.texts += 1
        return f"{animal} serial{self.texts}x"

    def _pick(self, pick):
        return list(self.model)[pick % len(self.model)]

    def _change(self, memory_id, **fields):
        self.model[memory_id] = self.model[memory_id]._replace(**fields)

    @rule(who=engines, layer=layers, animal=animals)
    def add(self, who, layer, animal):
        memory = self.engines[who].add(Memory(self._text(animal), layer=layer)).memory
        self.model[memory.id] = Entry(layer, memory.content)

    @rule(who=engines, batch=st.lists(st.tuples(layers, animals), min_size=1, max_size=5))
    def put(self, who, batch):
        memories = [Memory(self._text(animal), layer=layer) for layer, animal in batch]
        assert self.engines[who].put(memories) == len(batch)
        self.model |= {memory.id: Entry(memory.layer, memory.content) for memory in memories}

    @with_memories
    @rule(who=engines, pick=picks, animal=animals, state=st.sampled_from(["active", "archived"]))
    def update(self, who, pick, animal, state):
        memory_id, fields = self._pick(pick), {"content": self._text(animal), "state": state}
        self.engines[who].update(memory_id, lambda m: vars(m).update(fields), shared=True)
        self._change(memory_id, **fields)

    @with_memories
    @rule(who=engines, pick=picks, jump=st.sampled_from([7, -86_400]))
    def use(self, who, pick, jump):
        self.clock.advance(seconds=jump)
        memory_id = self._pick(pick)
        self.engines[who].record_use([memory_id])
        self._change(memory_id, uses=self.model[memory_id].uses + 1)

    @with_memories
    @rule(who=engines, pick=picks, layer=st.sampled_from(["project", "global"]))
    def move(self, who, pick, layer):
        memory_id = self._pick(pick)
        if self.model[memory_id].layer != "project" and self.model[memory_id].state == "active":
            share(self.engines[who], memory_id, layer, by="user")
            self._change(memory_id, layer=layer)

    @with_memories
    @rule(who=engines, pick=picks)
    def remove(self, who, pick):
        memory_id = self._pick(pick)
        assert self.engines[who].remove([memory_id]) == 1
        del self.model[memory_id]

    @with_memories
    @rule(who=engines, pick=picks)
    def forget(self, who, pick):
        service.forget(self.engines[who], memory_id := self._pick(pick))
        self.forgotten[memory_id] = entry = self.model.pop(memory_id)
        assert files_holding(entry.content.split()[1], self.home) == []

    @precondition(lambda machine: machine.forgotten)
    @rule(who=engines)
    def import_the_forgotten(self, who):
        again = [Memory(e.content, id=name, layer=e.layer) for name, e in self.forgotten.items()]
        assert self.engines[who].put(again) == 0

    @rule(who=engines, layer=st.sampled_from(["local", "global"]), torn=st.booleans())
    def compact(self, who, layer, torn):
        writer = self.engines[who].writer
        if (target := writer.journal_of(layer)).exists():
            with open(target.journal.path, "ab") as stream:
                stream.write(b'{"op":"put","clo' * torn)
            writer.holding(layer, target.compact)

    @rule(part=st.sampled_from(["", "projects", "worktrees"]))
    def delete_cache(self, part):
        if os.name != "nt":  # which does not delete an open file
            shutil.rmtree(self.home / "rainman" / "cache" / part, ignore_errors=True)

    @rule(who=engines)
    def restart(self, who):
        self.engines[who].close()
        self.engines[who] = self._open()

    @rule(who=engines, animal=animals)
    def read(self, who, animal):
        engine = self.engines[who]
        stored = list(engine.select(EVERYTHING))
        assert {m.id: (m.layer, m.content, m.state, m.recall_count) for m in stored} == self.model
        assert engine.count(EVERYTHING) == len(self.model)
        hits = [hit.memory.id for hit in engine.recall(animal, 1_000, track=False)]
        active = {name for name, entry in self.model.items() if entry.state == "active"}
        matching = {name for name in active if animal in self.model[name].content}
        linked = {name for m in stored for other in m.links for name in (m.id, other)}
        assert len(hits) == len(set(hits)) and matching <= set(hits) <= matching | linked & active

    def teardown(self):
        try:
            self.read(0, ANIMALS[0])
            self.delete_cache("")
            self.read(1, ANIMALS[1])
        finally:
            for engine in self.engines:
                engine.close()


def test_store_and_index_agree_with_a_dictionary(monkeypatch):
    monkeypatch.setattr(journal_layer, "BATCH", 3)
    monkeypatch.setattr(journal_layer, "_MIN_DEAD_ENTRIES", 2)
    monkeypatch.setattr(uses, "FOLD_AT_BYTES", 100)
    quick = settings(
        max_examples=int(os.environ.get("STATE_MACHINE_EXAMPLES", "4")),
        stateful_step_count=25,
        derandomize=True,
        phases=["generate"],
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Stores, settings=quick)
