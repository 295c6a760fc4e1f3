"""A new rule against the user's earlier ones: it repeats one, replaces some, or is added."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rainman_core.engine import Engine
from rainman_core.language.sentences import shorten
from rainman_core.language.wishes import agree, wish_in
from rainman_core.language.words import topic_words
from rainman_core.lifecycle.conflicts import ends_rule
from rainman_core.memory import Memory
from rainman_core.model import marks
from rainman_core.model.filters import Filter
from rainman_core.model.rules import FACT, holds_in_session, order_of, place_of
from rainman_core.model.sameness import essence
from rainman_core.text.terms import terms
from rainman_ingest.extractors.base import Finding, Notice, Revision
from rainman_ingest.extractors.exchange import archive, supersede
from rainman_ingest.extractors.rules.repeats import asks_the_same, says_the_same

_RULES = Filter(forms=["rule"], trusts=["user"], layers=["local", "global"])
_FACTS = _RULES.but(forms=[""], key=FACT)
_MOST_RULES = 300
_NOTICE_LENGTH = 100
_NAMES_A_RULE = 0.6
_WORDS_OF_AN_EXCEPTION = 3


class Rulebook:
    def __init__(self, engine: Engine, session: str) -> None:
        self._engine = engine
        self._session = session

    def standing(self) -> list[Memory]:
        return [rule for rule in self._known() if not rule.provisional]

    def opposed(self, rule: Memory) -> list[Memory]:
        """What holds in all projects is only overridden by one project's rule, and not ended."""
        rivals = (
            old for old in self._beside(rule) if old.layer != "global" or rule.layer == "global"
        )
        return [old for old in rivals if ends_rule(rule, old)]

    def named(self, words: str) -> Memory | None:
        """The one standing rule that `words` give the id of, or retell."""
        wanted, rules = set(terms(words)), self.standing()
        shares = {rule.id: len(wanted.intersection(terms(rule.content))) for rule in rules}
        best = max([*shares.values(), _NAMES_A_RULE * len(wanted), 1])
        found = [r for r in rules if r.id in words] or [r for r in rules if shares[r.id] == best]
        return found[0] if len(found) == 1 else None

    def was_rejected(self, sentence: str) -> bool:
        rejected = _RULES.but(states=["archived"], key=marks.key(marks.REJECTED))
        return any(asks_the_same(sentence, order_of(old)) for old in self._engine.select(rejected))

    def add(self, rule: Memory, replaced: Sequence[Memory] = ()) -> Iterator[Finding]:
        if stored := self._engine.find(rule.id):  # a kill may have come before the old one went
            ended = [old for old, kind in stored.links.items() if kind == "supersedes"]
            yield from (Revision(old, supersede) for old in ended)
            return
        same = next((old for old in self._beside(rule) if _repeats(rule, old)), None)
        if rule.provisional:
            yield from [] if same else [rule]
            return
        ends = {old.id: old for old in (*self.opposed(rule), *replaced)}
        if same and same.id not in ends and _adds_nothing(rule, same):
            # As an exact duplicate it refreshes the old rule, and this event counts as used.
            rule.content, rule.layer = same.content, same.layer
            yield rule
            yield from (Revision(old, supersede) for old in ends)
            return
        if not all(old.predates(rule.timestamp, self._engine.now()) for old in ends.values()):
            return  # an old session, read after the one that corrected it
        ends |= {same.id: same} if same else {}
        rule.links = dict.fromkeys(ends, "supersedes")
        yield rule
        # A duplicate is not stored, and the text that stands for it must stay.
        yield from (Revision(o.id, supersede) for o in ends.values() if not _is_twin(rule, o))
        is_change = any(not old.provisional and old.origin != rule.origin for old in ends.values())
        kind = "rule" if rule.form else "fact"
        yield _notice(f"replaced a {kind} with" if is_change else f"learned a {kind}", rule)

    def add_inferred(self, rule: Memory) -> Iterator[Finding]:
        """It settles the candidates that ask for the same, and is no news beside such a rule."""
        wish = wish_in(order_of(rule))
        alike = [old for old in self._beside(rule) if agree(wish, wish_in(order_of(old)))]
        others = [old for old in alike if not _repeats(rule, old)]  # `add` sees to a plain repeat
        if all(old.provisional for old in others):
            yield from self.add(rule, others)

    def withdraw(self, rule: Memory) -> Iterator[Finding]:
        yield Revision(rule.id, archive)
        quote = shorten(rule.content, _NOTICE_LENGTH)
        text = f"Rainman withdrew the rule “{quote}” To undo that: `rainman restore {rule.id}`"
        yield Notice(text, rule.id)

    def _known(self) -> list[Memory]:
        rules = (r for kind in (_RULES, _FACTS) for r in self._engine.select(kind, _MOST_RULES))
        return [rule for rule in rules if holds_in_session(rule, self._session)]

    def _beside(self, rule: Memory) -> list[Memory]:
        return [old for old in self._known() if place_of(old) == place_of(rule)]


def _repeats(rule: Memory, old: Memory) -> bool:
    return rule.content == old.content or says_the_same(order_of(rule), order_of(old))


def _is_twin(rule: Memory, old: Memory) -> bool:
    return essence(rule) == essence(old) and rule.layer in ("local", old.layer)


def _adds_nothing(rule: Memory, old: Memory) -> bool:
    """It may be said again for all projects, or with an exception or a reason."""
    if rule.layer == "global" != old.layer or (rule.form and not old.form):
        return False
    if old.provisional:
        return _is_twin(rule, old)
    is_noted = rule.metadata.get("quote") != rule.content
    more = topic_words(order_of(rule) if is_noted else rule.content) - topic_words(old.content)
    return len(more) < _WORDS_OF_AN_EXCEPTION or rule.timestamp <= old.timestamp


def _notice(what: str, rule: Memory) -> Notice:
    quote = shorten(rule.content, _NOTICE_LENGTH)
    return Notice(f"Rainman {what}: “{quote}” To reject it: rainman forget {rule.id}", rule.id)
