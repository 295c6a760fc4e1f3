"""The one tokenizer, for memories and queries alike."""

from __future__ import annotations

import re
from itertools import groupby, pairwise

from rainman_core.system.memo import memoized
from rainman_core.text.stemmer import stem
from rainman_core.text.stop_words import STOP_WORDS

# Raise it whenever the output changes: indexes rebuild on it.
VERSION = 4

MAX_TERM_LENGTH = 64
_MAX_CACHED = 120_000  # about 40 MB, in each process of a bulk write

# Words joined by - . / or ', with the tail of C++ or C#.
_COMPOUND = re.compile(r"\w+(?:[-./']\w+)*(?:\+\+|#(?!\w))?")
_HUMP = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
# The packages of a stack frame, as in org.acme.Cart.add(Cart.java:7), are alike in every trace.
_FRAME_PACKAGES = re.compile(r"(?:[a-z0-9]{1,30}[./]){2,12}(?=[A-Z][^(]{0,200}\(\w{1,99}\.\w+:\d)")
_ACCENTS = dict.fromkeys(range(0x300, 0x370)) | str.maketrans("’øØłŁđĐı", "'oOlLdDi")
_UNSPACED_SCRIPTS = (
    (0x0E00, 0x0EFF),  # Thai, Lao
    (0x3040, 0x30FF),  # kana
    (0x3400, 0x9FFF),  # Han
    (0xAC00, 0xD7AF),  # Hangul, whose particles join the word
    (0x20000, 0x323AF),  # rare Han
)


def terms(text: str) -> list[str]:
    """The search terms of a text, in order and with repeats.

    Words are folded and stemmed, and stop words dropped. An identifier or a path gives itself and
    then its parts. Scripts without spaces give overlapping pairs of characters. No term holds
    white space or a double quote.
    """
    found: list[str] = []
    for chunk in map(_known_chunk_terms, text.split()):
        found += chunk
    return found


def _chunk_terms(chunk: str) -> tuple[str, ...]:
    """The terms of a run of non-space characters."""
    if not chunk.isascii():
        return tuple(_foreign_terms(chunk))
    if chunk.isalpha():
        return tuple(_word_terms(chunk))
    frame = _FRAME_PACKAGES.match(chunk)
    return tuple(_compound_terms(chunk[frame.end() :] if frame else chunk))


# Most runs repeat, and so do the parts of those that do not: indexing is mostly look-ups.
_known_chunk_terms = memoized(_chunk_terms, _MAX_CACHED)
_known_stem = memoized(stem, _MAX_CACHED // 2)


def _compound_terms(chunk: str) -> list[str]:
    found: list[str] = []
    for compound in _COMPOUND.findall(chunk.replace("\\", "/")):
        whole = compound.casefold().removesuffix("'s")
        if whole in STOP_WORDS:
            continue
        words = compound.removesuffix("'s").rstrip("+#").translate(_JOINERS).split()
        if len(words) == 2 and whole.replace("-", "").isalpha():
            found += _word_terms(whole.replace("-", ""))  # pre-commit is also spelt precommit
        elif len(words) > 1 or whole.endswith(("+", "#")):
            numbered = _numbered(words) if "-" in whole and len(whole) <= MAX_TERM_LENGTH else []
            if len(whole) <= MAX_TERM_LENGTH and numbered != [whole.replace("-", "")]:
                found.append(whole)
            found += numbered
            name = whole.rpartition("/")[2]
            if name != whole and "." in name and len(name) <= MAX_TERM_LENGTH:
                found.append(name)
        for word in words:
            is_plain = word.isalpha() and word.isascii()
            found += _known_chunk_terms(word) if is_plain else _word_terms(word)
    return found


_JOINERS = str.maketrans("-./'", "    ")


def _numbered(words: list[str]) -> list[str]:
    """db-02 is also spelt db02, alone or in prod-db-02."""
    pairs = pairwise(words)
    return [name.casefold() + tail for name, tail in pairs if name.isalpha() and tail.isdigit()]


def _word_terms(word: str) -> list[str]:
    """A word's stem, then those of its parts if it is snake_case or camelCase."""
    if len(word) > MAX_TERM_LENGTH:
        return []
    whole = word.casefold()
    parts = [whole.replace("_", "")]
    if "_" in word or not (whole == word or word.istitle()):
        split = _HUMP.findall(word) if word.isascii() else word.split("_")
        if len(split) > 1:
            parts += [part.casefold() for part in split]
    return [_known_stem(part) for part in parts if part and part not in STOP_WORDS]


def without_accents(text: str) -> str:
    import unicodedata

    # Й is a letter of its own, which Russian endings need, and not an accented И.
    decomposed = unicodedata.normalize("NFKD", text)
    folded = decomposed.replace("и\u0306", "й").replace("И\u0306", "Й").translate(_ACCENTS)
    # Vowel signs of Indic scripts are marks, at which a word would otherwise end.
    return "".join(
        char
        for char in unicodedata.normalize("NFC", folded)
        if unicodedata.category(char)[0] != "M" or _is_unspaced(char)
    )


def _foreign_terms(chunk: str) -> list[str]:
    found: list[str] = []
    for unspaced, group in groupby(without_accents(chunk), _is_unspaced):
        run = "".join(group)
        if unspaced:
            found += [run[at : at + 2] for at in range(max(1, len(run) - 1))]
        else:
            found += _compound_terms(run)
    return found


def _is_unspaced(char: str) -> bool:
    code = ord(char)
    return code >= 0x0E00 and any(low <= code <= high for low, high in _UNSPACED_SCRIPTS)
