"""When two memories say the same thing. "Enable X" and "disable X" look alike, and do not."""

from __future__ import annotations

from rainman_core.model.cards import card_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.memory import Memory

_AROUND = "\"'`*()“”‘’"
_AFTER = _AROUND + ".,;:!?"  # in front these have a meaning: "!=", ".env", "../api"
# Unlike stop words, these cannot turn the meaning.
_FILLERS = frozenset({"a", "an", "the", "please"})
_SLIGHT = (_AFTER + "".join(_FILLERS)).encode() + bytes(range(33))


def essence(memory: Memory) -> str:
    """Equal for duplicates: a card's error and fix, or else the content words in their order."""
    if solved := _card_essence(memory):
        return solved
    words = list(filter(None, map(_plain, memory.content.split())))
    # A final "a" is a name, as in "plan A".
    return " " + " ".join([word for word in words[:-1] if word not in _FILLERS] + words[-1:])


def _plain(word: str) -> str:
    word = word.lstrip(_AROUND).rstrip(_AFTER)
    return word if word.startswith("-") else word.casefold()  # `-d` and `-D` are two options


def essence_key(memory: Memory) -> str:
    """A short key under which the index files a lesson. Duplicates share it, and so may others.

    Every rebuild needs one for each lesson, so it does not look at words: it leaves out each
    character that `essence` could leave out anywhere.
    """
    import zlib

    text = _card_essence(memory) or memory.content
    folded = (text if text.isascii() else "".join(text.split())).casefold()
    return f"same:{zlib.crc32(folded.encode('utf-8', 'replace').translate(None, _SLIGHT)):x}"


def _card_essence(memory: Memory) -> str:
    card = card_of(memory)
    return f"{card.error}\0{card.fix}" if card and card.error and card.fix else ""
