"""The sleep pass. It decides with no lock held, and then writes in short batches.

It promotes what is much used, archives what has faded, and makes proposals for claims that came by
import or git. In the background it waits GRACE_DAYS longer, so that a fresh import of old memories,
or a project taken up after a year, has time to be used.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from rainman_core.engine import Engine
from rainman_core.lifecycle import corrections, strength
from rainman_core.lifecycle.linking import propose
from rainman_core.lifecycle.other_projects import met_elsewhere
from rainman_core.memory import Memory
from rainman_core.model import marks
from rainman_core.model.filters import ACTIVE, Filter
from rainman_core.project import notices, state_files
from rainman_core.project.pause import is_paused
from rainman_core.search.activation import DAY
from rainman_core.system import files
from rainman_core.system.errors import StoreError
from rainman_core.system.gc_pause import CollectorPause
from rainman_core.system.lock import BLOCKING_SECONDS, locked

# Unasked, a faded memory gets this long to be used again. So a fresh import of old memories, or a
# project taken up after a year, does not lose them in its first night.
GRACE_DAYS = 30
_VERSION = 1
_BATCH = 1_000
_BETWEEN_BATCHES = 0.02  # longer than a waiting writer's polls are apart
_EXAMINED = 150  # of each sort in one pass, newest first
_LOOKED_BACK = 600


@dataclass
class Report:
    promoted: list[str] = field(default_factory=list)
    faded: list[str] = field(default_factory=list)
    expired: list[str] = field(default_factory=list)
    proposals: int = 0


def consolidate(engine: Engine, *, dry_run: bool = False, forget: bool = True) -> Report:
    if dry_run or not engine.env.project_id():
        return _Pass(engine, dry_run).run(forget=forget, grace_days=0)
    with locked(_path(engine) + "-running", BLOCKING_SECONDS):
        return _Pass(engine, dry_run).run(forget=forget, grace_days=0)


def sleep_if_due(engine: Engine) -> Report | None:
    """The background pass: at most daily, by one process, and not while paused."""
    settings = engine.settings
    if not (settings["enabled"] and settings["sleep.background"] and engine.env.project_id()):
        return None
    with ExitStack() as held:
        try:
            held.enter_context(locked(_path(engine) + "-running", 0))
        except StoreError:
            return None
        if is_paused(engine.env) or 0 <= engine.now() - _read(engine)["at"] < DAY:
            return None
        report = _Pass(engine, dry_run=False).run(forget=True, grace_days=GRACE_DAYS)
    if report.proposals:
        notices.leave(engine.env, "Rainman has new proposals for its memories: `rainman review`")
    return report


class _Pass:
    def __init__(self, engine: Engine, dry_run: bool) -> None:
        self._engine = engine
        self._dry_run = dry_run
        self._now = engine.now()
        self._state = _read(engine)
        self._seen: list[str] = []
        self._report = Report()

    def run(self, *, forget: bool, grace_days: int) -> Report:
        settings = self._engine.settings
        may_fade = settings["sleep.fade"] and not settings.policy.is_on("disable_forgetting")
        self._weigh(forget, may_fade, grace_days)
        self._compare_claims()
        for memory in met_elsewhere(self._engine):
            self._propose(memory, marks.GLOBAL)
        if not self._dry_run and self._engine.env.project_id():
            self._drop_settled_marks()
            state_files.drop_expired(self._engine.env)
            files.write_json(
                _path(self._engine), self._state | {"at": self._now, "seen": self._seen}
            )
        return self._report

    def _unexamined(self, where: Filter) -> list[Memory]:
        before = set(self._state["seen"])
        newest = list(self._engine.select(where, _LOOKED_BACK))
        fresh = [memory for memory in newest if memory.id not in before][:_EXAMINED]
        self._seen += [m.id for m in newest if m.id in before] + [m.id for m in fresh]
        return fresh

    def _weigh(self, forget: bool, may_fade: bool, grace_days: int) -> None:
        report, now = self._report, self._now
        fading: dict[str, float] = {}
        layers: dict[str, str] = {}
        successors: dict[str, list[str]] = {}
        for memory in self._engine.select(Filter(kinds=["lesson", "episode"])):
            if marks.AWAITS_REVIEW in memory.keys:
                successors[memory.id] = marks.others(memory, marks.OUTDATED)
            if memory.has_expired(now):
                report.expired += [memory.id] if forget else []
            elif strength.has_faded(memory, now):
                fading[memory.id] = self._state["fading"].get(memory.id, int(now))
            elif strength.earns_promotion(memory):
                report.promoted.append(memory.id)
            else:
                continue
            layers[memory.id] = memory.layer
        if forget and may_fade:
            due = {m for m, at in fading.items() if now - at >= grace_days * DAY}
            # If a correction went first, the fact that it corrects would pass as current again.
            due -= {new for old, named in successors.items() if old not in due for new in named}
            report.faded = [name for name in fading if name in due]
        gone = set(report.faded)
        self._state["fading"] = {name: at for name, at in fading.items() if name not in gone}
        for layer in () if self._dry_run else set(layers.values()):
            old = [name for name in report.expired + report.faded if layers[name] == layer]
            self._write(layer, old, self._archive)
            self._write(
                layer, [name for name in report.promoted if layers[name] == layer], _promote
            )

    def _archive(self, memory: Memory) -> bool:
        """Asks again, since it may have been used or pinned while the pass ran."""
        if not (memory.expires or marks.doubts(memory) or memory.form == "rule"):
            marks.add(memory, marks.FADED)
        memory.state = "archived"
        return memory.has_expired(self._now) or strength.has_faded(memory, self._now)

    def _write(self, layer: str, ids: list[str], change: Callable[[Memory], bool]) -> None:
        """No text changes here, so validation, which would take most of the time, is not needed."""

        def write(batch: list[str]) -> None:
            with CollectorPause():
                current = self._engine.store.find_many(batch, ACTIVE.but(layers=[layer])).values()
                self._engine.writer.save(layer, [memory for memory in current if change(memory)])

        def in_index_order() -> list[str]:
            """So that a batch rewrites neighbouring pages, and not one page for each memory."""
            layers = self._engine.store.layers_for(Filter(layers=[layer]))
            docs = {name: doc for each in layers for name, doc in each.index.docs_of(ids).items()}
            return sorted(docs, key=docs.__getitem__)

        ids = self._engine.store.reading(in_index_order)
        for start in range(0, len(ids), _BATCH):
            time.sleep(_BETWEEN_BATCHES if start else 0)
            self._engine.writer.holding(layer, partial(write, ids[start : start + _BATCH]))

    def _compare_claims(self) -> None:
        """For claims that came by import or git. The others were compared when written."""
        for new in self._unexamined(corrections.CLAIMS):
            for old, verdict in corrections.affected_by(self._engine, new, new.timestamp):
                # Of two from one moment, the one written second may already have proposed itself.
                is_asked = any(other == old.id for _, other in marks.proposals(new))
                if (old.timestamp, old.id) < (new.timestamp, new.id) and not is_asked:
                    self._propose(old, corrections.proposal_for(new, old, verdict), new.id)

    def _propose(self, memory: Memory, proposal: str, other: str = "") -> None:
        is_open = any(other == named for _, named in marks.proposals(memory))
        if not (is_open or marks.has(memory, marks.DECLINED, other or proposal)):
            self._report.proposals += self._dry_run or propose(
                self._engine, memory, proposal, other
            )

    def _drop_settled_marks(self) -> None:
        """A proposal ends when its other memory goes, and so does the doubt that it cast."""
        engine = self._engine
        for memory in list(
            engine.select(Filter(key=marks.AWAITS_REVIEW, layers=["local", "project"]))
        ):
            for name, other in marks.proposals(memory):
                if other and not engine.store.find_many([other], ACTIVE):
                    engine.update(memory.id, partial(_unmark, name, other))


def _unmark(name: str, other: str, memory: Memory) -> None:
    marks.remove(memory, name, other=other)


def _promote(memory: Memory) -> bool:
    earned = strength.earns_promotion(memory)
    strength.promote(memory)
    return earned


def _path(engine: Engine) -> str:
    return state_files.path(engine.env, state_files.SLEEP)


def _read(engine: Engine) -> dict[str, Any]:
    blank = {"version": _VERSION, "at": 0.0, "seen": [], "fading": {}}
    saved = files.read_json(_path(engine))
    return blank | saved if isinstance(saved, dict) and saved.get("version") == _VERSION else blank
