"""The bar for unasked recall, where a wrong memory costs more than a missing one.

A score cannot tell a match from an accident, since the best of any store scores something. These
can: how much of the prompt a memory covers, how many rare words the two share, and how far the
memory stands above the rest. `python -m eval.pushing` measures the result.
"""

from __future__ import annotations

from rainman_core.search.emphasis import is_number
from rainman_core.search.matching import Matches
from rainman_core.search.query import Query
from rainman_core.search.recall import HOOK_CANDIDATES, POSTINGS, best_hits
from rainman_core.text.common_words import common_terms
from rainman_core.text.terms import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.model.filters import Filter
    from rainman_core.search.hit import Hit
    from rainman_core.search.matching import Match
    from rainman_core.store.store import Store

BAR = 0.155
MOST_HITS = 3
MAX_PROMPT = 4_000
SENTENCE_SHARE = 0.45
_STORE_SIZE_POWER = 0.09  # a larger store has better accidents
_CROWD_EFFECT = 0.5
_WEAK_WORD = 0.3
_PART_OF_WORD = 0.25  # for each further term of one word, as in getUserById
# Beside a sure hit, another needs only these shares of the bar and of the best relevance.
_COMPANION_BAR = 0.5
_COMPANION_RELEVANCE = 0.65


def sure_hits(store: Store, prompt: str, where: Filter) -> list[Hit]:
    """The few memories that clearly bear on a prompt, and usually none. This is no use of them."""
    if common_terms().issuperset(terms(prompt[:MAX_PROMPT])):
        return []
    return store.searching(lambda: _sure_hits(store, prompt[:MAX_PROMPT], where))


def _sure_hits(store: Store, prompt: str, where: Filter) -> list[Hit]:
    # Where most prompts have no answer at all, a shared name is the best sign of one.
    query = Query(store.layers_for(where), prompt, damp_names=False)
    matches = Matches(query, where)
    matches.search(HOOK_CANDIDATES, POSTINGS, thorough=False)
    best = matches.best(MOST_HITS + 1)
    if not best:
        return []
    crowd = best.pop().relevance / best[0].relevance if len(best) > MOST_HITS else 0.0
    stretches = _stretches(prompt)
    sureness = {match: _sureness(query, stretches, match) for match in best}
    if max(sureness.values()) * (1 - _CROWD_EFFECT * crowd) < BAR:
        return []
    least = min(
        _COMPANION_RELEVANCE * best[0].relevance, max(best, key=sureness.__getitem__).relevance
    )
    sure = [m for m in best if sureness[m] >= _COMPANION_BAR * BAR and m.relevance >= least]
    return best_hits(store, query, sure, MOST_HITS, store.env.now(), store.env.settings["scoring"])


class _Stretch:
    """A sentence or a whole prompt: each of its words as that word's terms."""

    def __init__(self, words: set[tuple[str, ...]]) -> None:
        self.terms = {term for word in words for term in word}
        self.plain = {word[0] for word in words if len(word) == 1}
        self.names = [sorted(word) for word in words if len(word) > 1]


def _stretches(prompt: str) -> list[_Stretch]:
    """The whole prompt, and then each sentence."""
    sentences: list[set[tuple[str, ...]]] = []
    for line in prompt.splitlines():
        sentences.append(set())
        for word in line.split():
            found = terms(word)
            # Where a script has no spaces, each pair of characters stands for a word.
            sentences[-1].update([tuple(found)] if word.isascii() else zip(found))
            if word.endswith((".", "?", "!")):
                sentences.append(set())
    return [_Stretch(words) for words in [set().union(*sentences), *filter(None, sentences)]]


def _sureness(query: Query, stretches: list[_Stretch], match: Match) -> float:
    """For the whole prompt or, with a discount, for the one sentence that the memory bears on."""
    overlap = _Overlap(query, match)
    support = overlap.support(stretches[0], least_words=1)
    for sentence in stretches[1:]:
        support = max(support, SENTENCE_SHARE * overlap.support(sentence, least_words=2))
    return float(support / query.size**_STORE_SIZE_POWER)


class _Overlap:
    """What a prompt and one memory share. A word that no other memory holds is worth the most."""

    def __init__(self, query: Query, match: Match) -> None:
        self._query = query
        self._strengths = {term: gain / query.weights[term] for term, gain in match.terms.items()}
        self._telling = {term for term in match.terms if not is_number(term)} - common_terms()
        self._worth = {
            term: strength * query.rarity(term) * (1 if term in self._telling else _WEAK_WORD)
            for term, strength in self._strengths.items()
        }

    def support(self, stretch: _Stretch, least_words: int) -> float:
        """Coverage of the stretch, times the evidence in it."""
        if len(stretch.terms & self._telling) < least_words:
            return 0.0
        query, worth = self._query, self._worth
        shared = stretch.terms.intersection(worth)
        heads = shared & stretch.plain
        for name in stretch.names:
            if not shared.isdisjoint(name):
                heads.add(max(filter(shared.__contains__, name), key=worth.__getitem__))
        if len(heads & self._telling) < least_words:
            return 0.0
        evidence = sum(worth[term] * (1 if term in heads else _PART_OF_WORD) for term in shared)
        covered = sum(query.importances[term] * self._strengths[term] for term in shared)
        coverage = covered / sum(query.importances.get(term, 0.0) for term in stretch.terms)
        return coverage * evidence / query.greatest_rarity
