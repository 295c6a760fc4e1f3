"""Conversations in which the user corrected or chose, each kept as one record of where it ended.

The first answer is often the one that the user went on to reject, so the outcome comes first. A
later session that changes the same file on the same subject replaces the record.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from rainman_core.language.reactions import is_offer
from rainman_core.language.replies import gist
from rainman_core.language.sentences import shorten, split_sentences
from rainman_core.memory import Memory, derive_id
from rainman_core.model import conversation as records
from rainman_core.text.subject_terms import subject_terms
from rainman_ingest import events
from rainman_ingest.extractors.base import Finding, Revision
from rainman_ingest.extractors.exchange import ExchangeExtractor, supersede
from rainman_ingest.timeline import steering, subjects
from rainman_ingest.timeline.requests import NO_SUBJECT, Request

_SAID_LENGTH = 900  # all of the user's lines
_OVERRULED_LENGTH = 220  # each
_MOST_LINES = 7  # of a conversation that is still about one thing
_MOST_REFUSED = 2
_MOST_FILES = 8
_MOST_KEYS = 12
_REMEMBERED = 8


@dataclass
class State:
    amended: dict[str, str] = field(default_factory=dict)  # a record's id to the one it replaces


class Conversations(ExchangeExtractor[State]):
    name = "conversations"

    def see(self, event: events.Event) -> Iterator[Finding]:
        current = self.conversation.current
        if not (isinstance(event, events.TurnEnd) and current) or self.exchange.private:
            return
        if current[0].subject == NO_SUBJECT:
            return
        said = subjects.members(self.conversation.requests, current[0].subject)
        said = [request for request in said if not (request.private or request.scripted)]
        if not said or not said[0].id:
            return
        record_id = derive_id(said[0].id, self.name)
        earlier = self._amended(record_id, said)
        amending = earlier is not None
        corrections = steering.course(said, amending=amending)
        if corrections and (
            amending
            or steering.corrections(said)
            or steering.is_firm(said, corrections)
            or self.engine.find(record_id)  # it seemed firm, and must not stay so
        ):
            yield from self._keep(event, record_id, said, corrections, earlier)

    def _amended(self, record_id: str, said: list[Request]) -> Memory | None:
        """The record of an earlier conversation that this one takes up again."""
        amended = self.state.amended
        files = {path for request in said for path in request.files}
        links = stored.links if (stored := self.engine.find(record_id)) else {}
        if replaced := next((each for each in links if links[each] == "supersedes"), None):
            return self.engine.find(replaced)
        if record_id not in amended and files:
            about = " ".join(f"{request.words} {request.reply}" for request in said)
            if found := self.engine.amended_conversation(about, files, said[0].time):
                amended[record_id] = found.id
                self.state.amended = dict(list(amended.items())[-_REMEMBERED:])
        return self.engine.find(amended[record_id]) if record_id in amended else None

    def _keep(
        self,
        event: events.Event,
        record_id: str,
        said: list[Request],
        corrections: list[Request],
        earlier: Memory | None,
    ) -> Iterator[Finding]:
        taken_back = steering.retracted(corrections)
        doubted = [r for r in steering.doubted(corrections) if r not in taken_back]
        kept = [request for request in corrections if request not in taken_back + doubted]
        lines = [self.clean(r.words if steering.refused(r) else steering.quoted(r)) for r in kept]
        lines = steering.latest([*dict.fromkeys(filter(None, lines))], _SAID_LENGTH)
        if not lines:
            return
        overruled = [*filter(None, map(self.clean, _overruled(said, corrections, taken_back)))]
        before = [*filter(None, (self.clean(request.words) for request in doubted))]
        if earlier:  # it is not known which of the old lines has changed, so all are marked
            before = [line for line in records.users_lines(earlier) if line not in lines] + before
            opening = [line for line in records.listed(earlier)[1] if records.BEFORE not in line]
            overruled = [*opening[:1], *overruled[-1:]]
        before = steering.latest(before, _SAID_LENGTH - sum(map(len, lines)))
        overruled = [*(records.BEFORE + line for line in before), *overruled]
        files = [path for request in said for path in request.files]
        files = [*dict.fromkeys(files + (earlier.file_refs if earlier else []))]
        was_firm = earlier is not None and earlier.category == records.SETTLED
        is_short = len(before) + len(lines) <= _MOST_LINES
        is_firm = is_short and steering.is_firm(said, corrections, was_firm=was_firm)
        record = self.memory(
            event,
            records.render(lines, self.clean(_last_statement(said, corrections)), overruled),
            kind="episode",
            form=records.FORM,
            category=records.SETTLED if is_firm else "note",
            title=self.clean(shorten(earlier.title if earlier else said[0].words, 200)),
            file_refs=files[:_MOST_FILES],
            keys=[records.subject_key(said[0].id), *(earlier.keys[:_MOST_KEYS] if earlier else ())],
            links={earlier.id: "supersedes"} if earlier else {},
        )
        record.id = record_id
        stored = self.engine.find(record_id)
        if not stored:
            yield record
        elif stored.content != record.content and not stored.history:  # the user has not edited it
            yield Revision(record_id, partial(_carry_on, record))
        if earlier and earlier.state == "active":
            yield Revision(earlier.id, supersede)


def _carry_on(latest: Memory, record: Memory) -> None:
    record.content, record.timestamp = latest.content, latest.timestamp
    record.file_refs, record.category = latest.file_refs, latest.category
    record.title, record.provisional = latest.title, False
    record.links |= latest.links
    record.keys = [*dict.fromkeys(record.keys + latest.keys)]


def _last_statement(said: list[Request], corrections: list[Request]) -> str:
    """Of the replies since the last correction, the latest that speaks of it."""
    last = corrections[-1]
    since = [r.reply for r in said if r.exchange >= last.exchange and r.outcome == "answered"]
    about = subject_terms(last.words)
    on_it = [reply for reply in since if len(subject_terms(reply) & about) > 1]
    reply = next(filter(None, [*reversed(on_it), *since]), "")
    return " ".join(sentence for sentence in split_sentences(reply) if not is_offer(sentence))


def _overruled(
    said: list[Request], corrections: list[Request], taken_back: list[Request]
) -> Iterator[str]:
    opening, first = said[0], next((r for r in corrections if r is not said[0]), None)
    if first is None:
        return
    if opening not in corrections and opening.words:
        yield records.ASKED + _brief(opening.words, first.words)
    before = [r.reply for r in said if r.exchange < first.exchange and r.reply]
    if before and first.via == "prompt" and not first.mid_turn:
        yield records.IDEA + _brief(before[-1], first.words)
    questions = [steering.refused(request) for request in corrections if request is not first]
    for question in [*filter(None, questions)][-_MOST_REFUSED:]:
        yield records.IDEA + shorten(question, _OVERRULED_LENGTH)
    for request in taken_back:
        yield records.TAKEN_BACK + shorten(request.words, _OVERRULED_LENGTH)


def _brief(text: str, about: str) -> str:
    return gist(text, about, _OVERRULED_LENGTH) or shorten(text, _OVERRULED_LENGTH)
