"""What is asked for: terms and their weights, from counts summed over the layers."""

from __future__ import annotations

import math
from collections import Counter

from rainman_core.search.emphasis import emphasis, is_stack_trace
from rainman_core.text.common_words import common_terms
from rainman_core.text.terms import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from rainman_core.store.store import Layer

MAX_CHARACTERS = 20_000
_RARITY_POWER = 1.15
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
        damp_names: bool = True,
    ) -> None:
        self.layers = layers
        self.text = text[:MAX_CHARACTERS].strip()
        self.files = files
        self.keys = keys
        self.size = sum(layer.index.postings.size() for layer in layers)
        self.is_trace = is_stack_trace(self.text)
        self.emphasis = emphasis(
            "\n".join([self.text, *files]), is_prose=not self.is_trace, damp_names=damp_names
        )
        self.greatest_rarity = math.log((self.size + _ASSUMED_DOCUMENTS + 1) / 1.5)
        self.guesses: dict[str, str] = {}  # a word that the store lacks -> the term taken for it
        self._weigh()

    def count(self, wanted: Iterable[str]) -> dict[str, int]:
        """How many memories hold each of the terms that any holds."""
        return _summed(layer.index.postings.frequencies(wanted) for layer in self.layers)

    def rarity(self, term: str) -> float:
        """Inverse document frequency."""
        holders = self.frequencies.get(term, 0) + 0.5
        if term in common_terms():
            holders += _ASSUMED_DOCUMENTS * _ASSUMED_SHARE
        return math.log((self.size + _ASSUMED_DOCUMENTS + 1) / holders)

    def coverage(self, matched: Iterable[str]) -> float:
        """The part of all that was asked, known to the store or not, that these terms make up."""
        return sum(self.importances[term] for term in matched) / self._asked

    def take_for(self, word: str, term: str) -> None:
        """Search for `term` in place of a word that the store lacks, with less weight."""
        self.guesses[word] = term
        stress = self.emphasis.pop(terms(word)[0])
        self.emphasis.setdefault(term, _GUESS_WEIGHT * stress)
        self._weigh()

    def _weigh(self) -> None:
        self.by_layer = {
            layer: layer.index.postings.frequencies(self.emphasis) for layer in self.layers
        }
        self.frequencies = _summed(self.by_layer.values())
        self.importances: dict[str, float] = {
            term: stress * self.rarity(term) ** _RARITY_POWER
            for term, stress in self.emphasis.items()
        }
        self._asked = sum(self.importances.values())
        known = sum(self.importances[term] for term in self.frequencies)
        self.weights = {term: self.importances[term] / known for term in self.frequencies}


def _summed(by_layer: Iterable[dict[str, int]]) -> dict[str, int]:
    total: Counter[str] = Counter()
    for counts in by_layer:
        total.update(counts)
    return total
