"""One request's arguments, checked."""

from __future__ import annotations

import json

from rainman_core.model.filters import Filter
from rainman_core.system.errors import InvalidInput
from rainman_core.system.untyped import encodable

LONGEST_LIST = 2_000


class Asked:
    """`by` is whoever started the server. A request cannot choose it."""

    def __init__(self, body: bytes, by: str) -> None:
        self.by = by
        try:
            self._given = json.loads(body or b"{}")
        except (ValueError, RecursionError):
            self._given = None
        if not isinstance(self._given, dict):
            raise InvalidInput("the request must be a JSON object")

    def text(self, name: str) -> str:
        value = self._given.get(name, "")
        if not isinstance(value, str):
            raise InvalidInput(f"{name} must be text")
        return encodable(value)

    def texts(self, name: str) -> list[str]:
        values = self._given.get(name, [])
        is_short_list = isinstance(values, list) and len(values) <= LONGEST_LIST
        if not (is_short_list and all(isinstance(value, str) for value in values)):
            raise InvalidInput(f"{name} must be a list of at most {LONGEST_LIST} texts")
        return list(map(encodable, values))

    def flag(self, name: str) -> bool:
        return self._given.get(name) is True

    def limit(self, usual: int, most: int) -> int:
        value = self._given.get("limit", usual)
        if not (isinstance(value, int) and 1 <= value <= most):
            raise InvalidInput(f"limit must be a whole number from 1 to {most:,}")
        return value

    def where(self) -> Filter:
        def chosen(name: str) -> list[str]:
            return [self.text(name)] if self.text(name) else []

        state = self.text("state")
        return Filter(
            categories=self.texts("categories"),
            kinds=chosen("kind"),
            layers=chosen("layer"),
            trusts=chosen("trust"),
            states=["active"] if state in ("", "pinned") else [state],
            pinned=state == "pinned",
            tag=self.text("tag") or None,
            file=self.text("file") or None,
        )
