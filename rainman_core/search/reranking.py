"""A second look at the best matches, for what a sum over the query's terms cannot show."""

from __future__ import annotations

from collections import Counter

from rainman_core.text.terms import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from rainman_core.search.matching import Match

DEPTH = 30
OVERLAP_POWER = 0.5
CROWD_POWER = 0.1
OPENING_WEIGHT = 0.6
FILES_WEIGHT = 0.35


def rerank(matches: Sequence[Match]) -> None:
    """Set the `factors` of matches, which come best first. Sets are bit masks here, for speed."""
    matches = [match for match in matches if match.terms]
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
        above.append((held, size))
        match.factors = {
            "overlap": (distinct / match.parts["terms"]) ** OVERLAP_POWER,
            "crowd": (1 + crowd) ** -CROWD_POWER,
            "opening": 1 + OPENING_WEIGHT * _share_asked(match.opening, match),
        }


def files_factor(paths: Sequence[str], match: Match) -> float:
    """A memory that cites just the file that was asked about beats one that cites many."""
    names = set(terms(" ".join(path.rpartition("/")[2] for path in paths)))
    return 1 + FILES_WEIGHT * _share_asked(list(names), match)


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
