"""The records of a JSON array or of JSON Lines, read in bounded memory and past a bad one."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Callable, Iterator
from typing import IO

from rainman_core.system.errors import InvalidInput

MAX_RECORD_CHARS = 4 << 20
_MAX_BAD_IN_A_ROW = 1_000  # so many, and this is some other kind of file
_TOO_LONG = "the record is over 4 MB"
_CHUNK_CHARS = 1 << 16
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff]*")
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")


def read_values(
    stream: IO[bytes],
    encoding: str | None = None,
    on_assumed: Callable[[str], object] = lambda name: None,
) -> Iterator[tuple[int, object]]:
    """Each record's line and value; in place of a broken one, the InvalidInput that says why.

    With no `encoding` it is Unicode, and `on_assumed` hears how any other bytes were read.
    """
    window = _Window(stream, encoding, on_assumed)
    bad_in_a_row = 0
    while window.skip_separators():
        line, value = window.line, window.read_value()
        yield line, value
        bad_in_a_row = 0 if isinstance(value, dict) else bad_in_a_row + 1
        if bad_in_a_row == _MAX_BAD_IN_A_ROW:
            yield line, InvalidInput(f"{bad_in_a_row:,} bad records in a row; reading stopped here")
            return


class _Window:
    def __init__(
        self, stream: IO[bytes], named: str | None, on_assumed: Callable[[str], object]
    ) -> None:
        buffered = io.BufferedReader(stream, _CHUNK_CHARS)  # type: ignore[type-var]
        is_utf16 = buffered.peek(2).startswith((b"\xff\xfe", b"\xfe\xff"))
        encoding, errors = ("utf-16", "replace") if is_utf16 else ("utf-8", "surrogateescape")
        try:
            self._source = io.TextIOWrapper(
                buffered, named or encoding, "strict" if named else errors
            )
        except (LookupError, ValueError):
            raise InvalidInput(f"unknown text encoding {str(named)[:40]!r}") from None
        self._on_assumed = on_assumed
        self.text = ""
        self.position = 0
        self.line = 1
        self._indent: str | None = None  # of the records, once one has been seen
        self._decoder = json.JSONDecoder()

    def read_value(self) -> object:
        if self.position > _CHUNK_CHARS:  # a decoding error counts the lines before it
            self.text, self.position = self.text[self.position :], 0
        while True:
            try:
                value, end = self._decoder.raw_decode(self.text, self.position)
            except (ValueError, RecursionError) as error:
                cut_short = self.may_be_cut_short(error)
                if cut_short and self.unread() <= MAX_RECORD_CHARS and self.read_more():
                    continue
                cause = getattr(error, "msg", "too deeply nested, or too long a number")
                too_long = cut_short and self.unread() > MAX_RECORD_CHARS
                self.skip_record()
                return InvalidInput(_TOO_LONG if too_long else f"not valid JSON ({cause})")
            size = end - self.position
            self.advance(end)
            return value if size <= MAX_RECORD_CHARS else InvalidInput(_TOO_LONG)

    def unread(self) -> int:
        return len(self.text) - self.position

    def advance(self, end: int) -> None:
        self.line += self.text.count("\n", self.position, end)
        self.position = end

    def read_more(self) -> bool:
        """Read on to a line's end, doubling for a long record. Stray bytes are Windows-1252."""
        size = max(_CHUNK_CHARS, min(self.unread(), MAX_RECORD_CHARS // 4))
        try:
            chunk = self._source.read(size) + self._source.readline(size)
        except UnicodeError:
            name = self._source.encoding
            raise InvalidInput(f"from line {self.line} on, the file is not all {name}") from None
        if not chunk.isascii():
            chunk, strays = _ESCAPED_BYTE.subn(_as_windows_1252, chunk)
            if strays:
                self._on_assumed("Windows-1252")
        self.text, self.position = self.text[self.position :] + chunk, 0
        return bool(chunk)

    def skip_separators(self) -> bool:
        """Move to the next record, and say whether there is one."""
        while True:
            gap = _BETWEEN_RECORDS.match(self.text, self.position)
            if gap and gap[0]:
                before = gap[0].rpartition("\n")[2]
                if self.text.startswith("{", gap.end()):  # and not a stray line, as a merge leaves
                    self._indent = before if before.isspace() else ""
                self.advance(gap.end())
            elif self._indent is None and self.text.startswith("{", self.position):
                self._indent = ""
            if self.unread() or not self.read_more():
                return bool(self.unread())

    def may_be_cut_short(self, error: Exception) -> bool:
        if not isinstance(error, json.JSONDecodeError):
            return False
        open_string = error.msg.startswith("Unterminated string")
        near_the_end = error.pos >= len(self.text) - (1 if self.text.endswith("\n") else 12)
        return open_string or near_the_end

    def skip_record(self) -> None:
        """Go on at a record indented as the last one; before the first, at the next line."""
        marker = "\n" if self._indent is None else f"\n{self._indent}{{"
        while (found := self.text.find(marker, self.position)) < 0:
            self.advance(max(self.position, len(self.text) - len(marker)))
            if not self.read_more():
                found = len(self.text)
                break
        self.advance(found)


def _as_windows_1252(match: re.Match[str]) -> str:
    return bytes([ord(match[0]) - 0xDC00]).decode("cp1252", "replace")
