"""When two memories say the same thing. "Enable X" and "disable X" look alike, and do not."""

from __future__ import annotations

from rainman_core.memo import memoized

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.memory import Memory

_AROUND = "\"'`*()“”‘’"
_AFTER = _AROUND + ".,;:!?"  # in front these have a meaning: "!=", ".env", "../api"
# Unlike stop words, these cannot turn the meaning.
_FILLERS = frozenset({"a", "an", "the", "please"})


def essence(memory: Memory) -> str:
    """Equal for duplicates: a card's error and fix, or else the content words in their order."""
    card = memory.metadata.get("card")
    if isinstance(card, dict) and card.get("error") and card.get("fix"):
        return f"{card['error']}\0{card['fix']}"
    words = memory.content.split()
    last = ""  # stays whatever it is: a final "a" is a name, as in "plan A"
    while words and not last:
        last = _plain(words.pop())
    return " " + " ".join([*filter(None, map(_known_telling, words)), last])


def _plain(word: str) -> str:
    word = word.lstrip(_AROUND).rstrip(_AFTER)
    return word if word.startswith("-") else word.casefold()  # `-d` and `-D` are two options


def _telling(word: str) -> str:
    plain = _plain(word)
    return "" if plain in _FILLERS else plain


_known_telling = memoized(_telling, 200_000)


def essence_key(memory: Memory) -> str:
    """A short key under which the index files a lesson, to find its duplicates."""
    import zlib

    return f"same:{zlib.crc32(essence(memory).encode('utf-8', 'replace')):x}"
