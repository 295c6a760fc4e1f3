"""The part of a long text that shows why it matched."""

from __future__ import annotations

import re
from collections import Counter

from rainman_core.text.terms import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

_ELLIPSIS = "…"


def excerpt(text: str, weights: Mapping[str, float], size: int) -> str:
    """At most `size` characters, around the densest run of the weighted terms."""
    if len(text) <= size:
        return text
    room = max(size - 2 * len(_ELLIPSIS), 1)
    first, last = _best_span(text, weights, room * 3 // 4)
    start = 0 if last <= room else _natural_start(text, first, last - room)
    end = start + room
    if end < len(text) and (space := text.rfind(" ", max(last, end - 30), end + 1)) > start:
        end = space
    shown = _ELLIPSIS * (start > 0) + text[start:end].strip() + _ELLIPSIS * (end < len(text))
    return shown[: max(size, 0)]


def _best_span(text: str, weights: Mapping[str, float], width: int) -> tuple[int, int]:
    # Runs are bounded, because some scripts have no spaces.
    runs = re.finditer(r"[!-~]{1,200}|[^\s!-~]{1,20}", text)
    marks = [(run.start(), run.end(), t) for run in runs for t in terms(run[0]) if t in weights]
    best, span = 0.0, (0, 0)
    inside: Counter[str] = Counter()
    weight, first = 0.0, 0
    for at, (_, end, term) in enumerate(marks):
        weight += 0.0 if inside[term] else weights[term]
        inside[term] += 1
        while first < at and (end - marks[first][0] > width or inside[marks[first][2]] > 1):
            dropped = marks[first][2]
            inside[dropped] -= 1
            weight -= 0.0 if inside[dropped] else weights[dropped]
            first += 1
        is_tighter = weight > best - 1e-9 and end - marks[first][0] < (span[1] - span[0]) / 2
        if weight > best + 1e-9 or is_tighter:
            best, span = weight, (marks[first][0], end)
    return span


def _natural_start(text: str, first: int, earliest: int) -> int:
    """Where the sentence that holds `first` begins, or else a word some way before it."""
    earliest = min(max(earliest, 0), first)
    ends = [text.rfind(mark, earliest, first) for mark in ("\n", ". ", "! ", "? ", "。")]
    if max(ends) >= 0:
        return max(ends) + 1
    halfway = (earliest + first) // 2
    return max(text.find(" ", halfway, first), halfway)
