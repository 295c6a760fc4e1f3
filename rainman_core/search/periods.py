"""The time that a question names, as in "what broke last week" or "the outage in March".

Periods are in local time, and the phrases are English only. "Last week" is the calendar week from
its Monday, while "the last week" and "recently" are the seven days up to now.
"""

from __future__ import annotations

import time

from rainman_core.search.activation import DAY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
MONTHS = {name: number for number, name in enumerate(_MONTH_NAMES.split(), 1)}
# From and to how many days ago. People use these loosely, so the spans are wide.
_DAYS_AGO = {
    "today": (0, 1),
    "yesterday": (0.25, 2),
    "this week": (0, 7),
    "last week": (2, 14),
    "this month": (0, 31),
    "last month": (7, 62),
}
LONGEST_QUESTION = 200  # a date in a longer text is part of a log or a report


def named_period(question: str, now: float) -> Callable[[float], bool]:
    """A test of whether a time lies in the period. With none named, no time does."""
    if len(question) > LONGEST_QUESTION:
        return _never
    words = [word.strip(",.?!:;()") for word in question.lower().split()]
    spaced = f" {' '.join(words)} "
    for phrase, (nearest, farthest) in _DAYS_AGO.items():
        if f" {phrase} " in spaced:
            return lambda at: nearest * DAY <= now - at <= farthest * DAY
    months = {MONTHS[word] for word in words if word in MONTHS}
    if " May" not in question and " in may " not in spaced:
        months.discard(MONTHS["may"])
    if not months:
        return _never
    years = {int(word) for word in words if len(word) == 4 and word.isdecimal() and word[0] == "2"}

    def is_within(at: float) -> bool:
        try:
            year, month = time.localtime(at)[:2]
        except (OverflowError, OSError, ValueError):
            return False
        return month in months and (not years or year in years)

    return is_within


def _never(_: float) -> bool:
    return False
