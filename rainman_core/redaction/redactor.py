"""The gate itself: clean the text, ask each finder, and mask what they report."""

from __future__ import annotations

from functools import cache

from rainman_core.redaction import (
    assignments,
    commands,
    contexts,
    layouts,
    logins,
    nearby,
    paths,
    tokens,
    values,
)
from rainman_core.redaction.cleaning import printable, without_private
from rainman_core.redaction.fingerprints import LONGEST, Fingerprints, fingerprint
from rainman_core.redaction.spans import FORGOTTEN, MASK, mask
from rainman_core.system.errors import InvalidInput

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from os import PathLike
    from typing import Any

_MAX_PASSES = 4
_MAX_DEPTH = 100
_MOST_REPEATED = 50  # distinct secrets of one text that are looked for in the rest of it


class Redactor:
    """`extra_patterns` are regular expressions to mask; `path_denylist` holds parts of paths.

    `erased` holds the fingerprints of texts that the user has had erased.
    """

    def __init__(
        self,
        extra_patterns: Iterable[str] = (),
        path_denylist: Iterable[str] = (),
        erased: Iterable[object] = (),
    ) -> None:
        self._erased = Fingerprints(erased)
        self._denylist = tuple(paths.normal(part) for part in path_denylist if part.strip())
        self._extra = None
        if patterns := tuple(extra_patterns):
            from rainman_core.redaction.extra import ExtraPatterns

            self._extra = ExtraPatterns(patterns)

    def text(self, text: str, found: list[str] | None = None) -> str:
        """The text as it may be stored. Redacting it again changes nothing.

        `found` gains each secret that is distinctive enough to be masked elsewhere too.
        """
        text = printable(text)
        # A mask changes what stands next to what, so look again until nothing more is found.
        for _ in range(_MAX_PASSES):
            before, text = text, self._masked(without_private(text), found)
            if text == before:
                break
        return text

    def value(self, value: Any) -> Any:
        """A copy of a JSON value with every string and key redacted."""
        return self._value(value, "", 0, cache(self.text))  # keys and paths repeat

    def is_sensitive_path(self, path: str | PathLike[str]) -> bool:
        """Whether the file exists to hold secrets, so that nothing should be learned from it."""
        return paths.is_sensitive(str(path), self._denylist)

    def prints_sensitive_file(self, command: str) -> bool:
        """Whether a command shows such a file, the environment or a stored credential."""
        return commands.prints_secrets(command, self.is_sensitive_path)

    def _masked(self, text: str, found: list[str] | None) -> str:
        if self._erased:
            text = self._erased.mask(text, FORGOTTEN)
        spans = []
        if len(text) >= 6 and not _is_short_name(text):
            spaced = text.replace("\xa0", " ")  # as pasted from a web page or a chat
            # Unlike str.lower, this never changes the length, so offsets carry over.
            lowered = spaced.encode("ascii", "replace").lower().decode()
            for finder in (tokens, contexts, assignments, layouts, logins, nearby):
                spans += finder.find(spaced, lowered)
            spans = [span for span in spans if not values.is_dummy(text[slice(*span)].strip("\"'"))]
        secrets = dict.fromkeys(text[start:end].strip("\"'") for start, end in spans)
        distinctive = list(filter(_is_distinctive, secrets))[:_MOST_REPEATED]
        if found is not None:
            found += distinctive
        if distinctive:
            spans += Fingerprints(map(fingerprint, distinctive)).find(text)
        if self._extra:
            spans += self._extra.find(text)
        return mask(text, spans) if spans else text

    def _value(self, value: Any, name: str, depth: int, redact: Callable[[str], str]) -> Any:
        if isinstance(value, str):
            text = redact(value)
            return MASK if name and assignments.is_secret_field(name, text) else text
        if depth > _MAX_DEPTH:
            raise InvalidInput(f"the data is nested more than {_MAX_DEPTH} levels deep")
        if isinstance(value, list | tuple):
            return [self._value(item, name, depth + 1, redact) for item in value]
        if isinstance(value, dict):
            return {
                self._value(key, "", depth, redact): self._value(item, str(key), depth + 1, redact)
                for key, item in value.items()
            }
        return value


def _is_distinctive(secret: str) -> bool:
    """`password: sesame` says nothing about the word elsewhere."""
    is_passphrase = secret.count("-") > 2 and " " not in secret
    return len(secret) <= LONGEST and (values.looks_secret(secret) or is_passphrase)


def _is_short_name(text: str) -> bool:
    """Such as an id: too short for a token's shape, and with no room for a name and a value."""
    bare = text.replace("-", "").replace("_", "")
    return len(text) < tokens.SHORTEST and bare.isascii() and bare.isalnum()
