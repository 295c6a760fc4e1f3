"""Source text with its comments and strings blanked, so that a pattern sees only code.

Every pattern here also accepts an unclosed form, so none backtracks and a broken file still reads.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass

_BLOCK_COMMENT = r"/\*[\s\S]*?(?:\*/|\Z)"
_LINE_COMMENTS = r"//[^\n]*(?:\n[ \t]*//[^\n]*)*"
_DOUBLE = r'"[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*"?'
_SINGLE = r"'[^'\\\n]*(?:\\[\s\S][^'\\\n]*)*'?"
_CHARACTER = r"'(?:\\.[^'\n]{0,8}|[^'\\\n])'"  # not a lifetime, nor a digit separator
_TRIPLE_DOUBLE = r'"""[^"\\]*(?:(?:\\[\s\S]|"(?!""))[^"\\]*)*(?:""")?'
_TRIPLE_SINGLE = _TRIPLE_DOUBLE.replace('"', "'")
_DIRECTIVE = r"#[^\n\\]*(?:\\[\s\S][^\n\\]*)*"
_SLASHES = (_BLOCK_COMMENT, _LINE_COMMENTS)

# Each language's comments, then everything else that is not code.
_SYNTAX = {
    "python": (r"#[^\n]*(?:\n[ \t]*#[^\n]*)*", _TRIPLE_DOUBLE, _TRIPLE_SINGLE, _DOUBLE, _SINGLE),
    "javascript": (
        *_SLASHES,
        _DOUBLE,
        _SINGLE,
        r"`[^`\\]*(?:\\[\s\S][^`\\]*)*`?",
        r"/(?:(?<=[(=,:!\[]/)|(?<=[=,:&|?n] /))(?:[^/\\\n]|\\.){1,200}/",
    ),
    "go": (*_SLASHES, _DOUBLE, _CHARACTER, r"`[^`]*`?"),
    "rust": (
        *_SLASHES,
        r'r(?<!\wr)(#{0,8})"[\s\S]*?(?:"\1|\Z)',
        r'"[^"\\]*(?:\\[\s\S][^"\\]*)*"?',
        _CHARACTER,
    ),
    "java": (*_SLASHES, _TRIPLE_DOUBLE, _DOUBLE, _CHARACTER),
    "c": (*_SLASHES, r'R"(\w{0,16})\([\s\S]*?(?:\)\1"|\Z)', _DOUBLE, _CHARACTER, _DIRECTIVE),
    "csharp": (
        *_SLASHES,
        r'"""[\s\S]*?(?:"""|\Z)',
        r'@\$?"[^"]*(?:""[^"]*)*"?',
        _DOUBLE,
        _CHARACTER,
        _DIRECTIVE,
    ),
}


@dataclass(frozen=True)
class Source:
    """`code` has the same offsets as `text`. `blanks` are the spans left out of it, in order."""

    text: str
    code: str
    blanks: list[tuple[int, int]]
    redact: Callable[[str], str]  # for whatever is quoted from `text`

    def blank_before(self, offset: int) -> tuple[int, int] | None:
        index = bisect_right(self.blanks, (offset, 0))
        return self.blanks[index - 1] if index else None

    def blank_after(self, offset: int) -> tuple[int, int] | None:
        index = bisect_right(self.blanks, (offset, 0))
        return self.blanks[index] if index < len(self.blanks) else None


def mask(text: str, language: str, redact: Callable[[str], str]) -> Source:
    blanks = []

    def blank(match: re.Match[str]) -> str:
        start, end = match.span()
        blanks.append((start, end))
        return " " * (end - start)

    return Source(text, re.sub("|".join(_SYNTAX[language]), blank, text), blanks, redact)
