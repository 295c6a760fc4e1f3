"""The user's own patterns. A cloned repository can supply them, so none may hang or fill memory.

They run on the `regex` module because, unlike `re`, it can give up after a time.
"""

import math
import re
from collections.abc import Iterable, Iterator

import regex

from rainman_core.redaction.spans import MASK, Span
from rainman_core.system.errors import InvalidInput

_MAX_PATTERNS = 100
_MAX_LENGTH = 500
_MAX_REPEATS = 100_000
_SECONDS = 0.25
_SECONDS_PER_CHARACTER = 2e-6


class ExtraPatterns:
    def __init__(self, patterns: Iterable[str]) -> None:
        sources = list(patterns)
        if len(sources) > _MAX_PATTERNS:
            raise InvalidInput(f"there are more than {_MAX_PATTERNS} redaction patterns")
        self._patterns = [_compile(source) for source in sources]

    def find(self, text: str) -> Iterator[Span]:
        """Raises if a pattern runs too long: text that was not checked must not be stored."""
        allowed = _SECONDS + len(text) * _SECONDS_PER_CHARACTER
        masks = {i for found in re.finditer(re.escape(MASK), text) for i in range(*found.span())}
        for pattern in self._patterns:
            try:
                for found in pattern.finditer(text, timeout=allowed):
                    if not masks.issuperset(range(*found.span())):
                        yield found.span()
            except TimeoutError:
                raise _refusal(pattern.pattern, "takes too long to match") from None


def _compile(source: str) -> "regex.Pattern[str]":
    if len(source) > _MAX_LENGTH:
        raise _refusal(source[:60], f"is longer than {_MAX_LENGTH} characters")
    # `regex` unrolls repeats as it compiles, so nested ones multiply. Verbose mode could hide them.
    counts = (max(int(count or 2), 1) for count in re.findall(r"\{(\d+)|\)\+", source))
    if math.prod(counts) > _MAX_REPEATS:
        raise _refusal(source, "repeats too much")
    if re.search(r"\(\?[a-zA-Z]*x", source):
        raise _refusal(source, "uses verbose mode, which is not supported")
    try:
        re.compile(source)  # Python's own syntax is the contract: no recursion, no fuzzy matching
        return regex.compile(source)
    except (re.error, regex.error, OverflowError, RecursionError) as error:
        raise _refusal(source, f"is not a regular expression: {error}") from None


def _refusal(source: str, reason: str) -> InvalidInput:
    shown = source if source.isprintable() else ascii(source)
    return InvalidInput(f"the redaction pattern '{shown}' {reason}")
