"""A remote in S3, Azure Blob Storage or Google Cloud Storage, through obstore."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from obstore import exceptions

from rainman_core.sync.credentials import open_bucket
from rainman_core.sync.storage import HEAD, check_size
from rainman_core.system.errors import Offline, SyncError

_MISSING = (FileNotFoundError, exceptions.NotFoundError)
_SECRET_VARIABLES = r"(AWS|AZURE|GOOGLE)_\w{0,80}(KEY|SECRET|TOKEN|SAS|STRING).*"


class BucketStorage:
    def __init__(self, kind: str, url: str, place: str) -> None:
        with _explained():
            self._bucket = open_bucket(kind, f"{url}/{place}")
        self._condition: Any = "create"

    def read_head(self) -> bytes | None:
        data, meta = self._get(HEAD)
        self._condition = _only_if_still(meta) if meta else "create"
        return data

    def read(self, name: str) -> bytes | None:
        return self._get(name)[0]

    def _get(self, name: str) -> tuple[bytes | None, Mapping[str, Any]]:
        with _explained(), suppress(*_MISSING):
            answer = self._bucket.get(name)
            meta = answer.meta
            check_size(name, meta["size"])
            return bytes(answer.bytes()), meta
        return None, {}

    def publish(self, head: bytes, added: Mapping[str, bytes], listed: Collection[str]) -> bool:
        with _explained():
            for name, data in added.items():
                self._bucket.put(name, data, use_multipart=False)
            try:
                written = self._bucket.put(HEAD, head, mode=self._condition, use_multipart=False)
            except (exceptions.PreconditionError, exceptions.AlreadyExistsError):
                return False
        self._condition = _only_if_still(written)
        return True

    def names(self) -> list[str]:
        with _explained():
            return [each["path"] for each in self._bucket.list_with_delimiter()["objects"]]

    def delete(self, name: str) -> None:
        with _explained(), suppress(*_MISSING):
            self._bucket.delete(name)

    def wipe_cache(self) -> None:
        """A bucket is read in place."""


def _only_if_still(meta: Mapping[str, Any]) -> dict[str, Any]:
    return {name: meta[name] for name in ("e_tag", "version") if meta.get(name)}


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (exceptions.PermissionDeniedError, exceptions.UnauthenticatedError) as error:
        raise SyncError(f"the credentials were refused: {_summary(error)}") from None
    except _MISSING:
        raise SyncError("the bucket or container does not exist") from None
    except (exceptions.BaseError, ValueError, NotImplementedError) as error:
        is_offline = re.search(r"error sending request|timed out|connect", str(error)[:2000], re.I)
        raise (Offline if is_offline else SyncError)(_summary(error)) from None


def _summary(error: Exception) -> str:
    """Without the answer's body and the URL's query, where a provider repeats keys."""
    text = str(error)[:4000]
    code = re.search(r"<Code>(\w{1,80})</Code>", text)
    line = re.sub(r"\?\S*", "", re.split(r"[\n<{\ufeff]", text)[0]).rstrip(": ")
    for name, value in os.environ.items():
        if len(value) >= 4 and re.fullmatch(_SECRET_VARIABLES, name):
            line = line.replace(value, "[REDACTED]")
    return f"{line} ({code[1]})" if code else line
