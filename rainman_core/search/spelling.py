"""Guesses for the words of a short query that no memory holds."""

from __future__ import annotations

from rainman_core.text.common_words import common_terms
from rainman_core.text.stemmer import stem
from rainman_core.text.terms import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.search.query import Query

_LONGEST_QUERY = 12  # terms; a longer query has enough other words to go on
_MAX_GUESSES = 3
_SHORTEST_WORD = 5  # shorter words are one slip away from too many others
_SHORTEST_BEGINNING = 4
_SHORTEST_FOR_FIRST_LETTER = 8
_SHORTEST_FOR_TWO_SLIPS = 8
_LONGEST_WORD = 30
_SUFFIX_LETTERS = 6
_SCANNED_TERMS = 2_000
_LETTERS = "abcdefghijklmnopqrstuvwxyz"


def correct(query: Query) -> None:
    """Take a close spelling, or a longer word with the same beginning, for each unknown word."""
    if len(query.emphasis) > _LONGEST_QUERY:
        return
    for word, term in _unknown_words(query)[:_MAX_GUESSES]:
        options = _one_slip_away(query, word, term) or _completions(query, word, term)
        if not options and not query.frequencies:
            options = _two_slips_away(query, word, term)
        if options:
            query.take_for(word, max(sorted(options), key=options.__getitem__))


def _unknown_words(query: Query) -> list[tuple[str, str]]:
    unknown = {}
    for chunk in query.text.split():
        word = chunk.strip("\"'`()[],.:;?!")
        is_word = word.replace("_", "").isalpha() and len(word) <= _LONGEST_WORD
        if is_word and (found := terms(word)):
            term = found[0]
            if term not in query.frequencies and term not in common_terms():
                unknown[term] = word
    return [(word, term) for term, word in unknown.items()]


def _one_slip_away(query: Query, word: str, term: str) -> dict[str, int]:
    """Looking up every slip costs the same in any store, and needs no library loaded."""
    if len(word) < _SHORTEST_WORD:
        return {}
    letters = _LETTERS if term.isascii() else _alphabet_of(term)
    # With another first letter, a short word is mostly another word.
    first = 0 if len(word) >= _SHORTEST_FOR_FIRST_LETTER else 1
    options = _slips(term, letters, start=first) if len(term) >= _SHORTEST_WORD else set()
    # A slip near the end can hide the suffix from the stemmer, so there the word itself is mended.
    start = max(1, len(word) - _SUFFIX_LETTERS)
    options.update(map(stem, _slips(word.casefold(), letters, start=start)))
    return query.count([option for option in options if len(option) >= _SHORTEST_BEGINNING])


def _slips(word: str, letters: str, *, start: int) -> set[str]:
    """A letter dropped, added, changed or swapped with the next, from `start` on."""
    found = {word[1] + word[0] + word[2:]}
    for at in range(start, len(word) + 1):
        head, tail = word[:at], word[at:]
        found.update((head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]))
        found.update([head + letter + rest for letter in letters for rest in (tail, tail[1:])])
    return found


def _alphabet_of(term: str) -> str:
    cyrillic = "абвгдежзийклмнопрстуфхцчшщъыьэюя"
    return cyrillic if term[0] in cyrillic else "".join(set(term))


def _completions(query: Query, word: str, term: str) -> dict[str, int]:
    # Only the term has lost its accents, as those of the store have.
    beginning = word.casefold() if word.isascii() else term
    is_one_character_word = len(word) == 1 and word >= "\u3400"
    if len(beginning) < _SHORTEST_BEGINNING and not is_one_character_word:
        return {}
    return query.starting_with(beginning, _SCANNED_TERMS)


def _two_slips_away(query: Query, word: str, term: str) -> dict[str, int]:
    """The last resort, since importing rapidfuzz takes longer than the rest of a recall."""
    is_long = len(word) >= _SHORTEST_FOR_TWO_SLIPS
    known = query.starting_with(term[:2], _SCANNED_TERMS) if is_long else {}
    if not known:
        return {}
    from rapidfuzz.distance import OSA

    long_enough = (other for other in known if len(other) > _SHORTEST_WORD)
    return {other: known[other] for other in long_enough if OSA.distance(term, other) <= 2}
