"""When each hook last worked, kept as the time of an empty file."""

from __future__ import annotations

import os

from rainman_core.system import files
from rainman_ingest.hosts import DEFAULT


def beat(data_dir: str, event: str, host: str = DEFAULT) -> None:
    path = os.path.join(_folder(data_dir, host), event)
    try:
        if not os.path.exists(path):
            files.touch(path)
        os.utime(path)
    except OSError:
        return  # `doctor` finds an unwritable data folder by itself


def last_worked(data_dir: str, host: str = DEFAULT) -> dict[str, float]:
    paths = files.list_folder(_folder(data_dir, host))
    return {os.path.basename(path): os.path.getmtime(path) for path in paths}


def _folder(data_dir: str, host: str) -> str:
    return os.path.join(data_dir, "heartbeat" if host == DEFAULT else f"heartbeat-{host}")
