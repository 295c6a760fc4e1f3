"""Noticing that the data folder will not outlast a dev container's rebuild."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable

_DEV_CONTAINER_VARIABLES = ("REMOTE_CONTAINERS", "CODESPACES", "DEVCONTAINER", "DEVPOD")


def warning(data: str, places: Iterable[str]) -> str:
    """Empty if all is well. `places` could hold the data instead, the best first."""
    is_inside = any(os.environ.get(name) for name in _DEV_CONTAINER_VARIABLES)
    if not is_inside or _is_mounted(data):
        return ""
    if place := next(filter(_is_mounted, places), None):
        home = os.path.join(place, "rainman")
        line = f'"containerEnv": {json.dumps({"RAINMAN_HOME": home})}'
        keep = f'mkdir -p "{home}" && cp -a "{data}" "{home}/data"'
        remedy = f"{line} to devcontainer.json, and just before the rebuild run: {keep}"
    else:
        line = f'"mounts": {json.dumps([f"source=rainman,target={data},type=volume"])}'
        remedy = f"{line} to devcontainer.json, and `rainman export` what you have first"
    return f"a rebuild of this dev container will erase your memories. To keep them, add {remedy}"


def _is_mounted(path: str) -> bool:
    """Whether it lies in a volume or a folder of the host, and not in the container's own layer."""
    path = os.path.realpath(path)
    while path != (parent := os.path.dirname(path)):
        if os.path.ismount(path):
            return True
        path = parent
    return False
