"""Other ways in which the store may write a query's words, such as "namenode" for "name node"."""

from __future__ import annotations

from itertools import pairwise

from rainman_core.text.terms import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from rainman_core.search.query import Query

    _Variants = Iterator[tuple[str, str]]  # each with the query's term that it stands for

RESPELT_WEIGHT = 0.9
JOINED_WEIGHT = 0.7
BEGINNING_WEIGHT = 0.3
_BRITISH = {"our": "or", "ise": "ize", "isa": "iza", "isi": "izi", "yse": "yze", "ogue": "og"}
_RESPELLINGS = [*_BRITISH.items(), *((new, old) for old, new in _BRITISH.items())]
_SHORTEST_ROOT = 3
_SHORTEST_BEGINNING = 4
_LONGEST_ENDING = 4
_WEIGHTIEST = 12
_WORDS_READ = 60
_SCANNED_TERMS = 30


def add_variants(query: Query) -> None:
    words = [word.strip(".,?!") for word in query.text.lower().split()[:_WORDS_READ]]
    query.also_search(dict(_respelt(query, words)), RESPELT_WEIGHT)
    query.also_search(dict(_joined(query, words)), JOINED_WEIGHT, may_be_rarer=True)
    query.also_search(dict(_sharing_a_beginning(query)), BEGINNING_WEIGHT)


def _respelt(query: Query, words: list[str]) -> _Variants:
    for word in words:
        for old, new in _RESPELLINGS:
            if (at := word.rfind(old)) >= _SHORTEST_ROOT:
                own, other = terms(word), terms(word[:at] + new + word[at + len(old) :])
                if len(own) == len(other) == 1 and own[0] in query.emphasis:
                    yield other[0], own[0]


def _joined(query: Query, words: list[str]) -> _Variants:
    """Each two words as one, which stands for the lighter of them."""
    for first, second in pairwise(words):
        if (first + second).isalnum():
            parts = [term for term in terms(f"{first} {second}") if term in query.emphasis]
            for whole in terms(first + second)[:1] if len(parts) == 2 else ():
                yield whole, min(parts, key=query.emphasis.__getitem__)


def _sharing_a_beginning(query: Query) -> _Variants:
    """Such as "config" and "configur", which the stemmer keeps apart."""
    typed = [term for term in query.weights if term in query.emphasis]
    for term in sorted(typed, key=query.weights.__getitem__)[-_WEIGHTIEST:]:
        if len(term) >= _SHORTEST_BEGINNING and term.isalpha():
            ends = range(max(_SHORTEST_BEGINNING, len(term) - _LONGEST_ENDING), len(term))
            for other in [
                *(term[:end] for end in ends),
                *query.starting_with(term, _SCANNED_TERMS),
            ]:
                if other.isalpha() and len(other) <= len(term) + _LONGEST_ENDING:
                    yield other, term
