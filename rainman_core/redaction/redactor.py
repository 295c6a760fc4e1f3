"""The gate itself: clean the text, ask each finder, and mask what they report."""

from __future__ import annotations

from rainman_core.redaction import assignments, commands, contexts, paths, tokens
from rainman_core.redaction.cleaning import printable, without_private
from rainman_core.redaction.spans import MASK, mask
from rainman_core.system.errors import InvalidInput

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from os import PathLike
    from typing import Any

_MAX_PASSES = 4
_MAX_DEPTH = 100


class Redactor:
    """`extra_patterns` are regular expressions to mask; `path_denylist` holds parts of paths."""

    def __init__(self, extra_patterns: Iterable[str] = (), path_denylist: Iterable[str] = ()):
        self._denylist = tuple(paths.normal(part) for part in path_denylist if part.strip())
        self._extra = None
        if patterns := tuple(extra_patterns):
            from rainman_core.redaction.extra import ExtraPatterns

            self._extra = ExtraPatterns(patterns)

    def text(self, text: str) -> str:
        """The text as it may be stored. Redacting it again changes nothing."""
        text = printable(text)
        # A mask changes what stands next to what, so look again until nothing more is found.
        for _ in range(_MAX_PASSES):
            before, text = text, self._masked(without_private(text))
            if text == before:
                break
        return text

    def value(self, value: Any) -> Any:
        """A copy of a JSON value with every string and key redacted."""
        return self._value(value, "", 0)

    def is_sensitive_path(self, path: str | PathLike[str]) -> bool:
        """Whether the file exists to hold secrets, so that nothing should be learned from it."""
        return paths.is_sensitive(str(path), self._denylist)

    def prints_sensitive_file(self, command: str) -> bool:
        """Whether a command shows such a file, the environment or a stored credential."""
        return commands.prints_secrets(command, self.is_sensitive_path)

    def _masked(self, text: str) -> str:
        spans = list(self._extra.find(text)) if self._extra else []
        if len(text) >= 6 and not _is_short_name(text):
            spaced = text.replace("\xa0", " ")  # as pasted from a web page or a chat
            # Unlike str.lower, this never changes the length, so offsets carry over.
            lowered = spaced.encode("ascii", "replace").lower().decode()
            for finder in (tokens, contexts, assignments):
                spans += finder.find(spaced, lowered)
        return mask(text, spans) if spans else text

    def _value(self, value: Any, name: str, depth: int) -> Any:
        if isinstance(value, str):
            text = self.text(value)
            return MASK if name and assignments.is_secret_field(name, text) else text
        if depth > _MAX_DEPTH:
            raise InvalidInput(f"the data is nested more than {_MAX_DEPTH} levels deep")
        if isinstance(value, list | tuple):
            return [self._value(item, name, depth + 1) for item in value]
        if isinstance(value, dict):
            return {
                self._value(key, "", depth): self._value(item, str(key), depth + 1)
                for key, item in value.items()
            }
        return value


def _is_short_name(text: str) -> bool:
    """Such as an id: too short for a token's shape, and with no room for a name and a value."""
    return len(text) < tokens.SHORTEST and text.replace("-", "").replace("_", "").isalnum()
