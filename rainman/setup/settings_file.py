"""A host's settings file, with our entries merged in or taken out."""

from pathlib import Path
from typing import Any

from rainman.setup.changes import Change, read
from rainman.setup.jsonc import JsonDocument, Keys
from rainman.setup.toml import TomlDocument
from rainman_core.system import files
from rainman_core.system.errors import InvalidInput

_BOM = "\ufeff"


class SettingsFile:
    """Edits stay in memory until the `change` is applied."""

    def __init__(self, path: Path, *, strict: bool = False, mode: int = files.PRIVATE) -> None:
        self.path, self._mode = path, mode
        self._before = read(path)
        self._is_edited = False
        text = (self._before or "").removeprefix(_BOM)
        try:
            if "\0" in text:
                raise ValueError("it is not saved as UTF-8")
            self._document = open_document(path, text, strict=strict)
        except (ValueError, RecursionError) as error:
            raise self._refusal(str(error)) from None

    def get(self, keys: Keys, kind: type) -> Any:
        """The value, or None if it is absent. One of another kind is not ours to overwrite."""
        value: Any = self._document.data
        for depth, key in enumerate(keys, 1):
            value = value[key] if isinstance(key, int) else value.get(key)
            if value is None:
                return None
            wanted = kind if depth == len(keys) else list if isinstance(keys[depth], int) else dict
            if not isinstance(value, wanted):
                name = ".".join(map(str, keys[:depth]))
                raise self._refusal(f"{name} is not {'a list' if wanted is list else 'an object'}")
        return value

    def merge(self, keys: Keys, wanted: object) -> None:
        """Make `keys` hold `wanted`, keeping whatever else the user has put in its objects."""
        current = self.get(keys, object)
        if isinstance(wanted, dict) and isinstance(current, dict):
            for name, value in wanted.items():
                self.merge([*keys, name], value)
        elif self.get(keys[:-1], object) is None:
            self.merge(keys[:-1], {keys[-1]: wanted})
        elif current != wanted:
            self._document.set(keys, wanted)
            self._is_edited = True

    def append(self, keys: Keys, item: object) -> None:
        items = self.get(keys, list)
        if items is None:
            self.merge(keys, [item])
        else:
            self._document.set([*keys, len(items)], item)
            self._is_edited = True

    def remove(self, keys: Keys) -> None:
        """Take a value out, with the containers that held nothing else."""
        if self.get(keys, object) is None:
            return
        self._is_edited = True
        self._document.delete(keys)
        parent = keys[:-1]
        if parent and self.get(parent, object) is not None and self._is_empty(parent):
            self.remove(parent)

    def change(self) -> Change:
        after = self._before
        if self._is_edited:
            after = (_BOM if (after or "").startswith(_BOM) else "") + self._document.text
            if self._is_empty([]) and not self.path.is_symlink():
                after = None
        return Change(self.path, self._before, after, self._mode)

    def _is_empty(self, keys: Keys) -> bool:
        return not self.get(keys, object) and not self._document.has_comments(keys)

    def _refusal(self, reason: str) -> InvalidInput:
        return InvalidInput(f"{self.path} was left as it is, since it cannot be read: {reason}")


def open_document(path: Path, text: str, *, strict: bool = False) -> JsonDocument | TomlDocument:
    return TomlDocument(text) if path.suffix == ".toml" else JsonDocument(text, strict=strict)
