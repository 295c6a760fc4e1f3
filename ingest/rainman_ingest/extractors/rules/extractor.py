"""Rules: what the user wants to hold in later sessions.

One is learned from its wording as it is typed, from the agent's note on it, or else from other
evidence once the agent has replied.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from rainman_core.language import scope
from rainman_core.language.compare.claims import claim
from rainman_core.language.grounding import urging_in
from rainman_core.language.notes import notes_in
from rainman_core.language.prompts import typed_sentences
from rainman_core.language.quotes import Quote, is_task, rule_quotes, says_remember
from rainman_core.language.reactions import is_pushback
from rainman_core.language.rules import is_for_now
from rainman_core.language.sentences import is_question, shorten
from rainman_core.language.standalone import stands_alone
from rainman_core.memory import Memory
from rainman_core.model.rules import is_for_one_session, order_of
from rainman_core.project.instructions import is_instruction_file
from rainman_ingest import events, paths
from rainman_ingest.extractors.base import Finding, Revision
from rainman_ingest.extractors.exchange import ExchangeExtractor, opens_exchange
from rainman_ingest.extractors.rules.evidence import infer, note_reply
from rainman_ingest.extractors.rules.notes import Exposure, take_note
from rainman_ingest.extractors.rules.rulebook import Rulebook
from rainman_ingest.extractors.rules.statements import Statement, as_candidate
from rainman_ingest.extractors.rules.writing import note_writing

_CONTEXT_LENGTH = 120
_AT_ONCE = 15  # tool calls. What is written down after more describes the work, not the wish
_MOST_STATEMENTS = 8
_OPENING_SENTENCES = 3
_WORDED_AS_A_RULE = 2.0  # its weight in review


@dataclass
class State:
    act: str = ""  # the agent's latest
    here: str | None = None  # the folder that the session started in, from the root
    statements: list[Statement] = field(default_factory=list)
    answered: bool = False  # otherwise the next reply may still note them
    exposure: Exposure = field(default_factory=Exposure)


class Rules(ExchangeExtractor[State]):
    name = "rules"
    needs_a_person = True

    @property
    def _book(self) -> Rulebook:
        return Rulebook(self.engine, self.session.id)

    def see(self, event: events.Event) -> Iterator[Finding]:
        if self.state.here is None and event.cwd:
            self.state.here = self.session.relative(event.cwd) or ""
        match event:
            case events.Prompt():
                yield from self._prompt(event)
            case events.Refusal():
                yield from self._refusal(event)
            case events.Answers():
                typed = "\n\n".join(choice.answer for choice in event.choices if choice.typed)
                yield from self._hear(event, typed)
            case events.ToolCall():
                self._work(event)
            case events.AgentText():
                for statement in self.state.statements:
                    note_reply(statement, event.text)
                yield from self._notes(event.text)
            case events.TurnEnd():
                self.state.answered |= not event.interrupted
                yield from self._notes(event.reply)
                yield from () if event.interrupted else self._infer()

    def finish(self, last: events.Event) -> Iterator[Finding]:
        yield from self._infer()
        self.state.statements = []

    def _prompt(self, event: events.Prompt) -> Iterator[Finding]:
        state = self.state
        if says_remember(event.text):
            yield from (Revision(id, _confirm) for each in state.statements for id in each.rules)
        if opens_exchange(event) and state.answered:
            state.statements, state.answered = [], False
            state.exposure.tools = state.exposure.external = False
        yield from self._hear(event, event.text)

    def _refusal(self, event: events.Refusal) -> Iterator[Finding]:
        if event.action == "run":
            self._did("tried to run", event.target)
        else:
            path = "" if event.action == "plan" else self.session.relative(event.target)
            self._did("tried to change", path or "")
        yield from self._hear(event, event.reason)

    def _work(self, call: events.ToolCall) -> None:
        self.state.exposure.see(call)
        if isinstance(call, events.ShellRun):
            self._did("ran", call.command)
        elif isinstance(call, events.FileEdit):
            self._did("edited", self.session.relative(call.path) or "")
            if self.exchange.calls <= _AT_ONCE and self._holds_instructions(call):
                note_writing(self.state.statements, call, self.state.exposure)

    def _holds_instructions(self, edit: events.FileEdit) -> bool:
        if edit.memory_note:
            return edit.memory_note != "work"  # that retells the task, in the user's words
        return is_instruction_file(paths.portable(edit.path))

    def _did(self, verb: str, target: str) -> None:
        """Note the agent's latest act, for a "never do that again" to refer to."""
        usable = target and not self.exchange.private and len(target) < 2_000
        named = shorten(target, _CONTEXT_LENGTH) if usable else ""
        self.state.act = f"the agent {verb} `{named}`" if named else ""

    def _hear(self, event: events.Event, text: str) -> Iterator[Finding]:
        state, text = self.state, self.clean(text)
        if not text.strip():
            return
        statement = Statement.of(event, text, state.here or "", state.act)
        statement.refuses &= bool(state.act)  # what is wrong with a plan is a matter for that plan
        if "beside a paste" in statement.signs:
            pasted = set(text.splitlines()) - set(statement.typed.splitlines())
            state.exposure.read(urging_in("\n".join(sorted(pasted))))
        if not self.exchange.private:
            state.statements = [*state.statements, statement][-_MOST_STATEMENTS:]
        sentences = typed_sentences(text)
        yield from self._withdrawals(statement, sentences)
        quotes = [quote for quote in rule_quotes(text) if quote.sentence not in statement.outright]
        for quote in quotes:
            if rule := self._rule(statement, quote):
                statement.rules[rule.id] = quote.text
                if not (is_for_one_session(rule) or stands_alone(quote.sentence)):
                    as_candidate(rule, _WORDED_AS_A_RULE)
                elif not quote.dangling:
                    statement.outright.append(quote.text)
                yield from self._book.add(rule)
        if not (quotes or statement.outright):
            yield from self._corrections(statement, sentences, is_pushback(text))

    def _withdrawals(self, statement: Statement, sentences: list[str]) -> Iterator[Finding]:
        for sentence, following in pairwise([*sentences, ""]):
            if not scope.may_withdraw(sentence, following):
                continue
            meant = [r for r in self._book.standing() if scope.withdraws(sentence, order_of(r))]
            if len(meant) == 1 and not is_for_now(sentence):
                statement.outright.append(sentence)
                yield from self._book.withdraw(meant[0])

    def _corrections(
        self, statement: Statement, sentences: list[str], objects: bool
    ) -> Iterator[Finding]:
        """What goes back on a standing rule is meant to last as that one was."""
        for sentence in [] if any(map(is_for_now, sentences)) else sentences[:_OPENING_SENTENCES]:
            if is_question(sentence) or is_task(sentence) or scope.only_lifts(sentence):
                continue
            is_change = objects or claim(sentence).signals_change
            rule = self._rule(statement, Quote(sentence, sentence)) if is_change else None
            if rule and any(not old.provisional for old in self._book.opposed(rule)):
                statement.rules[rule.id] = sentence
                yield from self._book.add(rule)

    def _rule(self, statement: Statement, quote: Quote) -> Memory | None:
        if quote.dangling and not statement.act:
            return None
        is_explained = quote.dangling or statement.refuses
        content = f"{quote.text} (said when {statement.act})" if is_explained else quote.text
        where = statement.scope(self.session, quote.sentence)
        return statement.rule(self.session, content, quote.text, quote.sentence, where)

    def _notes(self, reply: str) -> Iterator[Finding]:
        for note in notes_in(reply) if self.engine.settings["notes"] else ():
            yield from take_note(self.session, note, self.state.statements, self.state.exposure)

    def _infer(self) -> Iterator[Finding]:
        for statement in self.state.statements:
            yield from infer(self.session, statement)


def _confirm(rule: Memory) -> None:
    rule.provisional &= rule.trust != "user"
