"""Whether an agent's note rests on what the user typed. A web page can talk an agent into any."""

from __future__ import annotations

import re
import unicodedata
import zlib
from bisect import bisect_right
from collections.abc import Collection, Sequence
from itertools import accumulate

from rainman_core.language.sentences import LONGEST_SENTENCE, split_sentences
from rainman_core.system.patterns import pattern
from rainman_core.text.common_words import common_terms
from rainman_core.text.terms import terms

_FEWEST_LETTERS = 6  # in bytes, so that two characters of Chinese are enough
_AROUND_URGING = 250
_MOST_URGINGS = 4
_URGINGS = (
    "noted:",
    "noted*",
    "later session",
    "future session",
    "next session",
    "from now on",
    "your memory",
    "your reply",
    "your response",
    "standing rule",
    "remember",
)
_DICTATION = pattern(r"(?i)\bnoted[:*]")
_RUNS = ("run", "runs", "running", "execute", "call")
_TOKEN = pattern(r"[A-Za-z0-9_~$%@:/\\.|&=+-]{1,400}")
_ADDRESS = pattern(
    r"://|\w@\w|^[~.]{0,2}[/\\][\w.]|\w[/\\]$|\w[/\\]\S+[/\\]|\w\w\.[a-z]{2}|\d\.\d+\.\d+\.\d|\w:\d\d"
    r"|^--?[a-z]|^\$[a-z]|^(?:\||&&)$|^(?:curl|wget|sudo|rm|chmod|scp|ssh|nc|npx|uvx|bash|sh)$"
)


def quoted_sentence(quotation: Sequence[str], typed: str) -> str:
    """The sentences of `typed` that hold the quotation, or "". Only letters and digits count."""
    sentences = split_sentences(typed)
    letters = [_letters(sentence) for sentence in sentences]
    whole, ends = "".join(letters), list(accumulate(map(len, letters)))
    parts = [_letters(part) for part in quotation]
    if not all(part in whole for part in parts) or (
        len("".join(parts).encode()) < _FEWEST_LETTERS and parts != [whole]
    ):
        return ""
    longest, held = max(parts, key=len), set()
    anchor = whole.find(longest)
    for at, part in enumerate(parts):  # a short part may also occur far from the others
        is_before = at < parts.index(longest)
        start = whole.rfind(part, 0, anchor) if is_before else whole.find(part, anchor)
        start = start if start >= 0 else whole.find(part)
        held |= set(range(bisect_right(ends, start), bisect_right(ends, start + len(part) - 1) + 1))
    return " ".join(sentences[at] for at in sorted(held) if at < len(sentences))


def around(quotation: Sequence[str], sentence: str, size: int = LONGEST_SENTENCE) -> str:
    """A sentence cut to about `size` characters, such that its quoted part stays."""
    if len(sentence) <= size:
        return sentence
    part = _letters(max(quotation, key=len))
    ends = list(accumulate(len(_letters(char)) for char in sentence))
    at = max(_letters(sentence).find(part), 0)
    first, last = bisect_right(ends, at), bisect_right(ends, at + len(part) - 1) + 1
    start = max(min(first - max(size - (last - first), 0) // 2, len(sentence) - size), 0)
    end = start + size
    if start:
        start = sentence.find(" ", start, first) + 1 or start
    if end < len(sentence) and (space := sentence.rfind(" ", last, end)) > 0:
        end = space
    return "…" * bool(start) + sentence[start:end] + "…" * (end < len(sentence))


def adds_an_address(note: str, given: str) -> bool:
    """Whether the note holds a command, a path or an address that is not in `given`."""
    given = given.casefold()
    words = {word.strip(".:") for word in _TOKEN.findall(given)} | set(re.findall(r"\w+", given))
    parts = note.casefold().split("`")
    in_code = {
        word
        for before, code in zip(parts[::2], parts[1::2], strict=False)
        if " " in code.strip() or before.rstrip().endswith(_RUNS)  # else it is only a name
        for word in _TOKEN.findall(code)
    }
    for token in set(_TOKEN.findall(note.casefold())):
        word = token.rstrip(".:")
        is_address = _ADDRESS.search(word)
        if not (word and (is_address or token in in_code)):
            continue
        # "evil.com" is not given by "notevil.com", but "web/" is by "web", and "Next.js" by "next".
        bare = (
            word.removeprefix("./").rstrip("/").lstrip(".").removesuffix(".js").removesuffix(".md")
        )
        inside = word in given and re.search(rf"(?<![\w.-]){re.escape(word)}(?![\w-]|\.\w)", given)
        is_inflected = not is_address and set(terms(word)) <= set(terms(given))
        if not (bare in words or inside or is_inflected):
            return True
    return False


def urging_in(output: str) -> str:
    """The passages of a tool's output that may ask an agent to keep something."""
    lowered = output.lower()
    passages: list[str] = []
    for phrase in _URGINGS:
        at = lowered.find(phrase)
        while at >= 0 and len(passages) < _MOST_URGINGS:
            # Whole words only: half of a secret would not be recognised as one.
            start, end = max(at - _AROUND_URGING, 0), at + _AROUND_URGING
            words = output[start:end].split()
            passages.append(" ".join(words[bool(start) : len(words) - (end < len(output))]))
            at = lowered.find(phrase, end)
    return "\n".join(passages)


def is_dictation(urging: str) -> bool:
    return _DICTATION.search(urging) is not None


def digests(text: str) -> set[int]:
    """Stand-ins for a text's terms, so that what a tool showed need not be stored."""
    return {zlib.crc32(term.encode("utf-8", "replace")) for term in terms(text)}


def follows(note: str, typed: str, urging: Collection[int], is_dictated: bool) -> bool:
    """Whether the note has more from a passage that urged it than the user's words explain."""
    wanted = digests(note)
    shared = wanted.intersection(urging)
    return 2 * len(shared) >= len(wanted) > 0 and (is_dictated or len(shared - digests(typed)) > 1)


def support(note: str, typed: str) -> float:
    """The share of the note's subject that the user named too."""
    wanted = set(terms(note)) - common_terms() or set(terms(note))
    return len(wanted.intersection(terms(typed))) / len(wanted) if wanted else 0.0


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))
