"""The one way into a store: redact, then hold to the limits, then fill in what is missing."""

from __future__ import annotations

import os
from collections.abc import Iterable

from rainman_core.memory import (
    CATEGORIES,
    IMPORTANCE,
    KINDS,
    LAYERS,
    STATES,
    TRUST_LEVELS,
    Memory,
    derive_id,
    new_id,
)
from rainman_core.model import marks
from rainman_core.project.environment import Environment
from rainman_core.system.errors import InvalidInput
from rainman_core.system.memo import memoized
from rainman_core.text.sentiment import read_mood

MIN_CONTENT = 5
MAX_CONTENT = 5_000
MAX_ITEMS = 20
MAX_TAG = 50
MAX_PATH = 500
MAX_LABEL = 300
URGENCY_BONUS = 0.15
REDACTED_NOTICE = "a secret was replaced by [REDACTED]"
# Redaction reads this far, so that the cut cannot halve a secret and leave it unrecognised.
_REDACTED_SPAN = 20 * MAX_CONTENT
_REMEMBERED = 20_000
_CHOICES = {
    "category": CATEGORIES,
    "kind": KINDS,
    "layer": LAYERS,
    "trust": TRUST_LEVELS,
    "state": STATES,
}


class Validator:
    def __init__(self, env: Environment) -> None:
        self._redactor = env.redactor
        # A bulk write repeats most of its labels, tags and paths.
        self._label = memoized(self._redacted_label, _REMEMBERED)
        self._item = memoized(self._redacted_item, _REMEMBERED)
        self._project = env.project
        self._now = env.now
        self._denied = {name.lower() for name in env.settings["category_denylist"]}

    def validate(self, memory: Memory) -> list[str]:
        """Make `memory` fit to store, in place. Returns what the user should be told."""
        fields = vars(memory)
        for field, choices in _CHOICES.items():
            if fields[field] not in choices:
                value = self._label(str(fields[field]))[:40]
                raise InvalidInput(f"unknown {field} {value!r}; use one of {', '.join(choices)}")
        if memory.category in self._denied:
            raise InvalidInput(f"the setting category_denylist refuses {memory.category} memories")
        notices: list[str] = []
        self._validate_content(memory, notices)
        memory.tags = self._items("tags", memory.tags, MAX_TAG, notices)
        paths = map(self._portable_path, memory.file_refs)
        memory.file_refs = self._items("files", paths, MAX_PATH, notices)
        memory.keys = list(dict.fromkeys(map(self._redactor.text, memory.keys)))
        for field in ("title", "source", "author", "form", "origin", "workspace", "sentiment"):
            fields[field] = self._label(fields[field])
        for field in ("history", "metadata", "unknown"):
            if fields[field]:
                fields[field] = self._redactor.value(fields[field])
        memory.id = self._safe_id(memory.id) if memory.id else new_id()
        memory.links = {self._safe_id(target): kind for target, kind in memory.links.items()}
        self._fill_in(memory)
        return notices

    def _validate_content(self, memory: Memory, notices: list[str]) -> None:
        given = memory.content.replace("\r\n", "\n").strip()
        content = self._redactor.text(given[:_REDACTED_SPAN]).strip()
        if len(content) < MIN_CONTENT:
            hidden = " outside <private> tags" if len(given) >= MIN_CONTENT else ""
            raise InvalidInput(f"a memory needs at least {MIN_CONTENT} characters{hidden}")
        if content != given and content.count("[REDACTED]") > given.count("[REDACTED]"):
            notices.append(REDACTED_NOTICE)
        if len(content) > MAX_CONTENT or len(given) > _REDACTED_SPAN:
            notices.append(f"the text was cut from {len(given):,} to {MAX_CONTENT:,} characters")
        memory.content = content[:MAX_CONTENT].rstrip()

    def _items(self, name: str, given: Iterable[str], size: int, notices: list[str]) -> list[str]:
        items: dict[str, None] = {}
        for item in map(self._item, given):
            if not item or item[:size] in items:
                continue
            if len(items) == MAX_ITEMS:
                notices.append(f"only the first {MAX_ITEMS} {name} were kept")
                break
            if len(item) > size:
                notices.append(f"one of the {name} was cut to {size} characters")
            items[item[:size]] = None
        return list(items)

    def _redacted_item(self, text: str) -> str:
        return self._redactor.text(text[:_REDACTED_SPAN]).replace("\n", " ").strip()

    def _redacted_label(self, text: str) -> str:
        return text and " ".join(self._redactor.text(text[:_REDACTED_SPAN]).split())[:MAX_LABEL]

    def _safe_id(self, given: str) -> str:
        return given if self._redacted_label(given) == given else derive_id(given)

    def _portable_path(self, path: str) -> str:
        inside = (
            self._project.relative(path) if os.path.isabs(path) or "worktrees/" in path else None
        )
        return inside or path.replace("\\", "/").removeprefix("./")

    def _fill_in(self, memory: Memory) -> None:
        memory.timestamp = memory.timestamp or self._now()
        if memory.keys and memory.state != "archived":
            memory.keys = [key for key in memory.keys if key != marks.key(marks.FADED)]
        if (memory.kind, memory.category, memory.form) == ("lesson", "convention", ""):
            memory.form = "rule"
        if not (memory.sentiment and memory.importance):
            sentiment, urgent = read_mood(memory.content)
            importance = min(IMPORTANCE[memory.category] + URGENCY_BONUS * urgent, 1.0)
            memory.sentiment = memory.sentiment or sentiment
            memory.importance = memory.importance or round(importance, 2)
