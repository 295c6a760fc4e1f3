"""Whatever the user typed that no episode or lesson holds, so that all of it can be recalled."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from rainman_core.language.prompts import has_paste
from rainman_core.language.reactions import sets_a_limit
from rainman_core.memory import Memory
from rainman_core.model.filters import EVERYTHING, Filter
from rainman_core.project.traces import MARK
from rainman_core.text.subject_terms import subject_terms
from rainman_core.text.terms import terms
from rainman_ingest import events
from rainman_ingest.extractors.base import Finding
from rainman_ingest.extractors.exchange import ExchangeExtractor, opens_exchange
from rainman_ingest.extractors.passages import ends, passages

_LABEL = "The user said: "
_PASTED_LABEL = "From a prompt that held pasted text: "
_KINDS = ("lesson", "episode")
_RULES = Filter(forms=["rule"])
_QUOTABLE = 600  # an episode quotes no more of a request
_FEWEST_TERMS = 2
_MOST_COMPARED = 40
_MOST_WAITING = 10


@dataclass
class Said:
    text: str
    uuid: str
    time: float
    branch: str
    label: str


@dataclass
class State:
    waiting: list[Said] = field(default_factory=list)  # until their exchange has been stored


class Typed(ExchangeExtractor[State]):
    name = "typed"

    def see(self, event: events.Event) -> Iterator[Finding]:
        if isinstance(event, events.TurnEnd) and self.exchange.repeats_us:
            self.state.waiting.clear()  # it was put to us, or is already saved
        if opens_exchange(event) or isinstance(event, events.TurnEnd):
            yield from self.finish(event)
        if self.exchange.private:
            self.state.waiting.clear()
        elif _has_substance(text := self.clean(_typed_in(event))):
            pasted = isinstance(event, events.Prompt) and has_paste(event.text)
            label = _PASTED_LABEL if pasted else _LABEL
            said = Said(text, event.uuid, event.time, event.branch, label)
            if len(text) > _QUOTABLE or len(self.state.waiting) == _MOST_WAITING:
                yield from self._episodes(said)
            elif all(text != other.text for other in self.state.waiting):
                self.state.waiting.append(said)

    def finish(self, last: events.Event) -> Iterator[Finding]:
        waiting, self.state.waiting = self.state.waiting, []
        if waiting:
            # By time and not by session, since a fork repeats its parent's exchanges.
            own = EVERYTHING.but(kinds=_KINDS, since=waiting[0].time, before=last.time + 1)
            stored = [
                *self.engine.select(own, _MOST_COMPARED),
                *self.engine.select(_RULES, _MOST_COMPARED),
            ]
            held = [_flat(memory.content) for memory in stored]
            for said in waiting:
                if not any(_flat(said.text) in text for text in held):
                    yield from self._episodes(said)

    def _episodes(self, said: Said) -> Iterator[Memory]:
        event = events.Event(uuid=said.uuid, time=said.time, branch=said.branch)
        for number, part in enumerate(ends(passages(said.text))):
            yield self.memory(
                event,
                said.label + part.text,
                number,
                kind="episode",
                form="prompt",
                origin=said.uuid,
            )


def _typed_in(event: events.Event) -> str:
    match event:
        case events.Prompt(scripted=False):
            return event.own_words.strip() or event.text[:_QUOTABLE]
        case events.Answers():
            return "\n\n".join(map(_answer, event.choices))
        case events.Refusal():
            return event.reason
    return ""


def _answer(choice: events.Choice) -> str:
    detail = f": {choice.detail}" if choice.detail else ""
    declined = f" Rather than: {'; '.join(choice.declined)}." if choice.declined else ""
    return f"{choice.answer}{detail} (asked: {choice.question}){declined}"


def _has_substance(text: str) -> bool:
    """A ban says something even if, like "do not commit this", it names no subject."""
    start = text[:_QUOTABLE].replace(MARK, "")
    return len(subject_terms(start)) >= _FEWEST_TERMS or (
        sets_a_limit(start) and bool(terms(start))
    )


def _flat(text: str) -> str:
    return " ".join(text.split()).rstrip(".!")
