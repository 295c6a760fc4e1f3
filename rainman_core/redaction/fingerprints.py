"""Finding a known secret again without holding it, whatever its letter case and neighbours.

A fingerprint is `length:pattern:salt:digest`. The pattern is one bit for each of the first twelve
characters, which `bytes.find` looks for, so that few places need hashing. As with any hash,
whoever reads one can test guesses against it.
"""

from __future__ import annotations

import os

from rainman_core.redaction.spans import MASK, Span, compiled, mask

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

SHORTEST, LONGEST = 6, 9_999
_PATTERN_BITS = 12
_FORM = r"(?:[6-9]|[1-9]\d{1,3}):[01]{6,12}:[0-9a-f]{8}:[0-9a-f]{12}"
_PARITY = bytes(ord("0") + byte.bit_count() % 2 for byte in range(256))


def fingerprint(secret: str) -> str:
    folded, salt = _folded(secret), os.urandom(4).hex()
    return f"{len(folded)}:{_bits(folded)[:_PATTERN_BITS].decode()}:{salt}:{_digest(salt, folded)}"


def is_fingerprint(value: object) -> bool:
    return isinstance(value, str) and compiled(_FORM).fullmatch(value) is not None


class Fingerprints:
    """Any that is malformed is passed over: they come from files and from other machines."""

    def __init__(self, fingerprints: Iterable[object] = ()) -> None:
        parts = (str(each).split(":") for each in fingerprints if is_fingerprint(each))
        self._known = [(int(size), bits.encode(), salt, rest) for size, bits, salt, rest in parts]

    def __bool__(self) -> bool:
        return bool(self._known)

    def find(self, text: str) -> Iterator[Span]:
        if not self._known or len(text) < SHORTEST:
            return
        folded = _folded(text)
        bits = _bits(folded)
        for length, pattern, salt, digest in self._known:
            at, last = -1, len(text) - length
            while 0 <= (at := bits.find(pattern, at + 1)) <= last:
                if _digest(salt, folded[at : at + length]) == digest:
                    yield at, at + length

    def mask(self, text: str, mark: str = MASK) -> str:
        spans = list(self.find(text))
        return mask(text, spans, mark) if spans else text

    def has(self, secret: str) -> bool:
        return (0, len(secret)) in self.find(secret)


def _folded(text: str) -> str:
    """Of the same length, so that offsets carry over. A quotation may have joined the lines."""
    return text.replace("İ", "i").lower().replace("ς", "σ").replace("\n", " ").replace("\t", " ")


def _bits(folded: str) -> bytes:
    return folded.encode("utf-32-le", "replace")[::4].translate(_PARITY)


def _digest(salt: str, folded: str) -> str:
    from hashlib import blake2b

    return blake2b((salt + folded).encode("utf-8", "replace"), digest_size=6).hexdigest()
