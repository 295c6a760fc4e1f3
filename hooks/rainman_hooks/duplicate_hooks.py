"""With both the plugin and hooks in a settings file, each event arrives twice. One copy acts."""

from __future__ import annotations

import os
import sys
import time

from rainman_core.system import files

_DUPLICATE_SECONDS = 30
_TIDY_ONCE_IN = 32


def is_second_copy(payload: bytes, installation: str, cache: str) -> bool:
    """Whether another installation has just taken this same event."""
    import zlib

    payload = payload.rstrip()  # the launcher may have dropped a last newline
    checksum = zlib.crc32(payload)
    folder = os.path.join(cache, "events")
    claim = os.path.join(folder, f"{checksum:08x}-{len(payload)}")
    # Only a checksum, since a claim is not encrypted.
    route = b"%d" % zlib.crc32(os.fsencode(installation or sys.argv[0]))
    try:
        files.make_folder(folder)
        if checksum % _TIDY_ONCE_IN == 0:
            for path in files.list_folder(folder):
                _remove_if_old(path)
        _remove_if_old(claim)
        return not _take(claim, route)
    except OSError:
        return False  # twice is better than never


def _take(claim: str, route: bytes) -> bool:
    try:
        descriptor = os.open(claim, os.O_WRONLY | os.O_CREAT | os.O_EXCL, files.PRIVATE)
    except FileExistsError:
        with open(claim, "rb") as stream:
            # The same route again is a new event that looks the same, such as a second compaction.
            return stream.read() == route
    with open(descriptor, "wb") as stream:
        stream.write(route)
    return True


def _remove_if_old(path: str) -> None:
    try:
        if abs(time.time() - os.path.getmtime(path)) > _DUPLICATE_SECONDS:
            os.remove(path)
    except FileNotFoundError:
        return
