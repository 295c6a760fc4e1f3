"""Rainman's hooks in Claude Code's own settings, for those who do not use the plugin."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rainman.setup import program
from rainman.setup.changes import Change, read
from rainman.setup.hosts import HOSTS
from rainman.setup.settings_file import SettingsFile
from rainman_core.project import activations
from rainman_core.system import files
from rainman_core.system.dirs import Dirs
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
# Also rainman-memory's `python -m rainman.hooks.session_start`, but not `~/rainman/lint.sh`.
_OUR_COMMAND = re.compile(r"""(?:-m +|run_module\(")rainman\.hooks\b|\brainman['"]? hook$""")


def plan(root: Path, *, remove: bool = False) -> list[Change]:
    """The plugin brings hooks and a server of its own, so beside it ours are taken out."""
    remove = remove or plugin_is_enabled()
    user = open_settings()
    _set_hooks(user, {} if remove else hook_groups(hook_line()))
    changes = [user.change(), HOSTS["claude"].plan(None, remove=remove)]
    # rainman-memory put its hooks in each project's personal settings.
    local = root / ".claude" / "settings.local.json"
    if local.resolve() == local and "rainman.hooks." in (read(local) or ""):
        personal = SettingsFile(local)
        _set_hooks(personal, {})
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


def hook_line() -> str:
    """The hooks' shell command. Naming the folders saves each hook the import of platformdirs."""
    dirs = Dirs()
    if os.environ.get("RAINMAN_HOME"):
        noted = {"HOME": os.path.dirname(dirs.data)}
    else:
        noted = {"DATA_DIR": dirs.data, "CONFIG_DIR": dirs.config, "CACHE_DIR": dirs.cache}
    variables = "".join(f"RAINMAN_{name}={shlex.quote(path)} " for name, path in noted.items())
    return variables + shlex.join(program.hook_command())


def _if_guarded(line: str) -> str:
    """The launcher's `hook --if-guarded`, for an install that may have no launcher."""
    folder = shlex.quote(os.path.join(Dirs().data, activations.FOLDER))
    return (
        'id= f="${CLAUDE_PROJECT_DIR:-.}/.git/rainman-id"; [ -f "$f" ] && read -r id <"$f"; '
        f'[ -d {folder}/global ] || [ -d {folder}/"$id" ] || {{ cat >/dev/null; exit 0; }}; {line}'
    )


def hook_groups(line: str) -> dict[str, dict[str, Any]]:
    groups = {}
    for event, matcher in MATCHERS.items():
        timing = {"timeout": 60, "async": True} if event in _LEARNING_EVENTS else {"timeout": 5}
        command = _if_guarded(line) if event == "PreToolUse" else line
        hook = {"type": "command", "command": command, **timing}
        groups[event] = {**({"matcher": matcher} if matcher else {}), "hooks": [hook]}
    return groups


def installed_hooks(settings: SettingsFile) -> dict[str, str]:
    """Our command for each event that has one."""
    return {
        event: settings.get(["hooks", event, group, "hooks", position], dict)["command"]
        for event in settings.get(["hooks"], dict) or {}
        for group, position in _our_hooks(settings, event)
    }


def _set_hooks(settings: SettingsFile, wanted: dict[str, dict[str, Any]]) -> None:
    for event in dict.fromkeys([*(settings.get(["hooks"], dict) or {}), *wanted]):
        ours = list(_our_hooks(settings, event))
        if len(ours) == 1 and settings.get(["hooks", event, ours[0][0]], dict) == wanted.get(event):
            continue
        for group, position in reversed(ours):
            hooks: list[str | int] = ["hooks", event, group, "hooks"]
            is_alone = len(settings.get(hooks, list)) == 1
            settings.remove(hooks[:-1] if is_alone else [*hooks, position])
        if event in wanted:
            settings.append(["hooks", event], wanted[event])


def _our_hooks(settings: SettingsFile, event: str) -> Iterator[tuple[int, int]]:
    for group, content in enumerate(_items(settings.get(["hooks"], dict), event)):
        for position, hook in enumerate(_items(content, "hooks")):
            if isinstance(hook, dict) and _OUR_COMMAND.search(str(hook.get("command"))):
                yield group, position


def _items(parent: object, name: str) -> list[object]:
    """Whatever is not shaped like a list of hooks is someone else's, and is passed over."""
    items = parent.get(name) if isinstance(parent, dict) else None
    return items if isinstance(items, list) else []
