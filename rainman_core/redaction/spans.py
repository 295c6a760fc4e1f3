"""What the finders share: they report spans, and compile a pattern only when it is needed."""

import functools
import re

MASK = "[REDACTED]"
FORGOTTEN = "[forgotten]"
Span = tuple[int, int]


@functools.cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def mask(text: str, spans: list[Span], mark: str = MASK) -> str:
    """Replace the spans. Those that overlap or touch become one mask."""
    pieces: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start > done or not pieces:
            pieces += [text[done:start], mark]
        done = max(done, end)
    return "".join(pieces) + text[done:]
