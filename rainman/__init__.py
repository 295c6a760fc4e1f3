"""Rainman: a memory for coding agents.

What `__all__` names is the public Python API. Every other module is internal.
"""

from __future__ import annotations

from rainman_core import __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman._api import Hit, Memory, Rainman, RainmanError

__all__ = ["Hit", "Memory", "Rainman", "RainmanError", "__version__"]


def __getattr__(name: str) -> object:
    # Lazily, because `python -m rainman.hooks` passes through this module.
    if name not in __all__:
        raise AttributeError(f"module 'rainman' has no attribute {name!r}")
    from rainman import _api

    return getattr(_api, name)
