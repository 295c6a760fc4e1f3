"""Rainman's entries among a host's hooks. Every host keeps them in Claude Code's structure."""

import os
import re
import shlex
from collections.abc import Iterator
from typing import Any

from rainman.setup import program
from rainman.setup.settings_file import SettingsFile
from rainman_core.project import activations
from rainman_core.system.dirs import Dirs

# Also rainman-memory's `python -m rainman.hooks.session_start`, but not `~/rainman/lint.sh`.
_OUR_COMMAND = re.compile(
    r"""(?:-m +|run_module\(")rainman\.hooks\b|\brainman(?:\.cmd)?['"]{0,5} hook'?$"""
)


def hook_line() -> str:
    """The hooks' shell command. Naming the folders saves each hook the import of platformdirs."""
    dirs = Dirs()
    if os.environ.get("RAINMAN_HOME"):
        noted = {"HOME": os.path.dirname(dirs.data)}
    else:
        noted = {"DATA_DIR": dirs.data, "CONFIG_DIR": dirs.config, "CACHE_DIR": dirs.cache}
    variables = "".join(f"RAINMAN_{name}={shlex.quote(path)} " for name, path in noted.items())
    return variables + shlex.join(program.hook_command())


def hook_words() -> list[str]:
    """The same for Windows, where there may be no POSIX shell."""
    if program.shim():
        return [*program.native_command(), "hook"]
    home = ["--home", os.path.dirname(Dirs().data)] if os.environ.get("RAINMAN_HOME") else []
    return program.hook_command() + home


def if_guarded(line: str) -> str:
    """The launcher's `hook --if-guarded`, for an install that may have no launcher."""
    folder = shlex.quote(os.path.join(Dirs().data, activations.FOLDER))
    return (
        'id= f="${CLAUDE_PROJECT_DIR:-.}/.git/rainman-id"; [ -f "$f" ] && read -r id <"$f"; '
        f'[ -d {folder}/global ] || [ -d {folder}/"$id" ] || {{ cat >/dev/null; exit 0; }}; {line}'
    )


def installed_hooks(settings: SettingsFile) -> dict[str, str]:
    """Our command for each event that has one."""
    return {
        event: settings.get(["hooks", event, group, "hooks", position], dict)["command"]
        for event in settings.get(["hooks"], dict) or {}
        for group, position in _our_hooks(settings, event)
    }


def set_hooks(settings: SettingsFile, wanted: dict[str, dict[str, Any]]) -> None:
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
            if isinstance(hook, dict) and _OUR_COMMAND.search(_whole_command(hook)):
                yield group, position


def _whole_command(hook: dict[str, object]) -> str:
    return " ".join(map(str, [hook.get("command"), *_items(hook, "args")]))


def _items(parent: object, name: str) -> list[object]:
    """Whatever is not shaped like a list of hooks is someone else's, and is passed over."""
    items = parent.get(name) if isinstance(parent, dict) else None
    return items if isinstance(items, list) else []
