"""Rainman: a memory for coding agents.

What `__all__` names is the public Python API. Every other module is internal.
"""

from __future__ import annotations

import os
import sys

from rainman_core import __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman._api import Hit, Memory, Rainman, RainmanError

__all__ = ["Hit", "Memory", "Rainman", "RainmanError", "__version__"]

# `python -m rainman`, as rainman-memory wrote it into its users' settings, puts the working
# directory first on the path, where a repository's own `json.py` would be run.
if sys.argv[:1] == ["-m"] and sys.orig_argv[-len(sys.argv)].partition(".")[0] == "rainman":
    _is_safe = sys.flags.isolated or getattr(sys.flags, "safe_path", False)
    if not _is_safe and sys.path[0] != os.path.dirname(os.path.dirname(__file__)):
        del sys.path[0]


def __getattr__(name: str) -> object:
    # Lazily, because `python -m rainman.hooks` passes through this module.
    if name not in __all__:
        raise AttributeError(f"module 'rainman' has no attribute {name!r}")
    from rainman import _api

    return getattr(_api, name)
