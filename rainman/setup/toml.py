"""Editing TOML and keeping its comments, with the same methods as `JsonDocument`.

tomlkit counts a comment above a table as the end of the table before, so adding or deleting a
table would move or lose it. Whole tables are therefore edited as lines, where tomlkit confirms
that this gives the same data.
"""

import re
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from rainman.setup.jsonc import Keys


class TomlDocument:
    def __init__(self, text: str) -> None:
        self.text = text
        self._newline = "\r\n" if "\r\n" in text else "\n"
        try:
            self.data: dict[str, Any] = tomlkit.parse(text).unwrap()
        except TOMLKitError as error:
            raise ValueError(str(error)) from error

    def set(self, keys: Keys, value: object) -> None:
        document = tomlkit.parse(self.text)
        parent = _find(document, keys[:-1])
        appended: Any = value
        for key in reversed(keys):
            appended = {key: appended}
        if isinstance(parent, InlineTable) and isinstance(value, dict):
            table = tomlkit.inline_table()
            table.update(value)
            value = table
        parent[keys[-1]] = value
        lines = ("\n" if self.text else "") + tomlkit.dumps(appended)
        if self.text and not self.text.endswith("\n"):
            lines = "\n" + lines.rstrip()
        self._settle(document, self.text + lines.replace("\n", self._newline))

    def delete(self, keys: Keys) -> None:
        document = tomlkit.parse(self.text)
        del _find(document, keys[:-1])[keys[-1]]
        if keys[:-1] and not _find(document, keys[:-1]):
            del _find(document, keys[:-2])[keys[-2]]  # a table that had no header of its own
        self._settle(document, self._without_tables(".".join(map(str, keys))))

    def has_comments(self, keys: Keys) -> bool:
        return "#" in _find(tomlkit.parse(self.text), keys).as_string()

    def _without_tables(self, name: str) -> str:
        header = re.compile(rf"\[{re.escape(name)}[.\]]")
        kept: list[str] = []
        is_ours = False
        for line in self.text.splitlines(keepends=True):
            if line.lstrip().startswith("["):
                is_ours = bool(header.match(line.lstrip()))
                if is_ours and kept and not kept[-1].strip():
                    kept.pop()
            if not is_ours or line.strip()[:1] in ("", "#"):
                kept.append(line)
        text = "".join(kept)
        return text if self.text.endswith("\n") else text.rstrip("\r\n")

    def _settle(self, document: tomlkit.TOMLDocument, as_lines: str) -> None:
        self.data = document.unwrap()
        self.text = document.as_string().replace("\r\n", "\n").replace("\n", self._newline)
        with suppress(TOMLKitError):
            if tomlkit.parse(as_lines).unwrap() == self.data:
                self.text = as_lines


def _find(node: Any, keys: Keys) -> Any:
    for key in keys:
        node = node[key]
    return node
