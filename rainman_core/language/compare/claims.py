"""A short text as a claim: what it is about, what it asserts and denies, and whether it corrects.

The word lists are English. In another language nothing reads as a plain correction.
"""

from __future__ import annotations

import re
from functools import cached_property, lru_cache

from rainman_core.language.sentences import with_apostrophes
from rainman_core.text.common_words import common_terms
from rainman_core.text.terms import terms

LONGEST = 800
LONGEST_REMARK = 20  # words

_CLAUSE_END = re.compile(r"([,;:!?](?:\s|$)|[()\n—–]|\.(?:\s|$)| -+ | but | so | because )")
_WORD = re.compile(r"\w(?:[\w./:@+#'-]{0,80}[\w+#])?")
_PIECE = re.compile(r"\w(?:[\w.']*\w)?")
_PHRASES = re.compile(
    r"\b(no longer|no more|instead of|rather than|used to|away from|any more)\b", re.IGNORECASE
)
_VALUE = re.compile(r"\d|[a-z][A-Z]|[A-Z]{2}[a-z]|\w[._/]\w")  # a number, or a name from code
_DISABLE = re.compile(r"\b[Dd]isabl(?=e|ing)")
_NO_DENIAL = re.compile(r"\b(?:don't|do not) forget\b", re.IGNORECASE)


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
_NAME_NOTHING = VERBS | _FRAMING | _HEDGES
_WHEN = word_set("yesterday recently lately")
_REASONS = word_set("because since otherwise")
_SHORT_WORD = 3
_WEAK_WORD = 0.5


class Word:
    """A plain class: the start-up hook may need it, and `typing` is slow to import."""

    def __init__(self, written: str, clause: int, place: int) -> None:
        self.text = text = written.lower()
        stems = terms(text)
        self.stem = text if not stems else stems[0] if text.isascii() else " ".join(stems)
        self.clause = clause
        is_name = "_" not in text or not _PHRASES.fullmatch(text.replace("_", " "))
        is_name &= bool(_VALUE.search(written) or (place and stems and written[0].isupper()))
        self.sort = "number" if text[0].isdigit() else "name" if is_name else ""  # of a value
        self.weight = _weight(text, self.stem, self.sort)  # as evidence of a shared subject
        self.before = ""  # the nearest earlier word of its clause that is no article and no cue
        self.denied = False
        self.part = "main"  # of its clause; or "scope" (where, when, what for), or "reason"
        self.in_subject = False
        self.is_topic = bool(stems)  # it names something: no stop word, common verb or cue

    @property
    def is_number(self) -> bool:
        return any(map(str.isdigit, self.stem))

    @property
    def is_telling(self) -> bool:
        return self.weight == 1

    @property
    def is_predicate(self) -> bool:
        """It may say something of a subject: a telling word, or "uses", "runs"."""
        is_inflected = self.text.endswith(("s", "ed", "en"))
        return self.is_telling or (is_inflected and not _only_frames(self.text))


class Claim:
    """The one parsed form of a text.

    `words` are those that name something, whole. `pieces` are all of them, with compounds taken
    apart: a value may be one part of "db:5432" or of "s/30/45/".
    """

    def __init__(self, text: str) -> None:
        self.text = text = with_apostrophes(text[:LONGEST].replace("’", "'"))
        written = _WORD.findall(text)
        self.spelled = " ".join(["", *written, ""]).lower()
        self.values = {word.lower() for word in written if _VALUE.search(word)}
        self.names = self.values | {word.lower() for word in written[1:] if word[0].isupper()}
        text = _DISABLE.sub("not enabl", _NO_DENIAL.sub("remember", text))
        text = _PHRASES.sub(lambda match: match[0].lower().replace(" ", "_"), text)
        parts = ["", *_CLAUSE_END.split(text)]
        self.clauses = [_WORD.findall(clause.lower()) for clause in parts[1::2]]
        self.words = [
            word
            for at, (joint, clause) in enumerate(zip(parts[::2], parts[1::2], strict=True))
            for word in _read(at, _WORD.findall(clause), is_reason=joint == " because ")
            if word.is_topic
        ]
        self.tokens = {token for clause in self.clauses for token in clause}
        self.stems = {word.stem for word in self.words}
        self.asserted = {word.stem for word in self.words if not word.denied}
        self.denied = self.stems - self.asserted
        ended = {each[at] for each in self.clauses for at in _endings(each)}
        cues, text = self.tokens - ENDINGS | ended, text.lower()
        self.overrules = not cues.isdisjoint(_OVERRULING) or text.startswith("no,")
        self.signals_change = self.overrules or not cues.isdisjoint(CUES)
        self.hedges = self.tokens & _HEDGES | set(re.findall(r"\?|for now|as well", text))

    @cached_property
    def pieces(self) -> list[Word]:
        return [
            Word(piece, at, place)
            for at, clause in enumerate(_CLAUSE_END.split(self.text)[::2])
            for place, piece in enumerate(_PIECE.findall(clause))
        ]

    def clause_about(self, stems: set[str]) -> list[Word]:
        """The clause with most of `stems`, which leaves out lead-ins and reasons."""
        clauses: dict[int, list[Word]] = {}
        for word in self.words:
            clauses.setdefault(word.clause, []).append(word)
        return max(clauses.values(), key=lambda words: len({w.stem for w in words} & stems))


@lru_cache(maxsize=256)  # a new text is held against each candidate in turn
def claim(text: str) -> Claim:
    return Claim(text)


def closeness(new_text: str, old_text: str) -> float:
    """How much the two share. A word that any text might hold counts for half."""
    held = {word.stem for word in claim(old_text).pieces} | set(terms(old_text))
    return sum({w.stem: w.weight for w in claim(new_text).pieces if w.stem in held}.values())


def subject_of(text: str) -> str:
    """A remark without its values, which would lead a search to whatever else holds them."""
    words = _WORD.findall(text[:LONGEST])
    plain = [word for word in words if not _VALUE.search(word)]
    return " ".join(plain) if len(plain) < len(words) <= LONGEST_REMARK else ""


def _endings(tokens: list[str]) -> list[int]:
    """Where something is said to have ended: "the API is deprecated", not "a deprecated API"."""
    return [
        at
        for at, token in enumerate(tokens)
        if token in ENDINGS
        and (at == len(tokens) - 1 or not _BEFORE_AN_ENDING.isdisjoint(tokens[max(at - 2, 0) : at]))
    ]


def _read(clause: int, written: list[str], is_reason: bool) -> list[Word]:
    tokens = [word.lower() for word in written]
    turns = (at for at, token in enumerate(tokens) if token in VERBS or token in DENIALS)
    cues = (at for at, token in enumerate(tokens) if at and token in CUES)
    verb_at = min(next(turns, len(tokens)), next(cues, len(tokens)))
    verb_at = verb_at if verb_at < len(tokens) else 1
    is_move, prefers = not CHANGES.isdisjoint(tokens), "prefer" in tokens
    ends_at = max(_endings(tokens), default=0)
    words, before, denied, part = [], "", False, "reason" if is_reason else "main"
    for at, token in enumerate(tokens):
        is_denial = token in DENIALS or (prefers and token == "over")
        if is_denial or (is_move and token == "from") or (token == "no" and at + 1 < len(tokens)):
            denied, part = True, "main" if part == "scope" else part
        elif is_move and token in ("to", "with", "by"):
            denied = False
        if token in _REASONS:
            part = "reason"
        elif part == "main" and (token in SCOPES or token in COPULAS):
            part = "main" if tokens[at - 1 : at] in (["now"], ["here"]) else "scope"
        is_passed_over = token in CUES or is_denial or token in ("a", "an", "the")
        is_state = token in _TELLING or (token == "on" and tokens[at + 1 : at + 2] in ([], ["by"]))
        is_state = is_state and before != "from"  # "from now on"
        word = Word(written[at], clause, at)
        word.before, word.part, word.in_subject = before, part, at < verb_at
        word.denied = denied or at < ends_at
        word.is_topic |= is_state
        word.is_topic &= not (is_passed_over or token in _NAME_NOTHING)
        words.append(word)
        before = before if is_passed_over else token
    return words


def _only_frames(token: str) -> bool:
    return not terms(token) or token in CUES or token in _WHEN


def _weight(token: str, stem: str, sort: str) -> float:
    is_weak = _only_frames(token) or stem in common_terms() or token in VERBS
    if not sort and len(token) <= _SHORT_WORD - (not is_weak):
        return 0.0
    return _WEAK_WORD if is_weak else 1.0
