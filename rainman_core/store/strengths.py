"""How strongly a memory is about each of its terms: BM25F, settled when the memory is indexed.

Lengths are compared with fixed ones and not with the store's mean. So a strength never needs
working out again, and it means the same in every layer.
"""

from __future__ import annotations

import functools
import math
from collections import Counter

from rainman_core.terms import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.memory import Memory

LEVELS = 24
# Steps are finer among weak terms, which is all that a long text has.
STRENGTH = [(level / LEVELS) ** 2 for level in range(LEVELS + 1)]

_CONTENT_LENGTH = 40
_PATHS_LENGTH = 30
_LENGTH_EFFECT = 0.8
_LABEL_COUNT = 1.5  # a term of the title or the tags counts as this many in a text of usual length
# A text's first words name its topic, whether or not they stand on a line of their own.
_OPENING_COUNTS = [8 / (4 + position) for position in range(24)]


def term_levels(memory: Memory) -> dict[str, int]:
    """Each term's index into `STRENGTH`."""
    content = terms(memory.content)
    share = _length_share(content, _CONTENT_LENGTH)
    counts = Counter(content)
    # Of two places in the opening the earlier is written last, and so counts.
    extra = dict(reversed(list(zip(content, _OPENING_COUNTS, strict=False))))
    if memory.title or memory.tags:
        for term in set(terms(" ".join([memory.title, *memory.tags]))):
            extra[term] = extra.get(term, 0) + _LABEL_COUNT
    if memory.file_refs:
        names = [path.rpartition("/")[2] for path in memory.file_refs]
        paths = terms(" ".join([*memory.file_refs, *names]))
        path_share = _length_share(paths, _PATHS_LENGTH)
        for term in paths:
            extra[term] = extra.get(term, 0) + path_share

    by_count = {count: _level(count * share) for count in set(counts.values())}
    levels = dict(zip(counts, map(by_count.__getitem__, counts.values()), strict=True))
    for term, more in extra.items():
        levels[term] = _level(counts.get(term, 0) * share + more)
    return levels


def _length_share(field: list[str], usual: int) -> float:
    return 1 / (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * len(field) / usual)


@functools.lru_cache(maxsize=50_000)
def _level(count: float) -> int:
    """BM25's saturation. The same few thousand weighted counts come up all the time."""
    return round(LEVELS * math.sqrt(count / (count + 1))) or 1
