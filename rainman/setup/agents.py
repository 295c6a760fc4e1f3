"""Rainman's hooks in the settings of Codex, Copilot CLI and Gemini CLI."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rainman.setup import hook_entries
from rainman.setup.changes import Change
from rainman.setup.hosts import HOSTS
from rainman.setup.settings_file import SettingsFile
from rainman_ingest.hosts import codex, copilot, gemini

if TYPE_CHECKING:
    from rainman_ingest.hosts import Kind

_SECONDS = 5


@dataclass(frozen=True)
class Agent:
    name: str
    hooks_file: str  # in the folder of the file that lists its MCP servers
    kinds: Mapping[str, Kind]
    matchers: Mapping[Kind, str]
    approval: str = ""  # what the host will ask of the user
    timeout: int = _SECONDS

    def open(self) -> SettingsFile:
        path = HOSTS[self.name].user_file().parent / self.hooks_file
        return SettingsFile(path, strict=self.name != "gemini")

    def groups(self, line: str, guarded_line: str) -> dict[str, dict[str, Any]]:
        groups = {}
        for event, kind in self.kinds.items():
            command = guarded_line if kind == "before_tool" else line
            # Codex allows no more at a session's end, and warns of a higher limit at every start.
            timeout = 3 if (self.name, kind) == ("codex", "session_end") else self.timeout
            matcher = {"matcher": self.matchers[kind]} if kind in self.matchers else {}
            hook = {"type": "command", "command": command, "timeout": timeout}
            groups[event] = {**matcher, "hooks": [hook]}
        return groups

    def plan(self, *, remove: bool = False) -> list[Change]:
        """The plugin brings hooks and a server of its own, so beside it ours are taken out."""
        remove = remove or self.has_plugin()
        settings, host = self.open(), HOSTS[self.name]
        hook_entries.set_hooks(settings, {} if remove else self.groups(*_lines()))
        if self.name == "copilot" and settings.get(["hooks"], dict):
            settings.merge(["version"], 1)
        elif self.name == "copilot":
            settings.remove(["version"])
        if settings.path != host.user_file():
            return [settings.change(), host.plan(None, remove=remove)]
        host.edit(settings, shared=False, remove=remove)
        return [settings.change()]

    def has_plugin(self) -> bool:
        servers = HOSTS[self.name].user_file()
        if self.name == "codex":
            plugins = SettingsFile(servers).get(["plugins"], dict) or {}
            enabled = [n for n, p in plugins.items() if isinstance(p, dict) and p.get("enabled")]
        elif self.name == "copilot":
            settings = SettingsFile(servers.with_name("settings.json"))
            enabled = [n for n, on in (settings.get(["enabledPlugins"], dict) or {}).items() if on]
        else:
            enabled = []
        return any(name.startswith("rainman@") for name in enabled)

    def awaits_approval(self) -> bool:
        """Codex notes each approved hook, with a hash that only Codex can check."""
        if self.name != "codex":
            return False
        approved = HOSTS[self.name].open(None).get(["hooks", "state"], dict) or {}
        source = "rainman@" if self.has_plugin() else f"{self.open().path}:"
        return sum(key.startswith(source) for key in approved) < len(self.kinds)


def _lines() -> tuple[str, str]:
    """The command of a hook, and of the one before a tool call."""
    if os.name == "nt":  # these hosts use PowerShell there
        line = " ".join(["&", *map(_for_powershell, hook_entries.hook_words())])
        return line, line
    line = hook_entries.hook_line()
    # The user's own shell runs it, and may be fish.
    return line, shlex.join(["sh", "-c", hook_entries.if_guarded(line)])


def _for_powershell(word: str) -> str:
    return word if re.fullmatch(r"-*\w[\w.]*", word) else "'" + word.replace("'", "''") + "'"


AGENTS = {
    agent.name: agent
    for agent in (
        Agent(
            "codex",
            "hooks.json",
            codex.KINDS,
            dict.fromkeys(("before_tool", "tool_use"), "Bash|apply_patch"),
            'Codex will say "Hooks need review" when it next starts. Approve Rainman\'s there or'
            " under /hooks: until then it skips them. It may also ask before a tool's first use.",
        ),
        Agent(
            "copilot",
            "hooks/rainman.json",
            copilot.KINDS,
            {"before_tool": "Bash|Edit|Write"},
            "Copilot CLI runs the hooks without asking, and asks before a tool's first use.",
        ),
        Agent(
            "gemini",
            "settings.json",
            gemini.KINDS,
            # After every tool, since any of them may be the first after a compaction.
            {"before_tool": "^(run_shell_command|replace|write_file)$"},
            "Gemini CLI starts the hooks and the server only in a folder that you have trusted,"
            " and asks before a tool's first use.",
            timeout=_SECONDS * 1_000,  # in milliseconds
        ),
    )
}
