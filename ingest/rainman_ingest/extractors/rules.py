"""Rules: what the user wants in every session, in their own words."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from rainman_core.language.compare.claims import claim
from rainman_core.language.compare.relation import REPEATS, relation
from rainman_core.language.prompts import typed_sentences
from rainman_core.language.quotes import (
    Quote,
    correction_quote,
    reason_quotes,
    rule_quotes,
    says_remember,
)
from rainman_core.language.reactions import is_pushback
from rainman_core.language.replies import concedes, promises
from rainman_core.language.rules import retracts
from rainman_core.language.sentences import shorten
from rainman_core.language.words import topic_words
from rainman_core.lifecycle.corrections import ends_rule, order_of
from rainman_core.memory import Memory
from rainman_core.model.filters import Filter
from rainman_core.system.patterns import pattern
from rainman_ingest import events
from rainman_ingest.extractors.base import Finding, Notice, Revision
from rainman_ingest.extractors.exchange import ExchangeExtractor, archive, opens_exchange, supersede
from rainman_ingest.extractors.repeats import note_order

_CONTEXT_LENGTH = 120
_NOTICE_LENGTH = 100
_RULES = Filter(forms=["rule"], trusts=["user"], layers=["local"])
_PATH = pattern(r"(?<![\w/:.])[\w.-]{1,80}(?:/[\w.-]{1,80}){0,8}\.[a-z]{1,5}\b")


@dataclass
class State:
    act: str = ""  # the agent's latest
    refused: bool = False  # with no reason, which the next prompt then gives
    order: str = ""  # the latest order for now
    answered: bool = False
    unanswered: list[dict[str, Any]] = field(default_factory=list)  # see `_await_reply`


class Rules(ExchangeExtractor[State]):
    name = "rules"
    needs_a_person = True

    def see(self, event: events.Event) -> Iterator[Finding]:
        if isinstance(event, events.Prompt):
            yield from self._prompt(event)
        elif isinstance(event, events.Refusal):
            yield from self._refusal(event)
        elif isinstance(event, events.AgentText | events.TurnEnd):
            yield from self._acknowledged(event)
        elif isinstance(event, events.Answers):
            typed = "\n\n".join(choice.answer for choice in event.choices if choice.typed)
            for quote in rule_quotes(typed):
                yield from self._consider(event, quote, objects=False)
        elif isinstance(event, events.ShellRun):
            self._did("ran", event.command)
        elif isinstance(event, events.FileEdit):
            self._did("edited", self.session.relative(event.path) or "")

    def _did(self, verb: str, target: str) -> None:
        """Note the agent's latest act, for a "never do that again" to refer to."""
        usable = target and not self.exchange.private and len(target) < 2_000
        named = shorten(target, _CONTEXT_LENGTH) if usable else ""
        self.state.act = f"the agent {verb} `{named}`" if named else ""

    def _prompt(self, event: events.Prompt) -> Iterator[Finding]:
        if opens_exchange(event):
            self.state.unanswered = []
        text = self.clean(event.text)
        yield from self._retractions(text)
        objects, self.state.refused = self.state.refused or is_pushback(text), False
        quotes = rule_quotes(text)
        for quote in quotes:
            yield from self._consider(event, quote, objects)
        if quotes:
            return
        if says_remember(text):
            latest = _RULES.but(key=f"session:{self.session.id}", before=event.time)
            for rule in self.engine.select(latest, 1):
                yield from [Revision(rule.id, _confirm)] if rule.provisional else []
        elif (remark := correction_quote(text)) and (candidate := self._rule(event, remark)):
            self._await_reply(candidate, "promise")

    def _refusal(self, event: events.Refusal) -> Iterator[Finding]:
        if event.action == "run":
            self._did("tried to run", event.target)
        else:
            path = None if event.action == "plan" else self.session.relative(event.target)
            self._did("tried to change", path or "")
        self.state.refused = not event.reason
        reason = self.clean(event.reason)
        # What is wrong with a plan is a matter for that plan.
        for quote in rule_quotes(reason) if event.action == "plan" else reason_quotes(reason):
            yield from self._consider(event, quote, objects=False)

    def _consider(self, event: events.Event, quote: Quote, objects: bool) -> Iterator[Finding]:
        rule = self._rule(event, quote)
        if rule is None:
            return
        if stored := self.engine.find(rule.id):  # a kill may have come before the old one went
            replaced = [old for old, kind in stored.links.items() if kind == "supersedes"]
            yield from (Revision(old, supersede) for old in replaced)
            return
        known = list(self.engine.select(_RULES))
        same = next((old for old in known if _repeats(rule, old)), None)
        if same:
            yield from self._repeat(rule, same)
            return
        opposed = [old for old in known if ends_rule(rule, old)]
        if not all(old.predates(event.time, self.engine.now()) for old in opposed):
            return  # an old session, read after the one that corrected it
        if opposed and (
            quote.strength != "possible" or objects or claim(quote.text).signals_change
        ):
            rule.provisional &= all(old.provisional for old in opposed)
            yield from self._learn(rule, opposed)
        elif quote.strength != "possible":
            yield from self._learn(rule, [])
        elif not opposed:
            yield from self._infer(event, quote, rule, objects)

    def _infer(
        self, event: events.Event, quote: Quote, rule: Memory, objects: bool
    ) -> Iterator[Finding]:
        """An order for now becomes a rule by being repeated, or acknowledged as a correction."""
        # A prompt sent again after an interruption repeats nothing.
        resent = self.state.order == quote.sentence and not self.state.answered
        self.state.order, self.state.answered = quote.sentence, False
        sessions = note_order(self.engine, quote.sentence, event.uuid, self.session.id)
        if sessions and not resent:
            rule.provisional = set(sessions) == {self.session.id} and len(sessions) == 1
            yield from self._learn(rule, [])
        else:
            self._await_reply(rule, "receipt" if objects else "concession")

    def _await_reply(self, rule: Memory, enough: str) -> None:
        """`enough` is the least that the agent must answer with for this to become a rule."""
        self.state.unanswered.append({"rule": rule.to_stored(), "enough": enough})

    def _acknowledged(self, event: events.AgentText | events.TurnEnd) -> Iterator[Finding]:
        if isinstance(event, events.TurnEnd):
            self.state.answered, self.state.unanswered = not event.interrupted, []
        elif waiting := self.state.unanswered:
            for entry in list(waiting):
                enough = entry["enough"]
                conceded = enough != "promise" and concedes(event.text, enough == "receipt")
                if conceded or promises(event.text):
                    waiting.remove(entry)
                    yield from self._learn(Memory.from_dict(entry["rule"]), [])

    def _rule(self, event: events.Event, quote: Quote) -> Memory | None:
        act = self.state.act
        if quote.dangling and not act:
            return None
        explained = act and (quote.dangling or isinstance(event, events.Refusal))
        named = (self.session.relative(path) for path in _PATH.findall(quote.text) if "/" in path)
        rule = self.memory(
            event,
            f"{quote.text} (said when {act})" if explained else quote.text,
            quote.sentence,
            category="convention",
            form="rule",
            trust="user",
            origin=event.uuid,
            provisional=quote.strength != "stated",
            file_refs=filter(None, named),
            metadata={"quote": quote.text},
        )
        rule.keys.clear()  # a rule holds on every branch
        if quote.sentence != quote.text:
            rule.metadata["order"] = quote.sentence
        return rule

    def _learn(self, rule: Memory, replaced: list[Memory]) -> Iterator[Finding]:
        rule.links = {old.id: "supersedes" for old in replaced}
        yield rule
        yield from (Revision(old.id, supersede) for old in replaced)
        kind = "a provisional rule" if rule.provisional else "a rule"
        yield _notice(f"replaced a rule with {kind}" if replaced else f"learned {kind}", rule)

    def _repeat(self, rule: Memory, old: Memory) -> Iterator[Finding]:
        if rule.timestamp <= old.timestamp and rule.provisional:
            return
        if len(topic_words(rule.content) - topic_words(old.content)) > 2 and not rule.provisional:
            yield from self._learn(rule, [old] if rule.timestamp > old.timestamp else [])
            return  # said again with an exception or a reason
        # As an exact duplicate it refreshes the old rule, and the engine notes this event as used.
        rule.content, rule.provisional = old.content, False
        yield rule

    def _retractions(self, prompt: str) -> Iterator[Finding]:
        if "rule" not in prompt and "what i said" not in prompt.lower():
            return
        sentences = typed_sentences(prompt)
        for rule in list(self.engine.select(_RULES)):
            if any(retracts(sentence, rule.content) for sentence in sentences):
                yield Revision(rule.id, archive)
                quote = shorten(rule.content, _NOTICE_LENGTH)
                yield Notice(f"Rainman archived the rule “{quote}” ({rule.id})", rule.id)


def _repeats(rule: Memory, old: Memory) -> bool:
    return rule.content == old.content or relation(order_of(rule), order_of(old)) == REPEATS


def _notice(what: str, rule: Memory) -> Notice:
    quote = shorten(rule.metadata["quote"], _NOTICE_LENGTH)
    return Notice(f"Rainman {what}: “{quote}” To reject it: rainman forget {rule.id}", rule.id)


def _confirm(rule: Memory) -> None:
    rule.provisional = False
