"""Standard input for the SDK, which would itself read a line of any length."""

from __future__ import annotations

import io
import re
from typing import BinaryIO

from mcp.server.transport_security import DEFAULT_MAX_REQUEST_BODY_SIZE as MAX_REQUEST_BYTES

# Clients write a request's id before its parameters, or last of all.
_ID = r'"id": ?(-?\d{1,20}|"[\w.:-]{1,100}")'
_ID_AT_AN_END = re.compile(rf'^\{{(?:"\w{{1,9}}": ?"[\w./]{{1,40}}", ?){{0,2}}{_ID}|{_ID}\}}\s*$')
_END_BYTES = 200
TOO_LARGE = "rainman/too-large"  # a method that no client calls


class BoundedInput(io.TextIOWrapper):
    """In place of an overlong line it gives a short request for `TOO_LARGE`, with the same id."""

    def __init__(self, source: BinaryIO) -> None:
        super().__init__(source, "utf-8")
        self._source = source

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        line = self._source.readline(MAX_REQUEST_BYTES + 1)
        if len(line) <= MAX_REQUEST_BYTES or line.endswith(b"\n"):
            return line.decode("utf-8", "replace")
        start, end = line[:_END_BYTES], line[-_END_BYTES:]
        while not end.endswith(b"\n") and (more := self._source.readline(MAX_REQUEST_BYTES)):
            end = (end + more)[-_END_BYTES:]
        found = _ID_AT_AN_END.search((start + b" " + end).decode("utf-8", "replace"))
        request_id = f'"id": {found[1] or found[2]}, ' if found else ""
        return f'{{"jsonrpc": "2.0", {request_id}"method": "{TOO_LARGE}"}}\n'
