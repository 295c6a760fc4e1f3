"""A text's words as evidence: which are values, and how much each tells of its subject."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from rainman_core.language.compare.claims import CLAUSE_END, CUES, LONGEST, VERBS
from rainman_core.text.common_words import common_terms
from rainman_core.text.terms import terms

LONGEST_REMARK = 20  # words
_TOKEN = re.compile(r"\w(?:[\w.']{0,80}\w)?")
_CODE_NAME = re.compile(r"\d|[a-z][A-Z]|[A-Z]{2}[a-z]|\w[._]\w")
_WHEN = ("yesterday", "recently", "lately")
_SHORT_WORD = 3
_WEAK_WORD = 0.5


class Token(NamedTuple):
    stem: str
    clause: int
    sort: str  # of a value: "number" or "name"
    weight: float  # as evidence of a shared subject
    is_predicate: bool  # it may say something of a subject: a telling word, or "uses", "runs"

    @property
    def is_telling(self) -> bool:
        return self.weight == 1


@lru_cache(maxsize=64)  # a new text is held against each candidate in turn
def tokens(text: str) -> list[Token]:
    found = []
    for clause, part in enumerate(CLAUSE_END.split(text[:LONGEST].replace("’", "'"))):
        for place, word in enumerate(_TOKEN.findall(part)):
            plain, stems = word.lower(), terms(word)
            is_name = _CODE_NAME.search(word) or (place and stems and word[0].isupper())
            sort = "number" if word[0].isdigit() else "name" if is_name else ""
            is_framing = not stems or plain in CUES or plain in _WHEN
            is_weak = is_framing or stems[0] in common_terms() or plain in VERBS
            weight = _WEAK_WORD if is_weak else 1.0
            if not sort and len(word) <= _SHORT_WORD - (not is_weak):
                weight = 0.0
            is_predicate = weight == 1 or (not is_framing and plain.endswith(("s", "ed", "en")))
            found.append(Token(stems[0] if stems else plain, clause, sort, weight, is_predicate))
    return found


def subject_of(text: str) -> str:
    """A remark without its values, which would lead a search to whatever else holds them."""
    words = _TOKEN.findall(text[:LONGEST])
    plain = [word for word in words if not _CODE_NAME.search(word)]
    return " ".join(plain) if len(plain) < len(words) <= LONGEST_REMARK else ""


def closeness(new_text: str, old_text: str) -> float:
    """How much the two share. A word that any text might hold counts for half."""
    held = {token.stem for token in tokens(old_text)} | set(terms(old_text))
    return sum({each.stem: each.weight for each in tokens(new_text) if each.stem in held}.values())
