"""Lessons that rest on sightings in several sessions, and follow them as they change."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from rainman_core.memory import Memory
from rainman_core.model import marks
from rainman_core.model.forms import SESSIONS
from rainman_core.project import recent_sessions, staleness
from rainman_core.store.uses import add_use
from rainman_core.system.untyped import as_text
from rainman_ingest.events import Event
from rainman_ingest.extractors.base import Extractor, Finding, Revision, Session
from rainman_ingest.extractors.commands.advice import without_wrong_form
from rainman_ingest.extractors.commands.sightings import sightings

ENOUGH = 2  # sessions
EVIDENCE = "evidence"  # the metadata key that names a lesson's sightings
_RETIRED = "retired"


@dataclass
class State:
    counted: bool = False


class SessionCount(Extractor[State]):
    """Sightings mean little without the number of sessions that they are from."""

    name = "session_count"

    def feed(self, event: Event) -> Iterable[Finding]:
        if not (self.state.counted or self.session.agent_id):
            self.state.counted = True
            recent_sessions.change(self.session.engine.env, {self.session.id: event.time})
        return ()


def keep(
    session: Session, lesson: Memory, key: str, ids: list[str], at: float
) -> Iterator[Finding]:
    """Store the lesson, or bring the stored one up to date."""
    lesson.metadata |= {EVIDENCE: key, SESSIONS: ids}
    staleness.note_needs(lesson, without_wrong_form(lesson.content), session.engine.project)
    stored = session.engine.find(lesson.id)
    if stored is None:
        yield lesson
    elif (stored.content, stored.metadata.get(SESSIONS)) != (lesson.content, ids):
        yield Revision(lesson.id, partial(_renew, lesson, at))


def drop(session: Session, lesson: Memory, at: float) -> Iterator[Finding]:
    """What it warns of worked at that time. An old transcript does not undo a later sighting."""
    if lesson.state != "active":
        return
    if key := as_text(lesson.metadata.get(EVIDENCE)):
        for everywhere in [True, False] if lesson.layer == "global" else [False]:
            with sightings(session.engine.env, key, everywhere=everywhere) as seen:
                seen.drop(at)
            if seen.sessions:
                return
    yield Revision(lesson.id, retire)


def retire(lesson: Memory) -> None:
    """Unlike what the user archived, it comes back if new sightings call for it."""
    if lesson.trust == "observed" and not lesson.pinned:
        lesson.state, lesson.metadata[_RETIRED] = "archived", True


def _renew(new: Memory, at: float, lesson: Memory) -> None:
    if lesson.history or lesson.trust != "observed" or marks.has(lesson, marks.WRONG):
        return  # the user has had their say
    if lesson.metadata.pop(_RETIRED, False):
        lesson.state = "active"
    lesson.content, lesson.category = new.content, new.category
    lesson.keys = list(dict.fromkeys([*lesson.keys, *new.keys]))[-40:]
    lesson.metadata |= new.metadata
    add_use(lesson, at)
