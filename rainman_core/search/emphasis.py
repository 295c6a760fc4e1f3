"""How much the asker stresses each term, whatever the store holds."""

from __future__ import annotations

import math
import re

from rainman_core.text.terms import terms

_REPEAT_WEIGHT = 0.6
_FIRST_LINE_BONUS = 0.5
_LONGEST_FIRST_LINE = 200
_OPENING_WORDS = 14
_NUMBER_WEIGHT = 0.3
_NAME_DAMPING = 0.25
# As Java, JavaScript, .NET, Python, Ruby, Rust, PHP and gdb print one.
_FRAME_STARTS = ("at ", 'File "', "from ", "--> ", "#0 ")
_PLACE_IN_CODE = r"\w(?::|\(|\", line |:line )\d|\(\w+ (?:Method|Source)\)"
_LONGEST_FRAME = 400


def emphasis(text: str, *, is_prose: bool, damp_names: bool) -> dict[str, float]:
    """A term counts for more if it is repeated and, in prose, if it is early or on the first line.

    One name such as `pytest.mark.skipIf` gives many terms, and would outvote the words around it.
    With `damp_names`, each of its terms counts for a little less.
    """
    counts: dict[str, int] = {}
    places: dict[str, int] = {}
    shares: dict[str, float] = {}
    words = [(word, found) for word in text.split() if (found := terms(word))]
    for place, (word, found) in enumerate(words):
        # In a script without spaces, a run of characters is a phrase and no name.
        is_name = len(found) > 1 and word.isascii()
        share = len(set(found)) ** -_NAME_DAMPING if is_name and damp_names else 1.0
        for term in found:
            if term in counts:
                counts[term] += 1
                shares[term] = max(shares[term], share)
            else:
                counts[term], places[term], shares[term] = 1, place, share
    first_line = first_line_terms(text)
    weights = {}
    for term, count in counts.items():
        weight = shares[term] * (1 + _REPEAT_WEIGHT * math.log(count))
        if is_prose:
            weight *= 1 + _OPENING_WORDS / (_OPENING_WORDS + places[term])
            weight *= 1 + _FIRST_LINE_BONUS * (term in first_line)
        weights[term] = weight * _NUMBER_WEIGHT if is_number(term) else weight
    return weights


def first_line_terms(text: str) -> set[str]:
    return set(terms(text.partition("\n")[0][:_LONGEST_FIRST_LINE]))


def is_stack_trace(text: str) -> bool:
    """Whether the second line is already a frame. Such a text has no title and no preamble."""
    second = text.partition("\n")[2].lstrip().partition("\n")[0][:_LONGEST_FRAME]
    return second.startswith(_FRAME_STARTS) and bool(re.search(_PLACE_IN_CODE, second))


def is_number(term: str) -> bool:
    return not term.strip("0123456789.-/")
