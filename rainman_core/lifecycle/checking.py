"""What is wrong with the files of `.rainman/`. It opens no store and writes nothing, for CI."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from rainman_core.engine import Engine
from rainman_core.memory import CATEGORIES
from rainman_core.model.records import has_unknown_category
from rainman_core.project import staleness
from rainman_core.project.validation import Validator
from rainman_core.redaction import Redactor, has_private
from rainman_core.redaction.spans import MASK
from rainman_core.store.memory_files import (
    MAX_FILE_BYTES,
    VERSION,
    MemoryFiles,
    read_memory_file,
)
from rainman_core.system import files
from rainman_core.system.errors import InvalidInput

_ERRORS = ("malformed", "secret")
_Fault = tuple[str, str]  # a code and a message


@dataclass(frozen=True)
class Finding:
    """`code` is malformed, secret, stale or ignored."""

    path: str
    code: str
    message: str

    @property
    def level(self) -> str:
        return "error" if self.code in _ERRORS else "warning"

    def to_dict(self) -> dict[str, str]:
        return {"path": self.path, "level": self.level, "code": self.code, "message": self.message}


def shared_files(engine: Engine) -> list[str]:
    """The settings file and whatever lies in the folder of memories."""
    memories = MemoryFiles(engine.project.shared_dir)
    if memories.is_linked():
        return [memories.folder]
    names = sorted(os.listdir(memories.folder)) if memories.exists() else []
    config = [path for path in [_config_path(engine)] if os.path.lexists(path)]
    return config + [memories.path(name) for name in names if not name.startswith(".")]


def check(engine: Engine, paths: Sequence[str]) -> list[Finding]:
    def finding(path: str, code: str, message: str) -> Finding:
        shown = engine.project.relative(path) or path
        return Finding(Redactor().text(shown), code, Redactor().text(message))

    try:
        checker = _Checker(engine)
    except InvalidInput as error:
        # Without the settings, what counts as a secret is not known. A bad value is not quoted.
        return [finding(_config_path(engine), "malformed", str(error).partition(", not ")[0])]
    paths = list(dict.fromkeys(map(os.path.abspath, paths)))
    return [finding(path, *fault) for path in paths for fault in checker.faults(path)]


class _Checker:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._validator = Validator(engine.env)
        self._redactor = engine.redactor
        self._files = MemoryFiles(engine.project.shared_dir)
        self._names_by_id: dict[str, list[str]] = {}
        for name in sorted(self._files.stamps()):
            try:
                memory = read_memory_file(self._files.path(name))
            except (InvalidInput, OSError):
                continue
            self._names_by_id.setdefault(memory.id, []).append(name)

    def faults(self, path: str) -> Iterator[_Fault]:
        config = _config_path(self._engine)
        if os.path.islink(path) or (path == self._files.folder and self._files.is_linked()):
            yield "malformed", "it is, or is behind, a symbolic link, which is not followed"
        elif os.path.realpath(path) == config:
            unknown = [line for line in self._engine.settings.unknown if line.startswith(config)]
            yield from (("ignored", line.removeprefix(f"{config}: ")) for line in unknown)
        elif not (os.path.isfile(path) and path.lower().endswith(".json")):
            yield "ignored", "only files named *.json are read"
        else:
            try:
                yield from self._memory_faults(path)
            except InvalidInput as error:
                yield "malformed", str(error)
            except OSError as error:
                yield "malformed", f"it cannot be read ({error.strerror})"

    def _memory_faults(self, path: str) -> Iterator[_Fault]:
        fields = _fields(path)
        secrets = [fault for name, value in fields for fault in self._secrets(name, value)]
        if secrets:
            yield from secrets
            return  # any other message might quote a part of the secret
        memory = read_memory_file(path)
        yield from (("ignored", notice) for notice in self._validator.validate(memory))
        yield from _unknown_values(dict(fields))
        others = [n for n in self._names_by_id.get(memory.id, []) if n != os.path.basename(path)]
        if others:
            yield "malformed", f"{others[0]} has the same id, so only one of them is read"
        note = staleness.check(memory, self._engine.project).note
        if note and memory.state == "active":
            yield "stale", note

    def _secrets(self, name: str, value: Any) -> Iterator[_Fault]:
        given = json.dumps({name: value}, ensure_ascii=False)
        where = self._redactor.text(name)[:50] or "a field"
        if has_private(given):
            yield "secret", f"{where} holds <private> text"
        elif json.dumps(self._redactor.value({name: value})).count(MASK) > given.count(MASK):
            yield "secret", f"{where} holds a secret; remove it, and revoke it if it was pushed"


def _fields(path: str) -> list[tuple[str, Any]]:
    """Each field as written, a repeated one too. None of a file that the reader will refuse."""
    objects: list[list[tuple[str, Any]]] = []

    def keep(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        objects.append(pairs)
        return dict(pairs)

    try:
        if os.path.getsize(path) > MAX_FILE_BYTES:
            return []
        record = json.loads(files.read_text(path), object_pairs_hook=keep)
    except (ValueError, RecursionError):
        return []
    return objects[-1] if isinstance(record, dict) else []


def _unknown_values(record: dict[str, Any]) -> Iterator[_Fault]:
    given = {name.strip().lower(): value for name, value in record.items()}
    if has_unknown_category(record):
        yield "ignored", f"its category is read as note; use one of {', '.join(CATEGORIES)}"
    if given.get("version", VERSION) != VERSION:
        yield "ignored", f"it is read as format version {VERSION}, the newest that Rainman knows"


def _config_path(engine: Engine) -> str:
    return os.path.join(engine.project.shared_dir, "config.json")
