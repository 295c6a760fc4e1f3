"""Whether a text gives an older one another value, in whatever words.

No phrase is looked for. The evidence is a new number or name, an old one of the same sort, and a
subject that the two share while the new text says nothing else about it.
"""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from rainman_core.common_words import common_terms
from rainman_core.lifecycle.claims import CLAUSE_END, CUES, LONGEST, VERBS
from rainman_core.terms import terms

_TOKEN = re.compile(r"\w(?:[\w.']{0,80}\w)?")
_CODE_NAME = re.compile(r"\d|[a-z][A-Z]|[A-Z]{2}[a-z]|\w[._]\w")
_SENTENCE_END = re.compile(r"\n|(?<=[.!?]) (?=[A-Z])")
_FEW_SENTENCES = 2
_LONGEST_REMARK = 20  # words
_WHEN = ("yesterday", "recently", "lately")
_SHORT_WORD = 3
_WEAK_WORD = 0.5
_ENOUGH = 2.0
_MOST_ASIDES = 2
_RESTATED = 0.9
_LEAST_RESTATED = 4
_LEADING = {*terms("use run"), "is", "with"}  # what a value without capitals may follow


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
    return " ".join(plain) if len(plain) < len(words) <= _LONGEST_REMARK else ""


def closeness(new_text: str, old_text: str) -> float:
    """How much the two share. A word that any text might hold counts for half."""
    held = {token.stem for token in tokens(old_text)} | set(terms(old_text))
    return sum({each.stem: each.weight for each in tokens(new_text) if each.stem in held}.values())


def amends(new_text: str, old_text: str) -> bool:
    new = tokens(new_text)
    if _restates(new, tokens(old_text)):
        return True
    if len(new) > _LONGEST_REMARK or "\n" in new_text.strip():
        return False
    # A long text holds a few of anyone's words, so they have to meet in one sentence.
    sentences = _SENTENCE_END.split(old_text[:LONGEST])
    enough = _ENOUGH + (len(sentences) > _FEW_SENTENCES)
    return any(
        closeness(new_text, each) >= enough and _remarks_on(new, tokens(each), set(terms(old_text)))
        for each in sentences
    )


def is_repeated_in(fact: str, said: str, *, was_given: bool = False) -> bool:
    """Whether a sentence of `said` passes on a fact. One that `was_given` just now needs less."""
    values = {token.stem for token in tokens(fact) if token.sort}
    enough = 1.0 if was_given else max(_ENOUGH, closeness(fact, fact) / 2)
    return any(
        closeness(each, fact) >= enough and (not values or not values.isdisjoint(terms(each)))
        for each in _SENTENCE_END.split(said)
    )


def answers(remark: str, fact: str, said: str, objects: bool) -> bool:
    """Whether a remark puts another value for one that `said` has just taken from a fact.

    Unless the user `objects`, it must name the old value too.
    """
    new, old, heard = tokens(remark), tokens(fact), set(terms(said))
    held = heard | {token.stem for token in old}
    fresh = [at for at, token in enumerate(new) if token.stem not in held and token.is_telling]
    values = [at for at in fresh if new[at].sort]
    asides = set(fresh) - set(values)
    if len(new) > _LONGEST_REMARK or len(asides) > _MOST_ASIDES:
        return False
    if not values:  # "no, we use pnpm now" has the old text's verb and one word of its own
        return objects and len(asides) == 1 and _follows_the_same_word(new, old, min(asides))
    value = new[values[0]]
    was = {token.stem for token in old if token.sort == value.sort and token.stem in heard}
    if not was or len({new[at].stem for at in values}) > 1:
        return False
    if any(token.stem in was for token in new) and closeness(remark, fact) < _ENOUGH:
        return True
    return objects and not (
        _counts_something_else(new, values[0], old) or _has_own_predicate(new, values[0], held)
    )


def _follows_the_same_word(new: list[Token], old: list[Token], at: int) -> bool:
    said = {token.stem for token in new}
    return bool(at) and any(
        token.stem == new[at - 1].stem and after.is_telling and after.stem not in said
        for token, after in pairwise(old)
        if token.stem in _LEADING
    )


def _restates(new: list[Token], old: list[Token]) -> bool:
    """The old text runs through the new one, but for one value."""
    stems = [token.stem for token in new]
    own = [token.stem for token in old]
    if len(own) < _LEAST_RESTATED or sum(stem in stems for stem in own) < len(own) / 2:
        return False
    from rapidfuzz.distance import LCSseq

    lost, gained = set(), set()
    for edit in LCSseq.editops(own, stems):
        if edit.tag == "delete":
            lost.add(old[edit.src_pos])
        else:
            gained.add(new[edit.dest_pos])
    values = {token.stem for token in lost if token.sort}
    sorts = {token.sort for token in lost if token.sort}
    words = {token for token in lost if not token.sort}
    return (
        len(values) == 1
        and len(words) <= (1 - _RESTATED) * len(old)
        and any(token.sort in sorts and token.stem not in values for token in gained)
    )


def _remarks_on(new: list[Token], old: list[Token], parts: set[str]) -> bool:
    """A few of the old text's words, one new value, and next to nothing else."""
    whole = {token.stem for token in old}
    held = whole | parts
    fresh = [at for at, token in enumerate(new) if token.sort and token.stem not in whole]
    fresh = [at for at in fresh if new[at].stem not in held] or fresh
    if len({new[at].stem for at in fresh}) != 1:
        return False
    value = new[fresh[0]]
    if not any(token.sort == value.sort for token in old):
        return False
    asides = {at for at, t in enumerate(new) if t.is_telling and t.stem not in held} - set(fresh)
    if len(asides) > _MOST_ASIDES:
        return False
    if _has_other_subject(new, old, asides) or _is_scattered(new, held, asides):
        return False
    beside = new[max(fresh[0] - 3, 0) : fresh[0] + 4]
    names_old_value = any(token.sort == value.sort and token.stem in whole for token in beside)
    return not _counts_something_else(new, fresh[0], old) and (
        names_old_value or not _has_own_predicate(new, fresh[0], held)
    )


def _is_scattered(new: list[Token], held: set[str], asides: set[int]) -> bool:
    """A subject's words stand together. Chance likenesses lie among other words."""
    shared = [at for at, t in enumerate(new) if t.stem in held and t.is_telling and not t.sort]
    return bool(shared) and any(shared[0] < at < shared[-1] for at in asides)


def _counts_something_else(new: list[Token], value: int, old: list[Token]) -> bool:
    """As "4 workers" does, where the old text has "30 seconds"."""
    number, *rest = new[value : value + 2]
    units = {unit.stem for token, unit in pairwise(old) if token.sort == "number"}
    return number.sort == "number" and any(
        unit.clause == number.clause and unit.is_predicate and unit.stem not in units
        for unit in rest
    )


def _has_other_subject(new: list[Token], old: list[Token], asides: set[int]) -> bool:
    """As "the production database" is to "the staging database"."""
    said = {token.stem for token in new}
    qualified = {
        after.stem
        for token, after in pairwise(old)
        if token.is_telling and token.stem not in said and not after.sort
    }
    return any(
        new[at + 1].stem in qualified and new[at + 1].clause == new[at].clause
        for at in asides
        if at + 1 < len(new) and (not at or new[at - 1].stem in ("the", "our", "a"))
    )


def _has_own_predicate(new: list[Token], value: int, held: set[str]) -> bool:
    """As in "the worker has 4 threads": a word of its own ties the value to the subject."""
    clause = [at for at, token in enumerate(new) if token.clause == new[value].clause]
    own = {at for at in clause if new[at].stem not in held and new[at].is_predicate} - {value}
    subject = [at for at in clause if new[at].stem in held and new[at].weight]
    nearest = min(subject, key=lambda at: abs(at - value), default=value)
    start, end = sorted((value, nearest))
    is_labelled = value - 1 in own and new[value - 1].is_telling
    return is_labelled or value + 1 in own or any(start < at < end for at in own)
