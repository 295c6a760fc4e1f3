"""How strongly a memory is about each of its terms: BM25F, settled when the memory is indexed.

Lengths are compared with fixed ones and not with the store's mean. So a strength never needs
working out again, and it means the same in every layer.
"""

from __future__ import annotations

from itertools import repeat

from rainman_core.text.terms import terms

LEVELS = 24
# Steps are finer among weak terms, which is all that a long text has.
STRENGTH = [(level / LEVELS) ** 2 for level in range(LEVELS + 1)]
# BM25's saturation, count / (count + 1), turned round: the weighted count that earns each level.
_LEAST_COUNTS = [0, *[1 / ((LEVELS / (level + 0.5)) ** 2 - 1) for level in range(1, LEVELS)]]

_CONTENT_LENGTH = 40
_PATHS_LENGTH = 30
_LENGTH_EFFECT = 0.8
_LABEL_COUNT = 1.5  # a term of the title or the tags counts as this many in a text of usual length
# A text's first words name its topic, whether or not they stand on a line of their own.
_OPENING_COUNTS = [8 / (4 + position) for position in range(24)]


def term_levels(
    content: str, title: str, tags: list[str], paths: list[str]
) -> tuple[list[str], bytes]:
    """A memory's terms, each once, and each one's index into `STRENGTH`."""
    import bisect

    from rainman_core.text.languages import language_terms

    counts = _weighted_counts(content, title, tags, paths)
    for stem, plain in language_terms(" ".join([content, title, *tags])).items():
        counts[stem] = sum(counts.get(term, 0.0) for term in plain)
    return list(counts), bytes(map(bisect.bisect, repeat(_LEAST_COUNTS), counts.values()))


def _weighted_counts(text: str, title: str, tags: list[str], paths: list[str]) -> dict[str, float]:
    counts: dict[str, float] = {}
    content = terms(text)
    share = _length_share(content, _CONTENT_LENGTH)
    for term, opening in zip(content, _OPENING_COUNTS, strict=False):
        counts[term] = counts.get(term, opening) + share  # only its first place earns the bonus
    for term in content[len(_OPENING_COUNTS) :]:
        counts[term] = counts.get(term, 0.0) + share
    if title or tags:
        for term in dict.fromkeys(terms(" ".join([title, *tags]))):
            counts[term] = counts.get(term, 0.0) + _LABEL_COUNT
    if paths:
        names = [path.rpartition("/")[2] for path in paths]
        cited = terms(" ".join([*paths, *names]))
        share = _length_share(cited, _PATHS_LENGTH)
        for term in cited:
            counts[term] = counts.get(term, 0.0) + share
    return counts


def _length_share(field: list[str], usual: int) -> float:
    return 1 / (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * len(field) / usual)
