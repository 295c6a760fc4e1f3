import pytest

from rainman_mcp.server import build
from support.mcp_client import connect


@pytest.fixture
def server(repo, monkeypatch):
    """The official client on a server in this process, which is started in `repo`."""
    monkeypatch.chdir(repo)
    with connect(build()) as connection:
        yield connection
