"""The bar for unasked recall, where a wrong memory costs more than a missing one.

A score cannot tell a match from an accident, since the best of any store scores something. These
can: how much of the prompt a memory covers, how many rare words the two share, and how far the
memory stands above the rest. `python -m eval.pushing` measures the result.
"""

from __future__ import annotations

from rainman_core.common_words import common_terms
from rainman_core.search.emphasis import is_number
from rainman_core.search.matching import Matches
from rainman_core.search.query import Query
from rainman_core.search.recall import best_hits
from rainman_core.terms import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.engine import Engine
    from rainman_core.filters import Filter
    from rainman_core.search.hit import Hit
    from rainman_core.search.matching import Match

BAR = 0.155
MOST_HITS = 3
MAX_PROMPT = 4_000
SENTENCE_SHARE = 0.45
_CANDIDATES = 16
_BUDGET = 2_000
_STORE_SIZE_POWER = 0.09  # a larger store has better accidents
_CROWD_EFFECT = 0.5
_EPISODE_DOUBT = 1.5
_WEAK_WORD = 0.3
_PART_OF_WORD = 0.25  # for each further term of one word, as in getUserById
# Beside a sure hit, another needs only these shares of the bar and of the best relevance.
_COMPANION_BAR = 0.5
_COMPANION_RELEVANCE = 0.65


def sure_hits(engine: Engine, prompt: str, where: Filter) -> list[Hit]:
    """The few memories that clearly bear on a prompt, and usually none. This is no use of them."""
    if common_terms().issuperset(terms(prompt[:MAX_PROMPT])):
        return []
    return engine.store.searching(lambda: _sure_hits(engine, prompt[:MAX_PROMPT], where))


def _sure_hits(engine: Engine, prompt: str, where: Filter) -> list[Hit]:
    # Where most prompts have no answer at all, a shared name is the best sign of one.
    query = Query(engine.store.layers_for(where), prompt, damp_names=False)
    matches = Matches(query, where)
    matches.search(_CANDIDATES, _BUDGET, thorough=False)
    best = matches.best(MOST_HITS + 1)
    if not best:
        return []
    crowd = best.pop().relevance / best[0].relevance if len(best) > MOST_HITS else 0.0
    sentences = _sentences(prompt)
    sureness = {match: _sureness(query, sentences, match) for match in best}
    if max(sureness.values()) * (1 - _CROWD_EFFECT * crowd) < BAR:
        return []
    least = min(
        _COMPANION_RELEVANCE * best[0].relevance, max(best, key=sureness.__getitem__).relevance
    )
    sure = [m for m in best if sureness[m] >= _COMPANION_BAR * BAR and m.relevance >= least]
    return best_hits(engine, query, sure, MOST_HITS, engine.now(), engine.settings["scoring"])


def _sentences(prompt: str) -> list[set[tuple[str, ...]]]:
    """Each sentence as its words, and each word as its terms."""
    sentences: list[set[tuple[str, ...]]] = []
    for line in prompt.splitlines():
        sentences.append(set())
        for word in line.split():
            found = terms(word)
            # Where a script has no spaces, each pair of characters stands for a word.
            sentences[-1].update([tuple(found)] if word.isascii() else zip(found))
            if word.endswith((".", "?", "!")):
                sentences.append(set())
    return sentences


def _sureness(query: Query, sentences: list[set[tuple[str, ...]]], match: Match) -> float:
    """For the whole prompt or, with a discount, for the one sentence that the memory bears on."""
    strengths = {term: amount / query.weights[term] for term, amount in match.terms.items()}
    is_episode = match.form == "exchange"
    support = _support(query, set().union(*sentences), strengths, least_words=1 + is_episode)
    for sentence in sentences:
        support = max(support, SENTENCE_SHARE * _support(query, sentence, strengths, least_words=2))
    doubt = _EPISODE_DOUBT if is_episode else 1.0
    return float(support / doubt / query.size**_STORE_SIZE_POWER)


def _support(
    query: Query, words: set[tuple[str, ...]], strengths: dict[str, float], least_words: int
) -> float:
    """Coverage times evidence. A shared word that no other memory holds is one unit of evidence."""
    asked = {term for word in words for term in word}
    shared = asked & strengths.keys()
    telling = {term for term in shared if term not in common_terms() and not is_number(term)}
    if len(telling) < least_words:
        return 0.0
    worth = {
        term: strengths[term] * query.rarity(term) * (1 if term in telling else _WEAK_WORD)
        for term in shared
    }
    heads = {max(held, key=worth.__getitem__) for w in words if (held := sorted(shared & set(w)))}
    if len(heads & telling) < least_words:
        return 0.0
    evidence = sum(worth[term] * (1 if term in heads else _PART_OF_WORD) for term in shared)
    covered = sum(query.importances[term] * strengths[term] for term in shared)
    coverage = covered / sum(query.importances.get(term, 0.0) for term in asked)
    return coverage * evidence / query.greatest_rarity
