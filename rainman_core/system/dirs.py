"""Where data, config and cache live."""

from __future__ import annotations

import os

_PARTS = ("data", "config", "cache")


class Dirs:
    """`RAINMAN_HOME`, else the answers that the launcher noted, else the platform's own."""

    def __init__(self) -> None:
        home = os.environ.get("RAINMAN_HOME")
        if home:
            home = os.path.abspath(os.path.expanduser(home))
            found = [os.path.join(home, part) for part in _PARTS]
        else:
            found = [os.environ.get(f"RAINMAN_{part.upper()}_DIR", "") for part in _PARTS]
        if not all(found):
            from platformdirs import PlatformDirs

            platform = PlatformDirs("rainman", appauthor=False)
            found = [platform.user_data_dir, platform.user_config_dir, platform.user_cache_dir]
        self.data, self.config, self.cache = found
        self.semantic = os.path.join(self.data, "semantic.json")  # there while a model is enabled
        self.erased = os.path.join(self.data, "erased.jsonl")  # hashes of texts never to be stored
