"""A mistake is a slip once, and a lesson when it returns in another session."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from rainman_core.memory import Memory, derive_id
from rainman_core.model.mistakes import SORT
from rainman_core.project.identity import machine_key
from rainman_ingest import events
from rainman_ingest.extractors.base import Extractor, Finding
from rainman_ingest.extractors.commands import evidence
from rainman_ingest.extractors.commands.sightings import sightings
from rainman_ingest.extractors.commands.wrong_forms import watch_for
from rainman_ingest.timeline.failures import Failure

_MOST_NOTED = 200


@dataclass
class Sighting:
    key: str  # equal for two occurrences of the mistake
    text: str
    sort: str
    time: float
    mends: bool = True  # the text says what works, and is kept in place of one that only warns
    everywhere: bool = False  # it concerns the machine, and not the project
    error: str = ""  # a fingerprint to answer, where the key is not the error's own
    wrong: Failure | None = None  # the lesson is dropped once this works


@dataclass
class State:
    noted: list[str] = field(default_factory=list)  # a session counts once for each


class Recurrences(Extractor[State]):
    """The base of the extractors that count mistakes."""

    def count(self, sighting: Sighting, event: events.Event) -> Iterator[Finding]:
        session, env, key = self.session, self.session.engine.env, sighting.key
        if not sighting.text or (mark := f"{key}:{sighting.mends}") in self.state.noted:
            return
        self.state.noted = [*self.state.noted, mark][-_MOST_NOTED:]
        notes = {"text": sighting.text, "machine": "yes" * sighting.everywhere, SORT: sighting.sort}
        with sightings(env, key) as seen:
            seen.add(session, sighting.time)
            if sighting.mends and seen.sessions:
                seen.notes = notes
        notes, ids = notes | seen.notes, seen.ids
        if everywhere := bool(notes["machine"]) and not env.settings.policy.hides_global:
            with sightings(env, key, everywhere=True) as anywhere:
                anywhere.add(session, sighting.time)
                ids = list(dict.fromkeys([*ids, *anywhere.ids]))
        if len(ids) < evidence.ENOUGH:
            return
        machine = machine_key(env.dirs.data) if everywhere else ""
        lesson = Memory(
            notes["text"],
            id=_lesson_id(key, machine),
            form="mistake",
            category="solution" if seen.notes else "failure",
            trust="observed",
            layer="global" if everywhere else "local",
            keys=filter(None, [key, machine, sighting.error and f"error:{sighting.error}"]),
            metadata={SORT: notes[SORT]},
        )
        stored = session.engine.find(lesson.id)
        if stored and stored.category == "solution" != lesson.category:  # found elsewhere
            lesson.content, lesson.category, lesson.metadata = stored.content, stored.category, {}
        if sighting.wrong:
            watch_for(session, sighting.wrong, lesson)
        yield from evidence.keep(session, lesson, key, ids, event.time)

    def drop(self, key: str, event: events.Event, *, everywhere: bool = False) -> Iterator[Finding]:
        """What failed in this project, or `everywhere` on this machine, now works."""
        engine = self.session.engine
        for machine in ["", machine_key(engine.env.dirs.data)] if everywhere else [""]:
            if lesson := engine.find(_lesson_id(key, machine)):
                yield from evidence.drop(self.session, lesson, event.time)


def _lesson_id(key: str, machine: str) -> str:
    return derive_id("mistakes", key, machine)
