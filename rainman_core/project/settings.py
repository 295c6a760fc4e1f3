"""Typed settings: defaults, then the user's file, then this user's file for the project.

A repository's `.rainman/config.json` comes last and can only make Rainman stricter: it may turn a
switch off or add to a list, and only for the settings marked `shared`.
"""

from __future__ import annotations

import json
import os

from rainman_core.project.legacy.policy import OWN_KEYS, Policy
from rainman_core.system import files
from rainman_core.system.errors import SettingsError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

MAX_FILE_BYTES = 1 << 20


class Setting:
    def __init__(
        self, default: Any, help: str, *, choices: tuple[str, ...] = (), shared: bool = False
    ) -> None:
        self.default = default
        self.help = help
        self.choices = choices
        self.shared = shared

    def complaint(self, value: object) -> str:
        """What is wrong with `value`; empty if nothing is."""
        if self.choices:
            return "" if value in self.choices else f"one of {', '.join(self.choices)}"
        if isinstance(self.default, list):
            fits = isinstance(value, list) and all(isinstance(item, str) for item in value)
            return "" if fits else "a list of strings"
        names = {bool: "true or false", int: "a whole number", str: "a string"}
        return "" if type(value) is type(self.default) else names[type(self.default)]


def _switch(help: str) -> Setting:
    return Setting(True, help, shared=True)


SETTINGS = {
    "enabled": _switch("Run the hooks. Off for one project, it excludes that project."),
    "learn": _switch("Learn automatically from sessions and commits."),
    "notes": _switch("Ask the agent to note what you say that should last."),
    "ingest.background": _switch("Ingest the repository on first use and at session start."),
    "push.startup": _switch("Give the start-up brief."),
    "push.recovery": _switch("Give the recovery brief after a compaction."),
    "push.summary": _switch("Ask a compaction's summary to keep constraints and commands."),
    "push.prompt": _switch("Give the memories that bear on a prompt."),
    "push.error": _switch("Give the earlier fix when an error returns."),
    "push.file": _switch("Give a file's warnings when it is touched."),
    "push.subagent": _switch("Give subagents the standing rules."),
    "announce": Setting(True, "Show you a line when a memory is pushed or a guard stops a call."),
    "sleep.background": _switch("Run `consolidate` in the background, at most once a day."),
    "sleep.fade": _switch("Archive memories that have long gone unused."),
    "sync.background": _switch("Sync when a session starts and ends, once there is a remote."),
    "mcp.access": Setting(
        "read-write",
        "What agents may do over MCP.",
        choices=("read-only", "read-write", "full"),
    ),
    "scoring": Setting("actr", "How hits are scored.", choices=("actr", "classic")),
    "extra_redaction_patterns": Setting([], "More regular expressions to redact.", shared=True),
    "path_denylist": Setting([], "Never learn from paths that hold one of these.", shared=True),
    "category_denylist": Setting([], "Refuse memories of these categories.", shared=True),
}


class Settings:
    """The values in force, read from `paths`: scope name to file, weakest first.

    `inherited` are rainman-memory's files, whose safety settings are laid on top.
    """

    def __init__(self, paths: Mapping[str, str], inherited: Sequence[str]) -> None:
        self.paths = dict(paths)
        self.sources = dict.fromkeys(SETTINGS, "default")
        self.unknown: list[str] = []
        self._values = {name: setting.default for name, setting in SETTINGS.items()}
        for scope, path in paths.items():
            for name, value in read_file(path).items():
                if not (scope == "repository" and (name in OWN_KEYS or value is None)):
                    self._apply(scope, name, value, path)
        self.policy = Policy(inherited, read_file)
        self._inherit(self.policy)

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def _inherit(self, policy: Policy) -> None:
        stricter: dict[str, Any] = {
            name: list(dict.fromkeys([*self[name], *items])) for name, items in policy.lists.items()
        }
        if policy.is_on("disable_auto_learn"):
            stricter["learn"] = False
        for name, value in stricter.items():
            if value != self[name]:
                self._values[name], self.sources[name] = value, "rainman-memory"
        self.unknown += policy.problems

    def _apply(self, scope: str, name: str, value: Any, path: str) -> None:
        setting = SETTINGS.get(name)
        if setting is None:
            self.unknown.append(f"{path}: unknown setting {name!r}")
            return
        if scope == "repository" and not setting.shared:
            return
        # A bad value stops everything: to ignore it could switch off a denylist unnoticed.
        value = value.strip().lower() if setting.choices and isinstance(value, str) else value
        complaint = setting.complaint(value)
        if complaint:
            raise SettingsError(f"{path}: {name} must be {complaint}, not {json.dumps(value)[:60]}")
        if isinstance(value, list):
            value = [*self._values[name], *value]
        elif scope == "repository" and value is not False:
            return
        self._values[name], self.sources[name] = value, scope


def read_file(path: str) -> dict[str, Any]:
    try:
        if os.path.getsize(path) > MAX_FILE_BYTES:
            raise SettingsError(f"{path}: a settings file may be 1 MB at most")
        text = files.read_text(path)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise SettingsError(f"cannot read {path}: {error.strerror}") from None
    try:
        values = json.loads(text) if text.strip() else {}
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(values, dict):
        raise SettingsError(f"{path} must hold a JSON object of settings")
    return {name.strip().lower(): value for name, value in values.items()}
