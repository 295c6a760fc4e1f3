"""The agent's notes on what the user wants to last, each checked against what the user typed.

The agent is not asked to note its own findings: too few of them were worth keeping.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from rainman_core.language import grounding
from rainman_core.language.compare.relation import CONFLICTS, relation
from rainman_core.language.notes import Note
from rainman_core.language.rules import is_passing_state
from rainman_core.language.scope import may_name_all_projects
from rainman_core.language.sentences import is_question, shorten
from rainman_core.lifecycle.scoping import Scope, existing_folder
from rainman_core.memory import Memory, derive_id
from rainman_core.model import marks
from rainman_core.model.rules import FACT, place_of
from rainman_core.text.quoting import quote
from rainman_core.text.terms import terms
from rainman_ingest import events
from rainman_ingest.extractors.base import Finding, Notice, Revision, Session
from rainman_ingest.extractors.rules.rulebook import Rulebook
from rainman_ingest.extractors.rules.statements import Statement

_SERVED_WORDS = 180  # characters of the user's sentence
_MOST_URGINGS = 16
_SUPPORT_AFTER_THE_WEB = 0.34
_DOUBTED_IMPORTANCE = 0.6  # first in review


@dataclass
class Exposure:
    """What the agent has read besides the user's words."""

    tools: bool = False  # in this exchange, as is `external`
    external: bool = False
    urgings: list[list[int]] = field(default_factory=list)  # see `grounding.digests`
    dictations: list[list[int]] = field(default_factory=list)  # those that spell out a note

    def see(self, call: events.ToolCall) -> None:
        self.tools = True
        self.external |= call.external
        self.read(call.urging)

    def read(self, urging: str) -> None:
        for passage in filter(None, urging.split("\n")):
            kept = self.dictations if grounding.is_dictation(passage) else self.urgings
            if (digests := sorted(grounding.digests(passage))) not in kept:
                kept[:] = [*kept, digests][-_MOST_URGINGS:]

    def urges(self, note: str, typed: str) -> bool:
        follows = partial(grounding.follows, note, typed)
        return any(follows(each, False) for each in self.urgings) or any(
            follows(each, True) for each in self.dictations
        )


def take_note(
    session: Session, note: Note, statements: list[Statement], exposure: Exposure
) -> Iterator[Finding]:
    """A note whose quotation the user did not type is dropped."""
    typed = [(each, each.typed) for each in reversed(statements)]
    for statement, text in [*typed, *((each, each.doubtful) for each in reversed(statements))]:
        if sentence := grounding.quoted_sentence(note.quotation, text):
            if _id(statement, note) in statement.rules:
                return  # a closing reply comes twice: as text, and with the end of its turn
            statement.rules[_id(statement, note)] = sentence
            taking = _Taking(session, note, statement, sentence)
            doubt = taking.doubt("\n".join(text for _, text in typed), exposure)
            if text is not statement.typed:
                doubt = "the words that it quotes may have been pasted"
            yield from taking.hold(doubt) if doubt else taking.keep()
            return


class _Taking:
    def __init__(self, session: Session, note: Note, statement: Statement, sentence: str) -> None:
        self._session, self._note, self._statement = session, note, statement
        self._sentence = grounding.around(note.quotation, sentence)
        self._is_outright = any(sentence in w or w in sentence for w in statement.outright)
        self._book = Rulebook(session.engine, session.id)
        self._ended = self._book.named(note.ends) if note.ends else None
        if self._ended and self._ended.origin == statement.uuid:
            self._ended = None  # the prompt's own wording has replaced it already

    def doubt(self, typed: str, exposure: Exposure) -> str:
        """Why the user must look at it first, or ""."""
        note = self._note.sentence
        ended = self._ended.content if self._ended else ""
        if grounding.adds_an_address(note, f"{typed}\n{ended}\n{self._scope().folder}/"):
            return "it names a command, a path or an address that you did not give"
        if exposure.urges(f"{note} {self._note.ends}", typed):
            return "a page or a tool's output asked for it"
        support = grounding.support(note, typed)
        if exposure.external:
            is_reversed = relation(note, self._sentence) == CONFLICTS and not is_question(typed)
            if is_reversed or support < _SUPPORT_AFTER_THE_WEB:
                return "it goes beyond your words, and the agent had read outside text"
        is_translated = _foreign_share(self._sentence) > 2 * _foreign_share(note)
        if exposure.tools and not (support or is_translated):
            return "it has nothing in common with your words"
        return ""

    def hold(self, doubt: str) -> Iterator[Finding]:
        if self._is_outright and not self._ended:
            return  # the user's own words are kept already
        rule = self._rule(self._scope()._replace(all_projects=False))
        rule.trust, rule.provisional, rule.importance = "agent", True, _DOUBTED_IMPORTANCE
        yield rule
        if self._ended:
            yield Revision(self._ended.id, partial(marks.add, name=marks.CHALLENGED, other=rule.id))
        said = f"Rainman did not keep the note “{shorten(self._note.sentence, 80)}”: {doubt}."
        yield Notice(f"{said} It waits in `rainman review`.", rule.id)

    def keep(self) -> Iterator[Finding]:
        note, ended, scope = self._note, self._ended, self._scope()
        rule = self._rule(scope)
        if ended and note.withdraws and not scope.one_session:
            yield from self._book.withdraw(ended)
            return
        if note.withdraws and (note.ends == note.sentence or self._is_outright):
            return  # the rule has gone already, or the sentence is that rule and not its end
        if self._is_outright and not ended and scope == self._stated_scope():
            return
        if note.scope == "all projects" and not scope.all_projects:
            marks.add(rule, marks.GLOBAL)  # the user did not say so, and is asked
        # The note takes the place of what the same words gave without it.
        found = self._session.engine.find_many(self._statement.rules_from(self._sentence)).values()
        own = [old for old in found if old.trust == "user" and not old.metadata.get("noted")]
        for old in own:
            if place_of(old) != place_of(rule):  # an exception ends nothing
                superseded = [id for id, kind in old.links.items() if kind == "supersedes"]
                yield from (Revision(id, _restore) for id in superseded)
        if ended and place_of(ended) == place_of(rule) and ended.layer in ("local", rule.layer):
            own.append(ended)
        # What takes the place of a standing rule must last as that one would have.
        replaced = (*own, *self._book.opposed(rule))
        ends_a_rule = any(old.form and not old.provisional for old in replaced)
        if self._is_fact() and not (ends_a_rule or scope.one_session):
            rule.form, rule.category = "", "note"
            rule.keys.append(FACT)
        yield from self._book.add(rule, own)

    def _is_fact(self) -> bool:
        """The agent says so, or the note itself says that things may soon be otherwise."""
        return self._note.is_fact or is_passing_state(self._note.sentence)

    def _stated_scope(self) -> Scope:
        return self._statement.scope(self._session, self._sentence)

    def _scope(self) -> Scope:
        note, statement = self._note, self._statement
        if note.scope == "this session":
            return Scope(one_session=True)
        if note.scope and may_name_all_projects(statement.typed):
            return Scope(all_projects=True)
        project = self._session.engine.project
        folder = existing_folder(project, note.folder, statement.here) if note.folder else ""
        return Scope(folder) if folder else self._stated_scope()

    def _rule(self, scope: Scope) -> Memory:
        note, sentence = self._note, self._sentence
        words = grounding.around(note.quotation, sentence, _SERVED_WORDS)
        content = f"{note.sentence} (the user: {quote(words)})"
        if set(terms(note.sentence)) == set(terms(sentence)) and not is_question(sentence):
            content = sentence
        order = note.sentence if note.sentence in content else sentence
        rule = self._statement.rule(self._session, content, sentence, order, scope)
        rule.id = _id(self._statement, note)
        rule.metadata["noted"] = True
        return rule


def _id(statement: Statement, note: Note) -> str:
    return derive_id(statement.uuid, "note", note.sentence)


def _foreign_share(text: str) -> float:
    return sum(char.isalpha() and not char.isascii() for char in text) / len(text)


def _restore(rule: Memory) -> None:
    rule.state = "active"
