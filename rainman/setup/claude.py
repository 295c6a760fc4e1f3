"""Rainman's hooks in Claude Code's own settings, for those who do not use the plugin."""

import os
from pathlib import Path
from typing import Any

from rainman.setup import program
from rainman.setup.changes import Change, read
from rainman.setup.hook_entries import hook_line, hook_words, if_guarded, set_hooks
from rainman.setup.hosts import HOSTS
from rainman.setup.settings_file import SettingsFile
from rainman_core.system import files
from rainman_ingest.hosts.claude_code.folders import config_folder

# The same as the plugin's hooks/hooks.json, which a wheel does not carry.
MATCHERS = {
    "SessionStart": "",
    "UserPromptSubmit": "",
    "PreToolUse": "Bash|PowerShell|Edit|Write|MultiEdit|NotebookEdit",
    "PostToolUse": "Bash|PowerShell|Read|Edit|Write|MultiEdit|NotebookEdit",
    "PostToolUseFailure": "Bash|PowerShell",
    "SubagentStart": "",
    "PreCompact": "",
    "Stop": "",
    "SubagentStop": "",
    "SessionEnd": "",
}
_LEARNING_EVENTS = ("Stop", "SubagentStop", "SessionEnd")


def plan(root: Path, *, remove: bool = False) -> list[Change]:
    """The plugin brings hooks and a server of its own, so beside it ours are taken out."""
    remove = remove or plugin_is_enabled()
    user = open_settings()
    needs_no_shell = os.name == "nt" and not program.shim()  # the launcher is a shell script
    groups = exec_form_groups() if needs_no_shell else hook_groups(hook_line())
    set_hooks(user, {} if remove else groups)
    changes = [user.change(), HOSTS["claude"].plan(None, remove=remove)]
    # rainman-memory put its hooks in each project's personal settings.
    local = root / ".claude" / "settings.local.json"
    if local.resolve() == local and "rainman.hooks." in (read(local) or ""):
        personal = SettingsFile(local)
        set_hooks(personal, {})
        changes.append(personal.change())
    return changes


def repair(root: Path) -> None:
    for change in filter(None, plan(root)):
        change.apply()


def open_settings() -> SettingsFile:
    return SettingsFile(Path(config_folder(), "settings.json"), strict=True)


def plugin_is_enabled(root: Path | None = None) -> bool:
    """For this user, or given a `root`, in that project."""
    paths = [Path(config_folder(), "settings.json")]
    if root:
        paths += [root / ".claude" / name for name in ("settings.json", "settings.local.json")]
    plugins: dict[str, Any] = {}
    for settings in (files.read_json(str(path)) for path in paths):
        if isinstance(settings, dict) and isinstance(settings.get("enabledPlugins"), dict):
            plugins |= settings["enabledPlugins"]
    return any(name.startswith("rainman@") and enabled for name, enabled in plugins.items())


def hook_groups(line: str) -> dict[str, dict[str, Any]]:
    groups = {}
    for event, matcher in MATCHERS.items():
        timing = {"timeout": 60, "async": True} if event in _LEARNING_EVENTS else {"timeout": 5}
        command = if_guarded(line) if event == "PreToolUse" else line
        hook = {"type": "command", "command": command, **timing}
        groups[event] = {**({"matcher": matcher} if matcher else {}), "hooks": [hook]}
    return groups


def exec_form_groups() -> dict[str, dict[str, Any]]:
    """With `args`, Claude Code starts the program itself, and so needs no Git Bash."""
    command, *args = hook_words()
    groups = hook_groups(command)
    for group in groups.values():
        group["hooks"][0] |= {"command": command, "args": args}
    return groups
