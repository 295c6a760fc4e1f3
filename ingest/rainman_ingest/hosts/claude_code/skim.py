"""Find the user's words in a very large transcript without parsing it."""

from __future__ import annotations

from collections.abc import Iterator

from rainman_core.system.patterns import pattern

# A `user` record that is no tool result, and text typed in mid-turn. Quotes inside a JSON string
# are escaped, so neither can match the session's text.
_QUEUED = b'"queued_command"'
_USER_TEXT = pattern(rb'"role": ?"user", ?"content": ?(?:"|\[\{"type": ?"(?:text|image)")')


def prompt_marks(chunk: bytes) -> Iterator[int]:
    for found in _USER_TEXT.finditer(chunk):
        yield found.start()
    at = -1
    while (at := chunk.find(_QUEUED, at + 1)) >= 0:
        yield at
