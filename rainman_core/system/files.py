"""Private files, written so that a crash or a second process never meets half of one.

All that Rainman keeps is read and written here, and is sealed here if its home is encrypted.
"""

from __future__ import annotations

import json
import os
import time

from rainman_core.system import vault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

PRIVATE = 0o600
SHARED = 0o666  # for the work tree, where the umask decides
_BINARY: int = getattr(os, "O_BINARY", 0)
_RENAME_TRIES = 40
_SMALL = 1 << 20


def make_folder(path: str) -> str:
    """Create a folder and its missing parents, each for this user alone."""
    if not os.path.isdir(path):
        parent = os.path.dirname(path)
        if parent and parent != path:
            make_folder(parent)
        os.makedirs(path, mode=0o700, exist_ok=True)
    return path


def touch(path: str) -> None:
    """Make an empty private file, unless there is one."""
    os.close(_open_for_append(path))


def _open_for_append(path: str) -> int:
    make_folder(os.path.dirname(path))
    return os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND | _BINARY, PRIVATE)


def append_line(path: str, text: str, *, durable: bool = False) -> int:
    """Append in one write, which needs no lock, and return the file's new size."""
    return append(os.fspath(path), text.encode("utf-8", "replace") + b"\n", durable=durable)


def append(path: str, lines: bytes, *, durable: bool = False, or_nothing: bool = False) -> int:
    """`or_nothing` takes back a write that fails halfway. It is for the holder of a lock."""
    home = vault.of(path)
    lines = home.seal(lines)
    with home.turn():
        descriptor, size = _open_for_append(path), None
        try:
            # A last line that a crash left torn is ended first, or it would take the next with it.
            if size := os.fstat(descriptor).st_size:
                os.lseek(descriptor, size - 1, os.SEEK_SET)
                lines = lines if os.read(descriptor, 1) == b"\n" else b"\n" + lines
            while lines:  # a disk that fills up takes a part, and refuses only the next write
                lines = lines[os.write(descriptor, lines) :]
            if durable:
                os.fsync(descriptor)
            return os.fstat(descriptor).st_size
        except OSError as error:
            if or_nothing and size is not None:
                os.ftruncate(descriptor, size)
            error.filename = path
            raise
        finally:
            os.close(descriptor)


def write_aside(
    path: str,
    chunks: Iterable[bytes],
    mode: int = PRIVATE,
    *,
    header: bytes = b"",
    durable: bool = True,
) -> str:
    """Write and sync a temporary sibling of `path`, ready for `replace`. `header` is not sealed."""
    make_folder(os.path.dirname(path))
    home = vault.of(path)
    aside = f"{path}.{os.urandom(4).hex()}.tmp"
    descriptor = os.open(aside, os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY, mode)
    try:
        with open(descriptor, "wb") as stream:
            stream.write(header)
            stream.writelines(map(home.seal, chunks) if home.seals else chunks)
            stream.flush()
            if durable:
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


def replace(aside: str, path: str, *, durable: bool = True) -> None:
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
    if durable:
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


def write_bytes(path: str, data: bytes, mode: int = PRIVATE, *, durable: bool = True) -> None:
    path = os.fspath(path)
    while True:
        home = vault.of(path)
        aside = write_aside(path, [data], mode, durable=durable)
        with home.turn():
            if vault.of(path) is home:  # else it was encrypted or decrypted meanwhile
                return replace(aside, path, durable=durable)
        remove(aside)


def write_json(path: str, value: object) -> None:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    write_bytes(path, text.encode("utf-8", "replace"))


def remove(path: str) -> None:
    try:
        with vault.of(path).turn():
            os.remove(path)
    except FileNotFoundError:
        return


def remove_folder(path: str) -> None:
    import shutil

    if os.name == "nt":  # which deletes no read-only file, such as git's
        for folder, _, names in os.walk(path):
            for name in names:
                os.chmod(os.path.join(folder, name), PRIVATE)
    shutil.rmtree(path, ignore_errors=True)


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


def read_bytes(path: str) -> bytes:
    with open(path, "rb") as stream:
        return vault.unseal(path, stream.read())


def read_text(path: str) -> str:
    return decode(read_bytes(path))


def read_if_small(path: str) -> str:
    """A repository's file, or "" if it is missing, huge or no ordinary file."""
    try:
        return read_text(path) if os.path.isfile(path) and os.path.getsize(path) <= _SMALL else ""
    except (OSError, ValueError):
        return ""


def read_stored(path: str, start: int, size: int) -> bytes:
    """Bytes as they are on the disk, sealed or not."""
    with open(path, "rb") as stream:
        stream.seek(start)
        return stream.read(size)


class LineReader:
    """For a large file. Offsets are those on the disk, and an overlong line comes in parts."""

    def __init__(self, path: str, longest: int) -> None:
        self._path = path
        self._longest = longest
        self._stream = open(path, "rb")  # noqa: SIM115 (closed on exit)

    def __enter__(self) -> LineReader:
        return self

    def __exit__(self, *error: object) -> None:
        self._stream.close()

    def lines(self, offset: int = 0) -> Iterator[tuple[int, bytes]]:
        """Each line from `offset` on, and where it ends."""
        cipher = None
        self._stream.seek(offset)
        for line in self.stored_lines():
            offset += len(line)
            if line.startswith(vault.SEALED):
                cipher = cipher or vault.cipher_for_reading(self._path)
                line = vault.unseal_line(cipher, line)
            yield offset, line

    def stored_lines(self) -> Iterator[bytes]:
        """As they are on the disk, sealed or not."""
        return iter(lambda: self._stream.readline(self._longest), b"")

    def blocks(self, size: int) -> Iterator[bytes]:
        """Whole lines, about `size` bytes of them at a time."""
        while block := self._stream.read(size) + self._stream.readline(self._longest):
            yield vault.unseal(self._path, block)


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
