"""Private files, written so that a crash or a second process never meets half of one."""

from __future__ import annotations

import json
import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

PRIVATE = 0o600
SHARED = 0o666  # for the work tree, where the umask decides
_BINARY: int = getattr(os, "O_BINARY", 0)
_RENAME_TRIES = 40


def make_folder(path: str) -> str:
    """Create a folder and its missing parents, each for this user alone."""
    if not os.path.isdir(path):
        parent = os.path.dirname(path)
        if parent and parent != path:
            make_folder(parent)
        os.makedirs(path, mode=0o700, exist_ok=True)
    return path


def open_for_append(path: str) -> int:
    make_folder(os.path.dirname(path))
    return os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND | _BINARY, PRIVATE)


def append_line(path: str, text: str, *, durable: bool = False) -> int:
    """Append in one write, which needs no lock, and return the file's new size."""
    path = os.fspath(path)
    descriptor = open_for_append(path)
    try:
        append_lines(descriptor, text.encode("utf-8", "replace") + b"\n", path)
        if durable:
            os.fsync(descriptor)
        return os.fstat(descriptor).st_size
    finally:
        os.close(descriptor)


def append_lines(descriptor: int, lines: bytes, path: str) -> None:
    """A last line that a crash left torn is ended first, or it would take the next with it."""
    if size := os.fstat(descriptor).st_size:
        os.lseek(descriptor, size - 1, os.SEEK_SET)
        lines = lines if os.read(descriptor, 1) == b"\n" else b"\n" + lines
    try:
        while lines:  # a disk that fills up takes a part, and refuses only the next write
            lines = lines[os.write(descriptor, lines) :]
    except OSError as error:
        error.filename = path
        raise


def write_aside(path: str, chunks: Iterable[bytes], mode: int = PRIVATE) -> str:
    """Write and sync a temporary sibling of `path`, ready for `replace`."""
    make_folder(os.path.dirname(path))
    aside = f"{path}.{os.urandom(4).hex()}.tmp"
    descriptor = os.open(aside, os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY, mode)
    try:
        with open(descriptor, "wb") as stream:
            stream.writelines(chunks)
            stream.flush()
            os.fsync(descriptor)
    except BaseException as error:
        remove(aside)
        if isinstance(error, OSError):
            error.filename = error.filename or path
        raise
    return aside


def remove_abandoned(folder: str, original: str) -> None:
    """Remove what a killed `write_aside` left of files whose names end in `original`.

    The caller holds the lock that their writers take.
    """
    try:
        names = os.listdir(folder)
    except OSError:
        return
    for name in names:
        if name.endswith(".tmp") and name[: -len(".12345678.tmp")].endswith(original):
            remove(os.path.join(folder, name))


def replace(aside: str, path: str) -> None:
    """Rename over `path`. Windows refuses while a reader holds the file, so try for two seconds."""
    for tries_left in reversed(range(_RENAME_TRIES)):
        try:
            os.replace(aside, path)
            break
        except PermissionError:
            if not tries_left:
                remove(aside)
                raise
            time.sleep(0.05)
    _sync_folder(os.path.dirname(path))


def _sync_folder(path: str) -> None:
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError:
        pass  # Windows and some network file systems cannot sync a folder


def write_bytes(path: str, data: bytes, mode: int = PRIVATE) -> None:
    path = os.fspath(path)
    replace(write_aside(path, [data], mode), path)


def write_json(path: str, value: object) -> None:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    write_bytes(path, text.encode("utf-8", "replace"))


def remove(path: str) -> None:
    try:
        os.remove(path)
    except FileNotFoundError:
        return


def decode(data: bytes) -> str:
    """Text as people save it: with a byte-order mark, as UTF-16 or Windows-1252, with CRLF."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        text = data.decode("utf-16", "replace")
    else:
        try:
            text = data.removeprefix(b"\xef\xbb\xbf").decode()
        except UnicodeDecodeError:
            text = data.decode("cp1252", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: str) -> str:
    with open(path, "rb") as stream:
        return decode(stream.read())


def read_json(path: str, default: Any = None) -> Any:
    """One of our own JSON files, or `default` if it is missing or damaged."""
    try:
        return json.loads(read_text(path))
    except (OSError, ValueError, RecursionError):
        return default


def read_json_lines(path: str) -> list[dict[str, Any]]:
    """The objects in a small log. Logs are appended to without a lock, so a line may be torn."""
    try:
        lines = read_text(path).split("\n")
    except OSError:
        return []
    entries = []
    for line in filter(None, lines):
        try:
            entry = json.loads(line)
        except ValueError:
            continue
        if isinstance(entry, dict):
            entries.append(entry)
    return entries


def stamp(path: str) -> str:
    """Changes whenever the file does; empty if it is missing."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_mtime_ns}:{status.st_size}:{status.st_ino}"


def list_folder(path: str) -> list[str]:
    """The full paths in a folder, sorted; none if it is missing."""
    try:
        return [os.path.join(path, name) for name in sorted(os.listdir(path))]
    except OSError:
        return []


def size_in(file_stamp: str) -> int:
    return int(file_stamp.split(":")[1]) if file_stamp else 0
