"""Where data, config and cache live."""

from __future__ import annotations

import os
import sys

_PARTS = ("data", "config", "cache")
_homes: dict[str, str] = {}  # each data and cache folder that this process uses -> the data folder


class Dirs:
    """`RAINMAN_HOME`, else the answers that the launcher noted, else the platform's own."""

    def __init__(self) -> None:
        home = os.environ.get("RAINMAN_HOME")
        if home:
            home = os.path.abspath(os.path.expanduser(home))
            found = [os.path.join(home, part) for part in _PARTS]
        else:
            found = [os.environ.get(f"RAINMAN_{part.upper()}_DIR", "") for part in _PARTS]
        if not all(found) and sys.platform == "win32":
            folder = _windows_folder()
            found = [folder, folder, os.path.join(folder, "Cache")]
        elif not all(found):
            from platformdirs import PlatformDirs

            platform = PlatformDirs("rainman", appauthor=False)
            found = [platform.user_data_dir, platform.user_config_dir, platform.user_cache_dir]
        self.data, self.config, self.cache = found
        for folder in (self.cache, self.data):
            _homes[os.path.normpath(folder)] = os.path.normpath(self.data)
        self.semantic = os.path.join(self.data, "semantic.json")  # there while a model is enabled
        self.erased = os.path.join(self.data, "erased.jsonl")  # hashes of texts never to be stored


def data_folder_for(path: str) -> str:
    """Of the home whose data or cache holds `path`; empty if it is elsewhere."""
    folder = os.path.normpath(path)
    while folder and folder not in _homes:
        folder = folder.rpartition(os.sep)[0]
    return _homes.get(folder, "")


def _windows_folder() -> str:
    """Outside AppData, of which Claude Desktop and the Store's Python each write a private copy.

    A store that is there already stays in use.
    """
    home = os.path.expanduser("~")
    local = os.environ.get("LOCALAPPDATA") or os.path.join(home, "AppData", "Local")
    older = os.path.join(local, "rainman")
    return older if os.path.isdir(older) else os.path.join(home, ".local", "share", "rainman")
