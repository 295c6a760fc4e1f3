"""What sync needs of a place that keeps files."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Protocol

from rainman_core.system.errors import SyncError

HEAD = "head.json"
MAX_OBJECT_BYTES = 64 << 20


class Storage(Protocol):
    def read_head(self) -> bytes | None:
        """The head as it is now; None if there is none."""

    def read(self, name: str) -> bytes | None:
        """A segment; None if it is gone."""

    def publish(self, head: bytes, added: Mapping[str, bytes], listed: Collection[str]) -> bool:
        """Add segments, then replace the head. False if it is no longer the one last read."""

    def names(self) -> list[str]:
        """All that is stored beside the head."""

    def delete(self, name: str) -> None:
        """It may be gone already."""

    def wipe_cache(self) -> None:
        """Keep no copy of the remote on this machine."""


def check_size(name: str, size: int) -> None:
    if size > MAX_OBJECT_BYTES:
        raise SyncError(f"{name} is larger than {MAX_OBJECT_BYTES >> 20} MB, and was refused")


def require_extra(package: str) -> None:
    from rainman_core.system.extras import how_to_install

    if how_to_install("sync", [package]):
        raise SyncError(how_to_install("sync", ["botocore", "obstore", "pyrage"]))
