"""Whether a text gives an older one another value, in whatever words.

No phrase is looked for. The evidence is a new number or name, an old one of the same sort, and a
subject that the two share while the new text says nothing else about it.
"""

from __future__ import annotations

import re
from itertools import pairwise

from rainman_core.language.compare.claims import LONGEST, LONGEST_REMARK, Word, claim, closeness
from rainman_core.text.terms import terms

_SENTENCE_END = re.compile(r"\n|(?<=[.!?]) (?=[A-Z])")
_FEW_SENTENCES = 2
_ENOUGH = 2.0
_MOST_ASIDES = 2
_BESIDE = 3
_RESTATED = 0.9
_LEAST_RESTATED = 4
_LEADING = {*terms("use run"), "is", "with"}  # what a value without capitals may follow


def amends(new_text: str, old_text: str) -> bool:
    new = claim(new_text).pieces
    if _restates(new, claim(old_text).pieces):
        return True
    if len(new) > LONGEST_REMARK or "\n" in new_text.strip():
        return False
    # A long text holds a few of anyone's words, so they have to meet in one sentence.
    sentences = _SENTENCE_END.split(old_text[:LONGEST])
    enough = _ENOUGH + (len(sentences) > _FEW_SENTENCES)
    return any(
        closeness(new_text, each) >= enough
        and _remarks_on(new, claim(each).pieces, set(terms(old_text)))
        for each in sentences
    )


def names_both_values(new_text: str, old_text: str) -> bool:
    """Surer than `amends`: the old text is said over again, or its value named beside the new."""
    new, old = claim(new_text).pieces, claim(old_text).pieces
    whole = {word.stem for word in old}
    fresh = [at for at, word in enumerate(new) if word.sort and word.stem not in whole]
    return _restates(new, old) or any(_names_old_value(new, at, whole) for at in fresh)


def is_repeated_in(fact: str, said: str, *, was_given: bool = False) -> bool:
    """Whether a sentence of `said` passes on a fact. One that `was_given` just now needs less."""
    values = {word.stem for word in claim(fact).pieces if word.sort}
    enough = 1.0 if was_given else max(_ENOUGH, closeness(fact, fact) / 2)
    return any(
        closeness(each, fact) >= enough and (not values or not values.isdisjoint(terms(each)))
        for each in set(_SENTENCE_END.split(said))
    )


def answers(remark: str, fact: str, said: str, objects: bool) -> bool:
    """Whether a remark puts another value for one that `said` has just taken from a fact.

    Unless the user `objects`, it must name the old value or the subject.
    """
    new, old, heard = claim(remark).pieces, claim(fact).pieces, set(terms(said))
    held = heard | {word.stem for word in old}
    fresh = [at for at, word in enumerate(new) if word.stem not in held and word.is_telling]
    values = [at for at in fresh if new[at].sort]
    asides = set(fresh) - set(values)
    if len(new) > LONGEST_REMARK or len(asides) > _MOST_ASIDES:
        return False
    if not values:  # "no, we use pnpm now" has the old text's verb and one word of its own
        return objects and len(asides) == 1 and _follows_the_same_word(new, old, min(asides))
    value = new[values[0]]
    was = {word.stem for word in old if word.sort == value.sort and word.stem in heard}
    if not was or len({new[at].stem for at in values}) > 1:
        return False
    if _names_old_value(new, values[0], was):
        return True
    return (objects or closeness(remark, fact) > 1) and not (
        _counts_something_else(new, values[0], old) or _has_own_predicate(new, values[0], held)
    )


def _follows_the_same_word(new: list[Word], old: list[Word], at: int) -> bool:
    said = {word.stem for word in new}
    return bool(at) and any(
        word.stem == new[at - 1].stem and after.is_telling and after.stem not in said
        for word, after in pairwise(old)
        if word.stem in _LEADING
    )


def _restates(new: list[Word], old: list[Word]) -> bool:
    """The old text runs through the new one, but for one value."""
    stems = [word.stem for word in new]
    own = [word.stem for word in old]
    if len(own) < _LEAST_RESTATED or sum(stem in stems for stem in own) < len(own) / 2:
        return False
    from rapidfuzz.distance import LCSseq

    lost, gained = set(), set()
    for edit in LCSseq.editops(own, stems):
        if edit.tag == "delete":
            lost.add(old[edit.src_pos])
        else:
            gained.add(new[edit.dest_pos])
    values = {word.stem for word in lost if word.sort}
    sorts = {word.sort for word in lost if word.sort}
    words = {word.stem for word in lost if not word.sort}
    return (
        len(values) == 1
        and len(words) <= (1 - _RESTATED) * len(old)
        and any(word.sort in sorts and word.stem not in values for word in gained)
    )


def _remarks_on(new: list[Word], old: list[Word], parts: set[str]) -> bool:
    """A few of the old text's words, one new value, and next to nothing else."""
    whole = {word.stem for word in old}
    held = whole | parts
    fresh = [at for at, word in enumerate(new) if word.sort and word.stem not in whole]
    fresh = [at for at in fresh if new[at].stem not in held] or fresh
    if len({new[at].stem for at in fresh}) != 1:
        return False
    value = new[fresh[0]]
    if not any(word.sort == value.sort for word in old):
        return False
    asides = {at for at, t in enumerate(new) if t.is_telling and t.stem not in held} - set(fresh)
    if len(asides) > _MOST_ASIDES:
        return False
    if _has_other_subject(new, old, asides) or _is_scattered(new, held, asides):
        return False
    return not _counts_something_else(new, fresh[0], old) and (
        _names_old_value(new, fresh[0], whole) or not _has_own_predicate(new, fresh[0], held)
    )


def _names_old_value(new: list[Word], value: int, old_stems: set[str]) -> bool:
    beside = new[max(value - _BESIDE, 0) : value + _BESIDE + 1]
    return any(word.sort == new[value].sort and word.stem in old_stems for word in beside)


def _is_scattered(new: list[Word], held: set[str], asides: set[int]) -> bool:
    """A subject's words stand together. Chance likenesses lie among other words."""
    shared = [at for at, t in enumerate(new) if t.stem in held and t.is_telling and not t.sort]
    return bool(shared) and any(shared[0] < at < shared[-1] for at in asides)


def _counts_something_else(new: list[Word], value: int, old: list[Word]) -> bool:
    """As "4 workers" does, where the old text has "30 seconds"."""
    number, *rest = new[value : value + 2]
    units = {unit.stem for word, unit in pairwise(old) if word.sort == "number"}
    return number.sort == "number" and any(
        unit.clause == number.clause and unit.is_predicate and unit.stem not in units
        for unit in rest
    )


def _has_other_subject(new: list[Word], old: list[Word], asides: set[int]) -> bool:
    """As "the production database" is to "the staging database"."""
    said = {word.stem for word in new}
    qualified = {
        after.stem
        for word, after in pairwise(old)
        if word.is_telling and word.stem not in said and not after.sort
    }
    return any(
        new[at + 1].stem in qualified and new[at + 1].clause == new[at].clause
        for at in asides
        if at + 1 < len(new) and (not at or new[at - 1].stem in ("the", "our", "a"))
    )


def _has_own_predicate(new: list[Word], value: int, held: set[str]) -> bool:
    """As in "the worker has 4 threads": a word of its own ties the value to the subject."""
    clause = [at for at, word in enumerate(new) if word.clause == new[value].clause]
    own = {at for at in clause if new[at].stem not in held and new[at].is_predicate} - {value}
    subject = [at for at in clause if new[at].stem in held and new[at].weight]
    nearest = min(subject, key=lambda at: abs(at - value), default=value)
    start, end = sorted((value, nearest))
    is_labelled = value - 1 in own and new[value - 1].is_telling
    return is_labelled or value + 1 in own or any(start < at < end for at in own)
