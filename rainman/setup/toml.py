"""Editing TOML and keeping its comments, with the same methods as `JsonDocument`."""

from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from rainman.setup.jsonc import Keys


class TomlDocument:
    def __init__(self, text: str) -> None:
        self._original = text
        try:
            self._document = tomlkit.parse(text)
        except TOMLKitError as error:
            raise ValueError(str(error)) from error

    @property
    def text(self) -> str:
        text = self._document.as_string()
        # tomlkit sets a new table off with a blank line, which would outlast its removal.
        text = text.rstrip("\r\n") + self._original[len(self._original.rstrip("\r\n")) :]
        if not self._original.strip():
            text = text.strip() + "\n"
        if "\r\n" in self._original:
            return text.replace("\r\n", "\n").replace("\n", "\r\n")
        return text

    @property
    def data(self) -> dict[str, Any]:
        return self._document.unwrap()

    def set(self, keys: Keys, value: object) -> None:
        parent = self._find(keys[:-1])
        if isinstance(parent, InlineTable) and isinstance(value, dict):
            table = tomlkit.inline_table()
            table.update(value)
            value = table
        parent[keys[-1]] = value

    def delete(self, keys: Keys) -> None:
        del self._find(keys[:-1])[keys[-1]]

    def has_comments(self, keys: Keys) -> bool:
        return "#" in self._find(keys).as_string()

    def _find(self, keys: Keys) -> Any:
        node: Any = self._document
        for key in keys:
            node = node[key]
        return node
