"""rainman-memory's safety settings, which stay in force. They only ever make Rainman stricter.

They come from a project's .rainman/config.json, ~/.rainman/config.json and the organisation's
policy. The strictest wins, except that the user's file overrides the organisation's `defaults`.
`retention_days` hides and never erases, since a cloned repository could set it.
"""

from __future__ import annotations

import os

from rainman_core.memory import TRUST_LEVELS
from rainman_core.system.errors import SettingsError
from rainman_core.system.untyped import as_dict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from rainman_core.memory import Memory
    from rainman_core.model.filters import Filter

_LISTS = ("extra_redaction_patterns", "path_denylist", "category_denylist")
# Its other keys, which are no mistake in a file that both tools read.
OWN_KEYS = frozenset(
    {"version", "schema_version", "project", "storage_backend", "audit", "semantic_search"}
    | {"disable_auto_learn", "disable_global_layer", "disable_forgetting", "quarantine_ingest"}
    | {"auto_inject_min_trust", "recall_min_trust", "retention_days", "consolidate_on_session_end"}
)
# Each of its trust floors, as the levels of ours that fall below it.
_BELOW = {"hook": {"ingested"}, "user": {"ingested", "observed"}}


class Policy:
    """Read from `places.settings_files`. Like that tool, it goes on past what it cannot use."""

    def __init__(self, paths: Sequence[str], read: Callable[[str], dict[str, Any]]) -> None:
        self.problems: list[str] = []
        organisation, user, *projects = (self._read(path, read) for path in paths)
        defaults, enforced = (as_dict(organisation.get(part)) for part in ("defaults", "enforce"))
        self._scopes = [defaults | user, *projects, enforced]
        self.lists = {name: self._items(name) for name in _LISTS}
        self.uses_sqlite = self._values("storage_backend")[-1:] == ["sqlite"]
        self.hides_global = self.is_on("disable_global_layer")
        self._hidden = self._below("recall_min_trust")
        if self.is_on("quarantine_ingest"):
            self._hidden.add("ingested")
        self._unpushed = self._below("auto_inject_min_trust")
        periods = [days for days in self._values("retention_days") if type(days) in (int, float)]
        self._kept_days = min((days for days in periods if 0 < days < 1e6), default=0)
        if self._kept_days:
            self.problems.append("retention_days hides older memories; only `forget` erases them")
        audit = os.environ.get("RAINMAN_AUDIT", "").lower() in ("1", "true", "yes", "on")
        if audit or self.is_on("audit"):
            self.problems.append("audit is set, but no audit.log is written; see `rainman log`")

    def is_on(self, name: str) -> bool:
        return any(self._values(name))

    def oldest(self, now: float) -> float:
        return now - self._kept_days * 86_400 if self._kept_days else 0.0

    def narrow(self, where: Filter, now: float) -> Filter:
        """`where`, without what may not be served."""
        if self.hides_global:
            layers = [name for name in where.layers or ("local", "project") if name != "global"]
            where = where.but(layers=layers or ["none"])
        if self._hidden:
            trusts = [name for name in where.trusts or TRUST_LEVELS if name not in self._hidden]
            where = where.but(trusts=trusts or ["none"])
        if self._kept_days:
            where = where.but(since=max(where.since or 0.0, self.oldest(now)))
        return where

    def may_serve(self, memory: Memory, now: float) -> bool:
        return not (
            (self.hides_global and memory.layer == "global")
            or _is_among(memory, self._hidden)
            or memory.timestamp < self.oldest(now)
        )

    def may_push(self, memory: Memory, now: float) -> bool:
        return self.may_serve(memory, now) and not _is_among(memory, self._unpushed)

    def _read(self, path: str, read: Callable[[str], dict[str, Any]]) -> dict[str, Any]:
        try:
            return read(path)
        except SettingsError as error:
            self.problems.append(f"not applied: {error}")
        except OSError as error:
            self.problems.append(f"not applied: {path}: {error.strerror}")
        return {}

    def _values(self, name: str) -> list[Any]:
        return [scope[name] for scope in self._scopes if scope.get(name) is not None]

    def _below(self, name: str) -> set[str]:
        return {level for floor in self._values(name) for level in _BELOW.get(str(floor), ())}

    def _items(self, name: str) -> list[str]:
        lists = (value if isinstance(value, list) else [value] for value in self._values(name))
        items = [item for each in lists for item in each if item and isinstance(item, str)]
        return list(filter(self._compiles, items)) if name == _LISTS[0] else items

    def _compiles(self, pattern: str) -> bool:
        import re

        try:
            re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            self.problems.append(f"not applied: the redaction pattern {pattern[:60]!r}: {error}")
            return False
        return True


def _is_among(memory: Memory, levels: set[str]) -> bool:
    """What that tool's hooks wrote is `team` here if it came through a repository."""
    by_hook = memory.trust != "user" and memory.source.startswith("hook:")
    return memory.trust in levels or (by_hook and "observed" in levels)
