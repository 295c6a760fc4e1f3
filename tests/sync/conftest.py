import gzip
import os

import pytest

from rainman_core.memory import new_id
from rainman_core.sync.syncing import open_storage
from support import servers
from support.devices import Device
from support.projects import git

_SERVERS = {"s3": "SeaweedFS", "azure": "Azurite"}


class Place:
    """Somewhere to keep a remote."""

    def __init__(self, kind, url, cache):
        self.kind, self.url, self._cache = kind, str(url), cache

    def __str__(self):
        return self.url

    def storage(self, place="personal/projects/shop"):
        return open_storage(self.kind, self.url, place, str(self._cache / new_id()))

    def contents(self, place="personal/projects/shop"):
        """Every byte that is stored there now, with compression undone."""
        storage = self.storage(place)
        storage.read_head()
        stored = [storage.read(name) for name in storage.names()]
        return b"".join(gzip.decompress(d) if d.startswith(b"\x1f\x8b") else d for d in stored)


@pytest.fixture
def place(request, tmp_path, monkeypatch):
    """A folder, unless the test names another kind."""
    kind = getattr(request, "param", "folder")
    url = tmp_path / "remote"
    if kind == "git":
        git(tmp_path, "init", "-q", "--bare", "--template=", url)
    elif kind != "folder":
        port = os.environ.get(f"SYNC_TEST_{kind.upper()}")
        if not port:
            pytest.skip(f"{_SERVERS[kind]} is not running; .ci/run starts it")
        for name, value in servers.client_environment(kind, port).items():
            monkeypatch.setenv(name, value)
        url = f"{'s3' if kind == 's3' else 'az'}://{servers.BUCKET}/{new_id()}"
    return Place(kind, url, tmp_path / "cache")


@pytest.fixture
def device(tmp_path):
    return lambda name: Device(tmp_path, name)


@pytest.fixture
def mine(device, place):
    """Two machines of one user."""
    return device("laptop").join(place), device("desktop").join(place)


@pytest.fixture
def team(device, place):
    """Two teammates."""
    return device("first").join(place, "team"), device("second").join(place, "team")
