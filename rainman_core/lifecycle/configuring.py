"""Changing settings. It reads no more than it must, so that it can mend a file with a bad value."""

from __future__ import annotations

import difflib
import json
import os
from contextlib import suppress
from typing import Any

from rainman_core.engine import Engine
from rainman_core.lifecycle.authority import require_user
from rainman_core.project.pause import note_switches
from rainman_core.project.settings import SETTINGS, read_file
from rainman_core.system import files
from rainman_core.system.errors import InvalidInput, SettingsError
from rainman_core.system.lock import locked

_TRUTH = dict.fromkeys(("true", "on", "yes", "1"), True)
_TRUTH |= dict.fromkeys(("false", "off", "no", "0"), False)
# These hold an agent back, or keep secrets out of the store.
_GUARDS = ("mcp.access", "extra_redaction_patterns", "path_denylist", "category_denylist")
_CONSENTS = ("enabled", "learn")


def known_name(given: str) -> str:
    name = given.strip().lower()
    if name not in SETTINGS:
        close = difflib.get_close_matches(name[:80], SETTINGS, 1)
        hint = f"did you mean {close[0]}?" if close else "`rainman config` lists them"
        raise InvalidInput(f"unknown setting {given[:80]!r}; {hint}")
    return name


def parse_value(name: str, words: tuple[str, ...]) -> Any:
    """A setting's value from what was typed. A list is several words, or one JSON array."""
    setting, text = SETTINGS[name], " ".join(words).strip()
    value: Any = text
    if isinstance(setting.default, list):
        value = _parse_list(words)
    elif isinstance(setting.default, bool):
        value = _TRUTH.get(text.lower(), text)
    elif setting.choices:
        value = text.lower()
    complaint = setting.complaint(value)
    if complaint:
        raise InvalidInput(f"{name} must be {complaint}, not {text[:80]!r}")
    _check_items(name, value)
    return value


def _parse_list(words: tuple[str, ...]) -> Any:
    try:
        parsed = json.loads(words[0]) if len(words) == 1 else None
    except (ValueError, RecursionError):
        parsed = None  # a pattern may well start with a bracket
    is_array = isinstance(parsed, list) and all(isinstance(item, str) for item in parsed)
    return parsed if is_array else list(words)


def _check_items(name: str, value: Any) -> None:
    from rainman_core.memory import CATEGORIES
    from rainman_core.redaction import Redactor

    if name == "extra_redaction_patterns":
        Redactor(value)
    for item in value if name == "category_denylist" else ():
        if item.lower() not in CATEGORIES:
            raise InvalidInput(f"{name} takes {', '.join(CATEGORIES)}, not {item[:40]!r}")


def write(engine: Engine, name: str, value: Any, *, for_project: bool, by: str) -> str:
    """Set a value, or take it out if None, and return the file that was changed."""
    if name in _GUARDS or (name in _CONSENTS and value is not False):
        require_user(by, f"change {name}", f"config {'unset' if value is None else 'set'} {name}")
    folder = engine.env.project_folder(create=True) if for_project else engine.dirs.config
    path = os.path.join(folder, "config.json")
    with locked(path):
        values = read_file(path)
        if value is not None:
            values[name] = value
        elif values.pop(name, None) is None:
            known_name(name)  # an unknown one may be taken out, but only if it is there
        text = json.dumps(values, indent=2, ensure_ascii=False) + "\n"
        # A link from a dotfiles repository stays a link.
        files.write_bytes(os.path.realpath(path), text.encode("utf-8", "replace"))
    with suppress(SettingsError):  # another value is bad, and every hook is off until it is mended
        note_switches(engine.env, just_set=True)
    return path
