"""What is asked for: terms and their weights, from counts summed over the layers."""

from __future__ import annotations

import math
from collections import Counter

from rainman_core.common_words import common_terms
from rainman_core.terms import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from rainman_core.store.layers import Layer

MAX_CHARACTERS = 20_000
_RARITY_POWER = 1.15
_REPEAT_WEIGHT = 0.6
_FIRST_LINE_BONUS = 0.5
_OPENING_TERMS = 20
_NUMBER_WEIGHT = 0.3
_GUESS_WEIGHT = 0.7
# A store of three cannot tell "use" from "pgbouncer". So every store counts as if it also held
# this many memories of ordinary text, in a share of which each common word occurs.
_ASSUMED_DOCUMENTS = 100
_ASSUMED_SHARE = 0.15


class Query:
    """`weights` holds the terms that the store knows, and sums to 1."""

    def __init__(
        self,
        layers: Sequence[Layer],
        text: str,
        *,
        files: Sequence[str] = (),
        keys: Sequence[str] = (),
    ) -> None:
        self.layers = layers
        self.text = text[:MAX_CHARACTERS].strip()
        self.files = files
        self.keys = keys
        self.size = sum(layer.index.postings.size() for layer in layers)
        self.emphasis = _emphasis("\n".join([self.text, *files]))
        self.frequencies = self.count(self.emphasis)
        self.guesses: dict[str, str] = {}  # a word that the store lacks -> the term taken for it
        self.weights = self._weigh()

    def count(self, wanted: Iterable[str]) -> dict[str, int]:
        """How many memories hold each of the terms that any holds."""
        counts: Counter[str] = Counter()
        for layer in self.layers:
            counts.update(layer.index.postings.frequencies(wanted))
        return counts

    def rarity(self, term: str) -> float:
        """Inverse document frequency."""
        holders = self.frequencies.get(term, 0) + 0.5
        if term in common_terms():
            holders += _ASSUMED_DOCUMENTS * _ASSUMED_SHARE
        return math.log((self.size + _ASSUMED_DOCUMENTS + 1) / holders)

    def importance(self, term: str) -> float:
        return float(self.emphasis[term] * self.rarity(term) ** _RARITY_POWER)

    def coverage(self, matched: Iterable[str]) -> float:
        """The part of all that was asked, known to the store or not, that these terms make up."""
        return sum(map(self.importance, matched)) / self._asked if self._asked else 0.0

    def take_for(self, word: str, term: str) -> None:
        """Search for `term` in place of a word that the store lacks, with less weight."""
        self.guesses[word] = term
        for unknown in self.emphasis.keys() & terms(word):
            self.emphasis.setdefault(term, _GUESS_WEIGHT * self.emphasis.pop(unknown))
        self.frequencies = self.count(self.emphasis)
        self.weights = self._weigh()

    def _weigh(self) -> dict[str, float]:
        importances = {term: self.importance(term) for term in self.emphasis}
        self._asked = sum(importances.values())
        known = sum(importances[term] for term in self.frequencies)
        return {term: importances[term] / known for term in self.frequencies}


def _emphasis(text: str) -> dict[str, float]:
    """A term counts for more if it is repeated, early or on the first line."""
    sequence = terms(text)
    first_line = set(terms(text.partition("\n")[0][:200]))
    counts = Counter(sequence)
    emphasis: dict[str, float] = {}
    for position, term in enumerate(sequence):
        if term not in emphasis:
            weight = 1 + _REPEAT_WEIGHT * math.log(counts[term])
            weight *= 1 + _OPENING_TERMS / (_OPENING_TERMS + position)
            weight *= 1 + _FIRST_LINE_BONUS * (term in first_line)
            emphasis[term] = weight if term.strip("0123456789.-/") else weight * _NUMBER_WEIGHT
    return emphasis
