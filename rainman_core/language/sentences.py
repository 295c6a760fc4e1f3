"""Sentences, word for word, and the forms of them that patterns are matched against."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from rainman_core.system.patterns import pattern

LONGEST_SENTENCE = 700
_WRAPPED_LINE = 60

_FENCE = pattern(r"\s{0,12}(`{3,}|~{3,})")
_BULLET = pattern(r"\s{0,12}(?:[-*+•]|\d{1,3}[.)])\s")
_CODE_OR_END = pattern(r"`[^`\n]{1,200}`|(?<![(.])[.!?]{1,6}[\"”')*_]{0,3}(?=\s)|[。！？]")
_ABBREVIATION = pattern(r"\b(?:e\.g|i\.e|vs|cf|approx|incl|esp)\.$", re.IGNORECASE)
_QUOTED = pattern(
    r"`[^`]{1,300}`|\"[^\"]{1,400}\"|“[^”]{1,400}”|(?<!\w)'[^']{2,200}'(?!\w)|https?://\S{1,300}"
)
_MISSING_APOSTROPHE = pattern(
    r"(?i)\b(do|does|did|is|was|are|wo|ca|should|would|could|have|has)nt\b"
)
_CLAUSE_BREAK = pattern(r"[,;:()—–]\s?|\s-{1,2}\s|\s(?:but|and|so|then)\s")
_FILLER = pattern(
    r"(?:(?:ok(?:ay)?|oh|ah|hm+|also|and|but|so|btw|by the way|please|pls|plz|hey|claude|actually"
    r"|well|again|important|note|reminder|fyi|one more thing|just|ugh|wait)\b[\s,:!.-]{0,4}){0,5}"
)
_QUESTION_START = pattern(
    r"(?:why|how|what|which|who)(?:'s| (?:is|are|do|does|did|was|were|can|should|would|about))\b"
    r"|(?:is|are|does|did|can|could|should|would|will|shall|do) (?:we|you|i|it|there|they)\b"
)


def is_bullet(line: str) -> bool:
    return _BULLET.match(line) is not None


def _without_bullet(line: str) -> str:
    found = _BULLET.match(line)
    return (line[found.end() :] if found else line).strip()


def fenced_lines(text: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it belongs to a fenced block. An unclosed fence runs to the end."""
    fence = ""
    for line in text.splitlines():
        found = _FENCE.match(line)
        if fence:
            yield line, True
            if line.rstrip().endswith(fence):
                fence = ""
        elif found:
            yield line, True
            fence = "" if found[1] in line[found.end() :] else found[1]
        else:
            yield line, False


def split_sentences(text: str) -> list[str]:
    """The sentences of prose, without list markers. Fenced code is left out."""
    lines: list[list[str]] = []
    wrapped = False
    for line, fenced in fenced_lines(text):
        words = "" if fenced else _without_bullet(line)
        if wrapped and words[:1].islower() and not is_bullet(line):
            lines[-1].append(words)
        elif words:
            lines.append([words])
        wrapped = len(words) >= _WRAPPED_LINE and words[-1] not in ".!?:"
    return [sentence for parts in lines for sentence in _split_line(" ".join(parts))]


def _split_line(line: str) -> Iterator[str]:
    start = scanned = quotes = 0
    for found in _CODE_OR_END.finditer(line):
        end = found.end()
        quotes += sum(line.count(mark, scanned, end) for mark in '"“”')
        scanned = end
        in_quote = quotes % 2 and end - start < LONGEST_SENTENCE
        if found[0][0] == "`" or in_quote or _ABBREVIATION.search(line[max(0, end - 8) : end]):
            continue
        yield line[start:end].strip()
        start, quotes = end, 0
    if rest := line[start:].strip():
        yield rest


def plain(sentence: str) -> str:
    """Lower case, with quotations and code blanked: words in them are mentioned, not meant."""
    return _plain(sentence[:LONGEST_SENTENCE])


@lru_cache(maxsize=256)  # many judges read each sentence
def _plain(sentence: str) -> str:
    text = " ".join(sentence.replace("’", "'").split())
    text = _QUOTED.sub("§", text).lower().replace("*", "")
    return with_apostrophes(text).replace("do not", "don't")


def with_apostrophes(text: str) -> str:
    return _MISSING_APOSTROPHE.sub(r"\1n't", text)


def without_filler(text: str) -> str:
    found = _FILLER.match(text)
    return text[found.end() :] if found else text


def clauses(sentence: str) -> list[str]:
    """The plain clauses of a sentence, each starting at its first word that matters."""
    parts = (without_filler(part.strip()) for part in _CLAUSE_BREAK.split(plain(sentence)))
    return [part for part in parts if part]


def is_question(sentence: str) -> bool:
    if sentence.rstrip(' *_)"”!').endswith(("?", "？")):
        return True
    return _QUESTION_START.match(without_filler(plain(sentence))) is not None


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` characters, cut between words."""
    line = " ".join(text[: limit * 4].split())
    if len(line) <= limit:
        return line
    head = line[: limit - 1]
    return (head.rpartition(" ")[0] or head).rstrip(",;:") + "…"
