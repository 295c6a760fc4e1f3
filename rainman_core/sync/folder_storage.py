"""A remote in a folder, such as a network share.

Not obstore's LocalStore, which cannot replace a file conditionally and does not sync it to disk.
"""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping

from filelock import FileLock, Timeout

from rainman_core.sync.storage import HEAD, check_size
from rainman_core.system import files
from rainman_core.system.errors import Offline, SyncError

_LOCK_SECONDS = 30


class FolderStorage:
    def __init__(self, root: str, place: str) -> None:
        self._root = root
        self._folder = os.path.join(root, *place.split("/"))
        self._mode = files.SHARED if place.startswith("team/") else files.PRIVATE
        self._head: bytes | None = None

    def read_head(self) -> bytes | None:
        if not os.path.isdir(self._root):
            raise Offline(f"{self._root} is missing or not mounted")
        self._head = self.read(HEAD)
        return self._head

    def read(self, name: str) -> bytes | None:
        path = os.path.join(self._folder, name)
        if not os.path.isfile(path):
            return None
        try:
            with open(path, "rb") as stream:
                check_size(name, os.fstat(stream.fileno()).st_size)
                return stream.read()
        except FileNotFoundError:
            return None

    def publish(self, head: bytes, added: Mapping[str, bytes], listed: Collection[str]) -> bool:
        os.makedirs(self._folder, exist_ok=True)
        path = os.path.join(self._folder, HEAD)
        try:
            # Older releases of filelock default to a mode that locks teammates out.
            with FileLock(f"{path}.lock", timeout=_LOCK_SECONDS, mode=self._mode):
                if self.read(HEAD) != self._head:
                    return False
                for name in self.names():
                    if name.endswith(".tmp"):  # a killed writer's
                        self.delete(name)
                for name, data in added.items():
                    files.write_bytes(os.path.join(self._folder, name), data, self._mode)
                files.write_bytes(path, head, self._mode)
        except Timeout:
            raise SyncError(f"another device has held {path}.lock for too long") from None
        self._head = head
        return True

    def names(self) -> list[str]:
        return [os.path.basename(path) for path in files.list_folder(self._folder)]

    def delete(self, name: str) -> None:
        files.remove(os.path.join(self._folder, name))

    def wipe_cache(self) -> None:
        """A folder is read in place."""
