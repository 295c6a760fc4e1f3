"""The log of faults that `doctor` reads. It holds places in the code, and never a user's text."""

from __future__ import annotations

import json
import os
import time

from rainman_core import __version__
from rainman_core.system import files
from rainman_core.system.dirs import Dirs
from rainman_core.system.errors import Locked, SettingsError, StoreError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ROTATE_AT_BYTES = 200_000
_FRAMES = 8


def log_path() -> str:
    return os.path.join(Dirs().data, "faults.jsonl")


def log(where: str, error: BaseException, stage: str = "") -> str:
    """Note a fault if that is possible at all, and return the log's path."""
    frames = []
    trace = error.__traceback__
    while trace:
        code = trace.tb_frame.f_code
        frames.append(f"{os.path.basename(code.co_filename)}:{trace.tb_lineno} {code.co_name}")
        trace = trace.tb_next
    # Other errors' messages may quote the prompt or a command.
    detail = (
        str(error)
        if isinstance(error, StoreError | SettingsError)
        else getattr(error, "strerror", "") or ""
    )
    entry = {
        "at": round(time.time()),
        "version": __version__,
        "where": where,
        "stage": stage,
        "error": type(error).__name__,
        "detail": detail,
        "frames": frames[-_FRAMES:],
    }
    path = log_path()
    try:
        if files.append_line(path, json.dumps(entry)) > _ROTATE_AT_BYTES:
            os.replace(path, f"{path}.old")
    except (OSError, Locked):
        pass
    return path


def recent(since: float) -> list[dict[str, Any]]:
    entries = files.read_json_lines(f"{log_path()}.old") + files.read_json_lines(log_path())
    return [entry for entry in entries if entry.get("at", 0) >= since]
