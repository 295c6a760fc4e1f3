"""`serve --http` as a process of its own."""

import os
import re
import stat
import subprocess
from urllib.parse import urlencode

import httpx2
import pytest
from mcp.client.streamable_http import streamable_http_client

from support.mcp_client import SERVE, connect
from support.projects import make_repository, run_rainman


@pytest.fixture
def served(repo, home):
    command = [*SERVE, "--http", "--port", "0"]
    with subprocess.Popen(command, cwd=repo, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://[^?]+", server.stderr.readline())[0]
            yield url, home / "rainman" / "data" / "http-token"
        finally:
            server.terminate()


def test_each_client_gets_exactly_its_project_and_strangers_get_nothing(served, repo, tmp_path):
    url, token_file = served
    bearer = {"Authorization": f"Bearer {token_file.read_text().strip()}"}
    other = make_repository(tmp_path / "Zoë's app")

    def client(project=None, **options):
        address = f"{url}?{urlencode({'project': project})}" if project else url
        http = httpx2.AsyncClient(headers=bearer, trust_env=False, timeout=60)
        return connect(streamable_http_client(address, http_client=http), **options)

    with client(other) as first, client(roots=[repo], mode="legacy") as second:
        first.data("remember", content="Kettles belong to the other project")
        second.data("remember", content="Kettles belong to the shop")
        for connection, word in ((first, "other project"), (second, "the shop")):
            [found] = connection.data("recall", query="kettles")["memories"]
            assert word in found["content"]
    with client() as unnamed:  # the server's own folder is the shop, which must not count
        assert unnamed.text("recall", query="kettles") == "No memories found."
        assert "no project" in unnamed.text("remember", content="Kettles belong nowhere")
    with client(roots=[repo, other]) as torn:
        assert "several roots" in torn.text("status")

    port = httpx2.URL(url).port
    for headers, status in [
        ({}, 401),
        ({"Authorization": "Bearer wrong"}, 401),
        (bearer | {"Host": f"rebound.example:{port}"}, 403),
        (bearer | {"Origin": "https://page.example"}, 403),
        (bearer | {"Origin": f"http://localhost:{port + 1}"}, 403),
        (bearer | {"Origin": "null"}, 403),
    ]:
        assert httpx2.post(url, json={}, headers=headers, trust_env=False).status_code == status
    assert os.name == "nt" or stat.S_IMODE(token_file.stat().st_mode) == 0o600

    taken = run_rainman(repo, "serve", "--http", "--port", port)
    assert (taken.returncode, taken.stderr.count("\n")) == (1, 1) and "--port" in taken.stderr
