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
_LANGUAGE_MARK = "@"  # see text/languages.py, which a store without one never imports
_MOST_LANGUAGES = 40
_MOST_STEMMED = 300  # words times languages, so that a long prompt costs no more
_TERMS_THAT_SHOW_LANGUAGE = 4  # in longer English, only a word that the store lacks may be foreign
# A store of three cannot tell "use" from "pgbouncer". So every store counts as if it also held
# this many memories of ordinary text, in a share of which each common word occurs.
_ASSUMED_DOCUMENTS = 100
_ASSUMED_SHARE = 0.15


class Query:
    """`weights` holds the terms that the store knows, which sum to 1, and then their variants."""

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
        self._stems = self._stems_in_other_languages()
        self._weigh()

    def starting_with(self, prefix: str, limit: int) -> dict[str, int]:
        """As `count`, for the first terms with this beginning."""
        found = _summed(
            each.index.postings.terms_starting_with(prefix, limit) for each in self.layers
        )
        return {term: count for term, count in found.items() if ":" not in term}  # not "polish:baz"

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

    def also_search(
        self, variants: dict[str, str], share: float, *, may_be_rarer: bool = False
    ) -> None:
        """Each variant gets a share of the weight of the term that it stands for."""
        new = [each for each in variants if not (each in self.emphasis or each in self.weights)]
        counts = {layer: layer.index.postings.frequencies(new) for layer in self.layers}
        for layer, held in counts.items():
            self.by_layer[layer] |= held
        for variant, count in _summed(counts.values()).items():
            term, self.frequencies[variant] = variants[variant], count
            rarity = min(self.rarity(variant), math.inf if may_be_rarer else self.rarity(term))
            self.importances[variant] = share * self.emphasis[term] * rarity**_RARITY_POWER
            weight = self.importances[variant] / (self._known or self._asked)
            self.weights[variant] = self.lookups[variant] = weight

    def by_term(self, gains: dict[str, float]) -> dict[str, float]:
        """From `lookups` to `weights`: a word counts once, as typed or by its best stem."""
        for stem in sorted(self._stems.keys() & gains.keys()):
            strength = gains.pop(stem) / self.lookups[stem]
            for term in self._stems[stem]:
                gains[term] = max(gains.get(term, 0.0), strength * self.weights[term])
        return gains

    def _stems_in_other_languages(self) -> dict[str, set[str]]:
        marks = self.starting_with(_LANGUAGE_MARK, _MOST_LANGUAGES)
        if not marks:
            return {}
        from rainman_core.text.languages import languages_of, stems

        text = self.text
        if len(self.emphasis) > _TERMS_THAT_SHOW_LANGUAGE and not languages_of(text):
            known = self.count(self.emphasis).keys()
            text = " ".join(word for word in text.split() if known.isdisjoint(terms(word)))
        likeliest = sorted(marks, key=marks.__getitem__, reverse=True)
        found = stems(text, [mark[1:] for mark in likeliest], most=_MOST_STEMMED)
        asked = {stem: found[stem] & self.emphasis.keys() for stem in self.count(found)}
        return {stem: plain for stem, plain in asked.items() if plain}

    def _weigh(self) -> None:
        wanted = [*self.emphasis, *self._stems]
        self.by_layer = {layer: layer.index.postings.frequencies(wanted) for layer in self.layers}
        self.frequencies = _summed(self.by_layer.values())
        for stem, plain in self._stems.items():
            count = self.frequencies.pop(stem, 1)
            for term in plain:
                self.frequencies[term] = max(self.frequencies.get(term, 0), count)
        self.importances: dict[str, float] = {
            term: stress * self.rarity(term) ** _RARITY_POWER
            for term, stress in self.emphasis.items()
        }
        self._asked = sum(self.importances.values())
        self._known = sum(self.importances[term] for term in self.frequencies)
        self.weights = {term: self.importances[term] / self._known for term in self.frequencies}
        # What is looked up in the index.
        self.lookups = self.weights | {
            stem: max(map(self.weights.__getitem__, plain)) for stem, plain in self._stems.items()
        }


def _summed(by_layer: Iterable[dict[str, int]]) -> dict[str, int]:
    total: Counter[str] = Counter()
    for counts in by_layer:
        total.update(counts)
    return total
