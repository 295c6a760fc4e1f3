"""A short text as a claim: what it is about, what it asserts and denies, and whether it corrects.

The word lists are English. In another language nothing reads as a plain correction.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from rainman_core.text.terms import terms

LONGEST = 800

CLAUSE_END = re.compile(r"[,;:!?](?:\s|$)|[()\n—–]|\.(?:\s|$)| -+ | but | so | because ")
_WORD = re.compile(r"\w(?:[\w./:@+#'-]{0,80}[\w+#])?")
_PHRASES = re.compile(r"\b(no longer|no more|instead of|rather than|used to|away from|any more)\b")
_VALUE = re.compile(r"\d|[a-z][A-Z]|\w[._/]\w")  # a number, or a name from code
_DISABLE = re.compile(r"\bdisabl(?=e|ing)")


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


DENIALS = word_set(
    "not never don't doesn't isn't aren't won't can't cannot shouldn't mustn't avoid stop stopped"
    " dropped no_longer no_more instead_of rather_than used_to away_from replaced replaces"
    " formerly previously"
)
ENDINGS = word_set("deprecated obsolete retired gone removed")  # these deny what comes before
CHANGES = word_set(
    "switch switched switching moved migrated changed renamed replaced replaces bumped raised"
    " lowered increased decreased reduced upgraded downgraded updated"
)
# These say that something else has ceased to hold. "Now" alone may only add to it.
_OVERRULING = (
    CHANGES
    | ENDINGS
    | word_set(
        "actually correction instead instead_of rather_than no_longer no_more anymore any_more"
        " used_to away_from stopped dropped wrong incorrect mistake outdated scratch formerly"
        " previously"
    )
)
CUES = _OVERRULING | word_set("now nowadays henceforth today update forward")
_HEDGES = word_set(
    "maybe perhaps might may could would probably possibly if unless except also too additionally"
    " temporarily sometimes consider considering think plan planning proposal will soon until"
)
_FRAMING = word_set("always please note fyi remember going still currently")
COPULAS = word_set("is are was were be been equals defaults")
_BEFORE_AN_ENDING = COPULAS | word_set("we i got it's")
USING = word_set("use uses using used prefer prefers")
ADDING = word_set(
    "support supports accept accepts allow allows handle handles include includes has"
)
VERBS = (
    COPULAS
    | USING
    | ADDING
    | word_set(
        "have must should can do does run runs live lives go goes take takes need needs require"
        " requires listen listens keep keeps kept store stores stored set sets put puts get gets"
        " happen happens hosted located called named served done made"
    )
)
SCOPES = word_set("for when during under against before after in on at with")
# Search ignores these, but they can be all that two claims differ in.
_TELLING = word_set("off before after above below up down over under")


class Word(NamedTuple):
    stem: str
    clause: int
    before: str  # the nearest earlier word of its clause that is no article and no cue
    denied: bool
    in_subject: bool

    @property
    def is_number(self) -> bool:
        return any(map(str.isdigit, self.stem))


class Claim:
    """`words` are those that name something: no stop words, common verbs or cues."""

    def __init__(self, text: str) -> None:
        written = _WORD.findall(text[:LONGEST])
        self.spelled = " ".join(["", *written, ""]).lower()
        self.values = {word.lower() for word in written if _VALUE.search(word)}
        self.names = self.values | {word.lower() for word in written[1:] if word[0].isupper()}
        text = _DISABLE.sub("not enabl", text[:LONGEST].lower().replace("’", "'"))
        text = _PHRASES.sub(lambda match: match[0].replace(" ", "_"), text)
        self.clauses = clauses = [_WORD.findall(clause) for clause in CLAUSE_END.split(text)]
        self.tokens = {token for clause in clauses for token in clause}
        self.words = [word for at, tokens in enumerate(clauses) for word in _read(at, tokens)]
        self.stems = {word.stem for word in self.words}
        self.asserted = {word.stem for word in self.words if not word.denied}
        self.denied = self.stems - self.asserted
        cues = self.tokens - ENDINGS | {each[at] for each in clauses for at in _endings(each)}
        self.overrules = not cues.isdisjoint(_OVERRULING) or text.startswith("no,")
        self.signals_change = self.overrules or not cues.isdisjoint(CUES)
        self.hedges = self.tokens & _HEDGES | set(re.findall(r"\?|for now|as well", text))

    def clause_about(self, stems: set[str]) -> list[Word]:
        """The clause with most of `stems`, which leaves out lead-ins and reasons."""
        clauses: dict[int, list[Word]] = {}
        for word in self.words:
            clauses.setdefault(word.clause, []).append(word)
        return max(clauses.values(), key=lambda words: len({w.stem for w in words} & stems))


def _endings(tokens: list[str]) -> list[int]:
    """Where something is said to have ended: "the API is deprecated", not "a deprecated API"."""
    return [
        at
        for at, token in enumerate(tokens)
        if token in ENDINGS
        and (at == len(tokens) - 1 or not _BEFORE_AN_ENDING.isdisjoint(tokens[max(at - 2, 0) : at]))
    ]


def _read(clause: int, tokens: list[str]) -> list[Word]:
    turns = (at for at, token in enumerate(tokens) if token in VERBS or token in DENIALS)
    cues = (at for at, token in enumerate(tokens) if at and token in CUES)
    verb_at = min(next(turns, len(tokens)), next(cues, len(tokens)))
    verb_at = verb_at if verb_at < len(tokens) else 1
    is_move = not CHANGES.isdisjoint(tokens)
    ends_at = max(_endings(tokens), default=0)
    words, before, denied = [], "", False
    for at, token in enumerate(tokens):
        if token in DENIALS or (is_move and token == "from"):
            denied = True
        elif is_move and token in ("to", "with", "by"):
            denied = False
        if token in CUES or token in DENIALS or token in ("a", "an", "the"):
            continue
        is_state = token in _TELLING or (token == "on" and tokens[at + 1 : at + 2] in ([], ["by"]))
        stem = token if is_state else " ".join(terms(token))
        if stem and token not in VERBS and token not in _FRAMING and token not in _HEDGES:
            words.append(Word(stem, clause, before, denied or at < ends_at, at < verb_at))
        before = token
    return words
