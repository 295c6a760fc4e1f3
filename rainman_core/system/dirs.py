"""Where data, config and cache live.

The cache holds only what can be made again. In the data folder, with mode 0600:

    global/, projects/ID/   memories.jsonl, the journal; uses.jsonl, uses not yet folded into it;
                            damaged-*.txt, lines that could not be read; sync/, each remote with
                            its key and ledger
    projects/ID/state/      see project/state_files.py
    projects/ID/team/       a journal of what the team's remote holds
    forgetting/             the record that a `forget` is erasing, until it ends; also per project
    erased.jsonl, erasing/  a salted hash of each text that was erased, or is being erased
    pauses.jsonl, switches/ when Rainman was paused, and when `enabled` or `learn` was off
    guards/                 the guards that are on; never exported or synced
    registry.jsonl          this device's id, and the project of each origin and plain folder
    missed/                 an empty file for each session that ran without the key
    pipes/                  named pipes between hooks and their MCP server
    envs/, bin/             the plugin's Python environments, and its `rainman` command
    metrics.jsonl           measurements that are yet to be sent
    faults.jsonl            faults for `rainman doctor`
"""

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
