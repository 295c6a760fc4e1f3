"""Whether a path is in an encrypted home, and how its lines are then stored.

Each line is sealed alone, so appends, offsets and torn last lines work as in a plain file. A line
shows which form it has, so a home that is half converted reads whole.
"""

from __future__ import annotations

import json
import os

from rainman_core.system import dirs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from contextlib import AbstractContextManager
    from typing import NoReturn

    from rainman_core.system.cipher import Cipher

FILE_NAME = "encryption.json"
VERSION = 1
SEALED = b"rainman1:"
UNREADABLE = b"unreadable:"  # takes the place of SEALED in a line that was torn or changed
PACKAGES = {"nacl": "pynacl", "sqlcipher3": "sqlcipher3"}
# People open these themselves, or they hold only numbers and our own words.
IN_CLEAR = (FILE_NAME, "config.json", "http-token", "metrics.jsonl")

_vaults: dict[str, Vault] = {}  # by data folder, as last seen encrypted


class Vault:
    """One state of one home: "off", "encrypting", "on" or "decrypting"."""

    def __init__(self, data: str, saved: dict[str, str], stamp: object = None) -> None:
        self.data = data
        self.saved = saved
        self.stamp = stamp
        self.state = saved.get("state", "off")
        self.key_id = saved.get("key_id", "")
        self.seals = self.state in ("encrypting", "on")
        self.is_converting = self.state in ("encrypting", "decrypting")
        self.secret = b""
        self._cipher: Cipher | None = None
        self._turn: AbstractContextManager[object] | None = None

    def unlock(self, seconds: float | None = None) -> Cipher:
        """Raises Locked. `seconds` is how long a key command may take."""
        if "fault" in self.saved:
            _refuse(self.saved["fault"])
        if self._cipher is None:
            from rainman_core.system import keys
            from rainman_core.system.errors import Locked

            try:
                cipher = load_cipher(
                    secret := self.secret or keys.fetch(self.saved, self.data, seconds)
                )
                if cipher.key_id != self.key_id:
                    raise Locked(f"the key from {keys.origin(self.saved)} is not its key")
            except Locked as error:
                _refuse(f"the memory is encrypted, and {error}")
            self._cipher, self.secret = cipher, secret
        return self._cipher

    def key_for_child(self) -> dict[str, str]:
        """Variables that save a process of ours from running the key command again."""
        if not self.saved.get("key_command"):
            return {}
        from rainman_core.system.programs import KEY_VARIABLE

        return {KEY_VARIABLE: os.fsdecode(self.secret)}

    def seal(self, data: bytes) -> bytes:
        """Blank lines stay as they are: markers and counters are made of them."""
        if not (self.seals and data.strip(b"\n")):
            return data
        encrypt = self.unlock().encrypt
        return b"".join([b"\n" if ln == b"\n" else SEALED + encrypt(ln) for ln in _lines(data)])

    def turn(self) -> AbstractContextManager[object]:
        """Held for each change to a file, so that a conversion loses none. Else it is no lock."""
        if self._turn is None and self.is_converting:
            from filelock import FileLock

            path = os.path.join(self.data, "converting-file.lock")
            self._turn = FileLock(path, timeout=60, mode=0o600)
        return self._turn or _NO_LOCK


class _NoLock:
    def __enter__(self) -> None:
        return None

    def __exit__(self, *error: object) -> None:
        return None


_NO_LOCK = _NoLock()
OFF = Vault("", {})


def of_home(data: str) -> Vault:
    """The same object until the state changes. When encryption is off, this is one `stat`."""
    data = os.path.normpath(data)
    path, last = os.path.join(data, FILE_NAME), _vaults.get(data)
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return OFF
    stamp = status.st_mtime_ns, status.st_size, status.st_ino
    if last and last.stamp == stamp:
        return last
    try:
        with open(path, "rb") as stream:
            saved = json.loads(stream.read())
        is_known = saved["version"] == VERSION and saved["key_id"] and saved["state"]
    except FileNotFoundError:
        return OFF
    except (OSError, ValueError, KeyError, TypeError):
        return _unusable(
            f"{path} cannot be read; delete it, and run `rainman encrypt` with the key"
        )
    if not is_known:
        return _unusable(f"{path} is from a newer Rainman; update Rainman")
    found = _vaults[data] = Vault(data, saved, stamp)
    if last and last.key_id == found.key_id:
        found.secret = last.secret
    return found


def _unusable(why: str) -> Vault:
    return Vault("", {"state": "on", "key_id": "unknown", "fault": why})


def of(path: str) -> Vault:
    data = dirs.data_folder_for(path)
    return of_home(data) if data and os.path.basename(path) not in IN_CLEAR else OFF


def cipher_for_reading(path: str) -> Cipher:
    """Also just after another process has finished decrypting what this one has open."""
    data = dirs.data_folder_for(path)
    found = of_home(data) if data else OFF
    if found is OFF and not ((found := _vaults.get(data, OFF)).secret):
        missing = os.path.join(data, FILE_NAME)
        _refuse(f"{path} is encrypted, but {missing} is gone; run `rainman encrypt` with its key")
    return found.unlock()


def unseal(path: str, data: bytes) -> bytes:
    if SEALED not in data or not dirs.data_folder_for(path):
        return data
    lines = _lines(data)
    if not any(line.startswith(SEALED) for line in lines):
        return data
    cipher = cipher_for_reading(path)
    return b"".join([unseal_line(cipher, ln) if ln.startswith(SEALED) else ln for ln in lines])


def unseal_line(cipher: Cipher, line: bytes) -> bytes:
    encoded = line[len(SEALED) :]
    return cipher.decrypt(encoded) or UNREADABLE + encoded


def load_cipher(secret: bytes) -> Cipher:
    try:
        from rainman_core.system.cipher import Cipher
    except ImportError as error:
        from rainman_core.system.extras import how_to_install

        if os.environ.get("RAINMAN_SHIM"):
            _refuse("the encryption extra is missing; `rainman encrypt` installs it")
        _refuse(
            how_to_install("encryption", PACKAGES) or f"the encryption extra is broken: {error}"
        )
    return Cipher(secret)


def _lines(data: bytes) -> list[bytes]:
    *ended, last = data.split(b"\n")
    return [line + b"\n" for line in ended] + [last] * bool(last)


def _refuse(why: str) -> NoReturn:
    from rainman_core.system.errors import Locked

    raise Locked(why) from None
