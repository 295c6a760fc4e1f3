"""A cache for functions of one short text, for work on every word of a large store."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    T = TypeVar("T")

_LONGEST_KEY = 256


class _Memo(dict[str, "Any"]):
    def __init__(self, function: Callable[[str], object], size: int) -> None:
        self._function = function
        self._size = size

    def __missing__(self, text: str) -> object:
        result = self._function(text)
        if len(self) >= self._size:
            self.clear()
        if len(text) <= _LONGEST_KEY:
            self[text] = result
        return result


def memoized(function: Callable[[str], T], size: int) -> Callable[[str], T]:
    """Unlike with `lru_cache`, a hit is one plain look-up, and a long text is never held."""
    return _Memo(function, size).__getitem__
