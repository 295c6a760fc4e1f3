"""Corrections: the user says in the conversation that a remembered fact is no longer so.

A remark such as "no, it's 5433 now" names no subject. What the agent has just said or run does.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from rainman_core.language.compare.amendments import answers, is_repeated_in, names_both_values
from rainman_core.language.compare.claims import claim, closeness
from rainman_core.language.compare.relation import MAY_CORRECT, REPEATS
from rainman_core.language.prompts import typed_paragraphs
from rainman_core.language.quotes import end_of_thought, is_task, rule_quotes
from rainman_core.language.reactions import is_pushback
from rainman_core.language.rules import is_for_now
from rainman_core.language.scope import only_lifts
from rainman_core.language.sentences import is_question, shorten
from rainman_core.lifecycle.corrections import CLAIMS, affected_by, proposal_for
from rainman_core.memory import Memory
from rainman_core.model import marks
from rainman_core.model.rules import is_candidate
from rainman_core.search.working_memory import WorkingMemory
from rainman_core.system.patterns import pattern
from rainman_ingest import events
from rainman_ingest.extractors.base import Finding, Notice, Revision
from rainman_ingest.extractors.episodes import doubt
from rainman_ingest.extractors.exchange import ExchangeExtractor

_SENTENCES = 3
_BRIEF_WORDS = 4
_LONGEST_REMARK = 300
_LONGEST_SAID = 1_500
_LONGEST_COMMAND = 300
_KEPT_COMMANDS = 3
_QUOTE_LENGTH = 240
_NOTICE_LENGTH = 80
_RECALLED = 3
_PASSAGES = 5
_PAST_DATE = pattern(r"\b(?:[Yy]esterday|[Tt]his morning)\b")


@dataclass
class State:
    said: str = ""
    ran: list[str] = field(default_factory=list)


class Corrections(ExchangeExtractor[State]):
    name = "corrections"
    needs_a_person = True

    def see(self, event: events.Event) -> Iterator[Finding]:
        if self.exchange.private:
            self.state = State()
        elif isinstance(event, events.AgentText):
            self.state.said = event.text[:_LONGEST_SAID]
        elif isinstance(event, events.ShellRun):
            self._ran(event.command)
        elif isinstance(event, events.Refusal):
            self._ran(event.target)
            yield from self._hear(event, event.reason, objects=True)
        elif isinstance(event, events.Prompt):
            if not event.command:
                yield from self._hear(event, event.text, is_pushback(event.text))
            if not event.mid_turn:
                self.state = State()

    def _ran(self, command: str) -> None:
        ran = [*self.state.ran, command[:_LONGEST_COMMAND]]
        self.state.ran = ran[-_KEPT_COMMANDS:]

    def _hear(self, event: events.Event, prompt: str, objects: bool) -> Iterator[Finding]:
        remarks = _remarks(self.clean(prompt))
        if not remarks:
            return
        repeated = self._repeated(event.time)
        objects = objects or any(claim(remark).signals_change for remark in remarks)
        for remark in remarks:
            new = self.memory(event, remark, trust="user")
            new.keys.clear()  # a fact holds on every branch
            if stored := self.engine.find(new.id):
                yield stored  # not stored twice, but settled if a kill came before that
                return
            old = self._subject(new, repeated, objects)
            if old and not (old.form == "rule" and only_lifts(remark)):
                yield from self._correct(event, new, old)
                return

    def _subject(self, new: Memory, repeated: list[Memory], objects: bool) -> Memory | None:
        """With no sign of objection, "the export took 45 seconds" only tells what happened."""
        found = affected_by(self.engine, new, new.timestamp)
        named = {old.id: old for old, verdict in found if verdict != REPEATS}
        said = self._said()
        # The agent keeps mentioning what a rule is about, so that shows little.
        repeated = [old for old in repeated if objects or old.form != "rule"]
        answered = [old for old in repeated if answers(new.content, old.content, said, objects)]
        likeliest_first = [
            *(old for old in repeated if old.id in named),
            *answered[: len(answered) == 1],  # of two, a bare remark could be about either
            *(
                old
                for old in named.values()
                if objects or names_both_values(new.content, old.content)
            ),
        ]
        return next(iter(likeliest_first), None)

    def _said(self) -> str:
        return "\n".join([self.state.said, *self.state.ran]).strip()

    def _repeated(self, at: float) -> list[Memory]:
        """The remembered facts that the agent has just told the user, or acted on."""
        said = self._said()
        if not said:
            return []
        given = WorkingMemory(self.engine.store, self.session.id).focus(at)
        given = [old for old in given if old.kind == "lesson" and old.form in CLAIMS.forms]
        hits = self.engine.recall(said, _RECALLED, CLAIMS, track=False, as_of=at, forgiving=False)
        found = {old.id: old for old in (*given, *(hit.memory for hit in hits))}.values()
        ids = {old.id for old in given}
        known = [old for old in found if not is_candidate(old)]
        return [old for old in known if is_repeated_in(old.content, said, was_given=old.id in ids)]

    def _correct(self, event: events.Event, new: Memory, old: Memory) -> Iterator[Finding]:
        def cast_doubt(memory: Memory) -> None:
            if memory.state == "active" and self.engine.find(new.id):
                marks.add(memory, proposal_for(new, memory, MAY_CORRECT), new.id)

        remark = new.content
        if closeness(remark, old.content) < closeness(old.content, old.content) / 2:
            new.content = f"{remark} (said of: “{shorten(old.content, _QUOTE_LENGTH)}”)"
            # Quoting a text must not make it the user's own.
            new.trust = "user" if old.trust == "user" and not old.provisional else "agent"
        yield new
        yield Revision(old.id, cast_doubt)
        own = CLAIMS.but(kinds=["episode"], forms=[], key=f"session:{self.session.id}")
        for episode in list(self.engine.select(own.but(before=event.time), _PASSAGES)):
            if not episode.provisional and is_repeated_in(old.content, episode.content):
                later = f"the user then said: “{shorten(remark, _QUOTE_LENGTH)}”"
                yield Revision(episode.id, partial(doubt, later))
        yield Notice(
            f"Rainman noted a correction: “{shorten(remark, _NOTICE_LENGTH)}”"
            f" To reject it: rainman forget {new.id}",
            new.id,
        )


def _is_passing(sentence: str) -> bool:
    """When a thing changed is no limit on how long it holds."""
    return is_for_now(_PAST_DATE.sub("", sentence))


def _remarks(prompt: str) -> list[str]:
    """The statements that a prompt opens with, each alone, and then brief ones together."""
    sentences = [sentence for part in typed_paragraphs(prompt)[:1] for sentence in part]
    if rule_quotes(prompt) or any(map(_is_passing, sentences)):
        return []  # rules are learned as such
    opening = sentences[:_SENTENCES]
    remarks = [
        " ".join(sentences[at : end_of_thought(sentences, at)])
        for at, sentence in enumerate(opening)
        if not (is_question(sentence) or is_task(sentence))
    ]
    pair = opening[:2]  # "Not 5432! 5433", or "5432? It's 5433."
    if pair[1:] and pair[1] in remarks and all(len(s.split()) <= _BRIEF_WORDS for s in pair):
        remarks.append(" ".join(pair))
    return [remark for remark in remarks if 0 < len(remark) <= _LONGEST_REMARK]
