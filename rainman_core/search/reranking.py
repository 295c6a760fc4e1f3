"""A second look at the best matches, for what a sum over the query's terms cannot show.

Hooks, the classic preset and a query that matches an error's fingerprint skip this. A memory ranks
higher by each factor if:

    breadth      it holds more of the query's words, above all those of the first line
    overlap      its words are separate evidence, and do not always come together
    opening      it opens with words of the query
    files        the query names the files that it cites, and it cites few others
    context      the passages around it hold the words that it lacks
    crowd        no better match holds the same words
    length, age  it is short and recent; these count only for a long query
"""

from __future__ import annotations

import math
from collections import Counter

from rainman_core.search.emphasis import first_line_terms
from rainman_core.text.terms import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from rainman_core.search.matching import Match
    from rainman_core.search.query import Query

DEPTH = 30
OVERLAP_POWER = 0.85
CROWD_POWER = 0.16
BREADTH_POWER = 0.28
HEADLINE_WEIGHT = 0.35
OPENING_WEIGHT = 0.75
FIRST_WORD_WEIGHT = 0.12
CONTEXT_WEIGHT = 0.65
LENGTH_POWER = 0.16
AGE_POWER = 0.09
FILES_WEIGHT = 0.55
FILE_NAME_WEIGHT = 0.3
_SHORT_QUERY = 11  # terms
_LONGEST_QUERY = 110
_MOST_FILES = 20
_USUAL_LENGTH = 30
_FORTNIGHT = 14 * 86_400


def rerank(query: Query, matches: Sequence[Match], now: float) -> None:
    """Set the `factors` of matches, which come best first."""
    # A long query shares something with any long or old text.
    excess = math.log(min(max(len(query.emphasis), _SHORT_QUERY), _LONGEST_QUERY) / _SHORT_QUERY)
    headline = {term: query.weights.get(term, 0.0) for term in first_line_terms(query.text)}
    whole = sum(headline.values()) or 1.0
    for match in matches:
        held, age = match.terms, 1 + max(now - match.last_used, 0) / _FORTNIGHT
        covered = sum([headline[term] for term in headline.keys() & held]) / whole
        opens = 1 + FIRST_WORD_WEIGHT * any(term in held for term in match.opening[:1])
        match.factors = {
            "breadth": max(len(held), 1) ** BREADTH_POWER * (1 + HEADLINE_WEIGHT * covered),
            "opening": opens * (1 + OPENING_WEIGHT * _share_asked(match.opening, match)),
            "context": 1 + CONTEXT_WEIGHT * match.parts.get("neighbours", 0.0) / match.relevance,
            "length": (max(match.length, 1) / _USUAL_LENGTH) ** (-LENGTH_POWER * excess),
            "age": age ** (-AGE_POWER * excess),
        }
    _compare([match for match in matches if match.terms])


def _compare(matches: Sequence[Match]) -> None:
    """The factors that depend on the other matches. Sets are bit masks here, for speed."""
    holders: dict[str, int] = {}
    for place, match in enumerate(matches):
        for term in match.terms:
            holders[term] = holders.get(term, 0) | 1 << place
    worth = _worth_by_holders(Counter(holders.values()))
    bits = {term: 1 << place for place, term in enumerate(holders)}
    above: list[tuple[int, int]] = []
    for match in matches:
        distinct = sum([gain * worth[holders[term]] for term, gain in match.terms.items()])
        held, size = sum(map(bits.__getitem__, match.terms)), len(match.terms)
        crowd = sum([((held & other).bit_count() ** 2 / (size * n)) ** 4 for other, n in above])
        if match.form != "exchange":  # passages.py compares those by their texts
            above.append((held, size))
        match.factors["overlap"] = (distinct / match.parts["terms"]) ** OVERLAP_POWER
        match.factors["crowd"] = (1 + crowd) ** -CROWD_POWER


def files_factor(paths: Sequence[str], match: Match) -> float:
    """A memory that cites just the file that was asked about beats one that cites many."""
    names = [terms(path.rpartition("/")[2].partition(".")[0]) for path in paths[:_MOST_FILES]]
    named = max([match.terms.get(name[0], 0.0) for name in names if name], default=0.0)
    asked = _share_asked(list({term for name in names for term in name}), match)
    return (1 + FILES_WEIGHT * asked) * (1 + FILE_NAME_WEIGHT * named / match.relevance)


def _share_asked(own: list[str], match: Match) -> float:
    return len(match.terms.keys() & own) / (len(own) + 1)


def _worth_by_holders(counts: Counter[int]) -> dict[int, float]:
    """Terms that the same matches hold, as "null", "pointer" and "exception" are, say one thing."""
    groups = [(holders, (holders.bit_count() + 1) ** 2, count) for holders, count in counts.items()]
    worth = {}
    for holders, size, _ in groups:
        alike = sum([n * (holders & other).bit_count() ** 4 / s for other, s, n in groups]) / size
        worth[holders] = max(alike, 1.0) ** -0.5
    return worth
