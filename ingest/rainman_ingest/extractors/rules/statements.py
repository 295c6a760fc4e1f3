"""What the user has typed in the exchange in progress, and a rule made of some of it."""

from __future__ import annotations

from dataclasses import dataclass, field

from rainman_core.language.cues import without_request
from rainman_core.language.prompts import own_words, typed_sentences, typed_words
from rainman_core.lifecycle.scoping import Scope, apply_scope, stated_scope
from rainman_core.memory import Memory, derive_id
from rainman_core.model.rules import CANDIDATE
from rainman_core.system.patterns import pattern
from rainman_core.text.subject_terms import subject_terms
from rainman_ingest import events
from rainman_ingest.extractors.base import Session

_LONGEST = 8_000
_LONGEST_SENTENCE = 400
_MOST_SENTENCES = 40
_PATH = pattern(r"(?<![\w/:.])[\w.-]{1,80}(?:/[\w.-]{1,80}){0,8}\.[a-z]{1,5}\b")


@dataclass
class Statement:
    """One prompt, reason for a refusal or typed answer, kept until the agent has replied to it."""

    uuid: str = ""
    time: float = 0.0
    typed: str = ""
    doubtful: str = ""  # its prose, if some of that may be other people's words
    here: str = ""  # the folder that the session started in
    act: str = ""  # what the agent had just done
    refuses: bool = False
    signs: list[str] = field(default_factory=list)  # of when it was typed, and how it was taken
    replied: bool = False
    feedback: str = ""  # the sentence that the agent filed as how the user wants things
    rules: dict[str, str] = field(default_factory=dict)  # the id of each rule, and its words
    outright: list[str] = field(default_factory=list)  # words that needed no note to take effect
    written: dict[str, str] = field(default_factory=dict)  # a sentence, and the agent's line for it
    filed: dict[str, str] = field(default_factory=dict)  # and the host's note that holds the line

    @classmethod
    def of(cls, event: events.Event, text: str, here: str, act: str) -> Statement:
        typed, prose = _bounded(typed_words(text)), _bounded(own_words(text))
        doubtful = prose if prose.split() != typed.split() else ""
        refuses = isinstance(event, events.Refusal)
        signs = ["mid-turn"] * (isinstance(event, events.Prompt) and event.mid_turn)
        signs += ["beside a paste"] * (typed.split() != text.split())
        return cls(event.uuid, event.time, typed, doubtful, here, act, refuses, signs)

    def sentences(self) -> list[str]:
        found = typed_sentences(self.typed)[:_MOST_SENTENCES]
        return [sentence for sentence in found if len(sentence) <= _LONGEST_SENTENCE]

    def rules_from(self, sentence: str) -> list[str]:
        return [id for id, words in self.rules.items() if sentence in words or words in sentence]

    def scope(self, session: Session, sentence: str) -> Scope:
        return stated_scope(session.engine.project, sentence, self.typed, self.here)

    def rule(self, session: Session, content: str, quote: str, order: str, scope: Scope) -> Memory:
        """`quote` is the user's own words, and `order` the part of `content` to compare."""
        named = (session.relative(path) for path in _PATH.findall(quote) if "/" in path)
        rule = Memory(
            content,
            id=derive_id(self.uuid, "rules", order),
            category="convention",
            form="rule",
            trust="user",
            origin=self.uuid,
            timestamp=self.time,
            file_refs=[] if scope.all_projects else filter(None, named),
            metadata={"quote": quote} | ({"order": order} if order != quote else {}),
        )
        apply_scope(session.engine, rule, scope, session.id)
        return rule


def subject_of(sentence: str) -> set[str]:
    return subject_terms(without_request(sentence))


def as_candidate(rule: Memory, weight: float) -> Memory:
    """It waits in review, where the weightiest come first, and is never pushed."""
    rule.provisional, rule.importance = True, round(0.3 + min(weight, 5) / 20, 2)
    rule.keys.append(CANDIDATE)
    return rule


def _bounded(text: str) -> str:
    """People speak before or after what they paste."""
    half = _LONGEST // 2
    return text if len(text) <= _LONGEST else f"{text[:half]}\n\n{text[-half:]}"
