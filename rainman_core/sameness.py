"""When two memories say the same thing. "Enable X" and "disable X" look alike, and do not."""

from __future__ import annotations

import functools
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.memory import Memory

_AROUND = "\"'`*()“”‘’"
_AFTER = _AROUND + ".,;:!?"  # in front these have a meaning: "!=", ".env", "../api"


def essence(memory: Memory) -> str:
    """Equal for duplicates: a card's error and fix, or else the content words in their order."""
    card = memory.metadata.get("card")
    if isinstance(card, dict) and card.get("error") and card.get("fix"):
        return f"{card['error']}\0{card['fix']}"
    words = map(_plain, memory.content.split())
    # Unlike stop words, these cannot turn the meaning. A final "a" is a name, as in "plan A".
    return re.sub(r" (?:a|an|the|please)(?= )", "", " " + " ".join(filter(None, words)))


@functools.lru_cache(maxsize=50_000)  # a rebuild meets the same words again and again
def _plain(word: str) -> str:
    word = word.lstrip(_AROUND).rstrip(_AFTER)
    return word if word.startswith("-") else word.casefold()  # `-d` and `-D` are two options


def essence_key(memory: Memory) -> str:
    """A short key under which the index files a lesson, to find its duplicates."""
    import zlib

    return f"same:{zlib.crc32(essence(memory).encode('utf-8', 'replace')):x}"
