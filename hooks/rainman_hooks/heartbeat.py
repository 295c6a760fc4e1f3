"""When each hook last worked, kept as the time of an empty file."""

from __future__ import annotations

import os

from rainman_core.system import files


def beat(data_dir: str, event: str) -> None:
    path = os.path.join(data_dir, "heartbeat", event)
    try:
        if not os.path.exists(path):
            os.close(files.open_for_append(path))
        os.utime(path)
    except OSError:
        return  # `doctor` finds an unwritable data folder by itself


def last_worked(data_dir: str) -> dict[str, float]:
    paths = files.list_folder(os.path.join(data_dir, "heartbeat"))
    return {os.path.basename(path): os.path.getmtime(path) for path in paths}
