"""What was done in a period, for a question that names a time and no subject."""

from __future__ import annotations

import re
from datetime import datetime, timedelta

from rainman_core.memory import IMPORTANCE, Memory, sessions_of
from rainman_core.model.filters import Filter
from rainman_core.search.hit import Hit
from rainman_core.search.periods import LONGEST_QUESTION, MONTHS
from rainman_core.store.store import Store
from rainman_core.text.stop_words import STOP_WORDS

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_HOURS = {"hour": 1, "day": 24, "week": 7 * 24, "month": 30 * 24}
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "few": 3, "couple of": 2}
_COUNT = rf"\d{{1,3}}|{'|'.join(_COUNTS)}"
_PERIOD = (
    r"\b(?P<since>since )?(?:"
    r"(?P<today>today|this (?:morning|afternoon|evening))"
    r"|(?P<earlier>(?:the )?day before yesterday)"
    r"|(?P<yesterday>yesterday(?: morning| afternoon| evening)?)"
    r"|(?P<night>last night)"
    r"|(?P<recently>recently|lately)"
    rf"|(?P<ago>{_COUNT}) days? ago"
    rf"|(?:(?:the last|past)|last(?= (?:{_COUNT}) )) (?:(?P<count>{_COUNT}) )?"
    r"(?P<rolling>hour|day|week|month)s?"
    r"|(?P<which>this|last) (?P<unit>week|month)"
    rf"|(?:on |last |this |(?<=since ))(?P<weekday>{'|'.join(_WEEKDAYS)})"
    rf"|(?:in |during |(?<=since ))(?P<month>{'|'.join(MONTHS)})(?: (?P<year>20\d\d))?"
    r")\b"
)
# Each period holds one of these. Compiling the pattern would cost every other recall 2 ms.
_SIGNS = (*_HOURS, *MONTHS, "this ", "last ", "recently", "lately")
# Words for asking what went on, which name no subject.
_ASKING = """
accomplish accomplished catch change changed changes discuss discussed done everything finish
finished get give go going got happen happened happening last list please recap remind session
sessions show summarise summarize summary talk talked tell went what's work worked working
"""
_NO_SUBJECT = STOP_WORDS | frozenset(_ASKING.split())
_MOST_OF_A_SESSION = 500


def period_asked(question: str, now: float) -> tuple[float, float | None] | None:
    """The start and end, in local time, if the question is only about a time.

    "What did we do yesterday?" is one, and "What broke yesterday?" is not.
    """
    if len(question) > LONGEST_QUESTION:
        return None
    text = " ".join(re.findall(r"[\w']+", question.lower().replace("’", "'")))
    named = re.search(_PERIOD, text) if any(sign in text for sign in _SIGNS) else None
    if not named or not _NO_SUBJECT.issuperset(text.replace(named[0], " ", 1).split()):
        return None
    try:
        start, end = _span(named, datetime.fromtimestamp(now))
        return start.timestamp(), None if named["since"] or end is None else end.timestamp()
    except (OverflowError, OSError, ValueError):
        return None  # before any date that this system can tell


def _span(named: re.Match[str], now: datetime) -> tuple[datetime, datetime | None]:
    today, day = now.replace(hour=0, minute=0, second=0, microsecond=0), timedelta(days=1)
    if named["rolling"] or named["recently"]:
        hours = _number(named["count"]) * _HOURS[named["rolling"] or "week"]
        return now - timedelta(hours=hours), None
    if named["night"]:
        return today - timedelta(hours=6), today + timedelta(hours=6)
    if named["unit"] == "week":
        monday = today - today.weekday() * day
        return (monday, None) if named["which"] == "this" else (monday - 7 * day, monday)
    if named["unit"] or named["month"]:
        month = MONTHS.get(named["month"]) or now.month - (named["which"] == "last")
        first = int(named["year"] or now.year - (month > now.month)) * 12 + month - 1
        start, end = (datetime(each // 12, each % 12 + 1, 1) for each in (first, first + 1))
        return start, end
    if named["weekday"]:
        back = (today.weekday() - _WEEKDAYS.index(named["weekday"])) % 7 or 7
    else:
        back = 0 if named["today"] else 2 if named["earlier"] else _number(named["ago"])
    return today - back * day, today - (back - 1) * day


def _number(count: str | None) -> int:
    return _COUNTS.get(count) or int(count) if count else 1


def latest_work(store: Store, limit: int, where: Filter) -> list[Hit]:
    """One episode for each session, newest first; the lessons, if `where` allows no episode."""
    now, policy = store.env.now(), store.env.settings.policy
    where = policy.narrow(where, now)

    def of_kind(kind: str) -> list[Memory]:
        found: dict[str, Memory] = {}
        for memory in store.select(where.but(kinds=[kind])):
            if len(found) == limit:
                break
            sessions = sessions_of(memory) if kind == "episode" else []
            if not sessions:
                found[memory.id] = memory
            elif (key := f"session:{sessions[-1]}") not in found:
                others = store.select(where.but(kinds=[kind], key=key), _MOST_OF_A_SESSION)
                found[key] = max([memory, *others], key=_tells_most)
        served = {m.id: m for m in found.values() if policy.may_serve(m, now)}
        return sorted(served.values(), key=lambda memory: -memory.timestamp)

    kinds = where.kinds or ("episode", "lesson")
    memories = store.reading(lambda: next(filter(None, map(of_kind, kinds)), list[Memory]()))
    return [
        Hit(memory, 1.0, {"parts": {"period": 1.0}, "boosts": {}, "factors": {}, "terms": {}})
        for memory in memories
    ]


def _tells_most(episode: Memory) -> tuple[bool, float, int, float]:
    """What was settled comes before a reply, and that before a report. Then, the most work done."""
    standing = min(episode.importance, IMPORTANCE[episode.category])  # an urgent tone adds nothing
    return not episode.provisional, standing, len(episode.file_refs), episode.timestamp
