"""`rainman graph` as a process: who may reach it, and with whose authority it acts."""

import http.client
import json
import socket
import sys
from urllib.parse import urlsplit

import pytest

from eval.support.page import served
from rainman.viewer.access import Keys
from rainman_core.system import faults
from support.memories import note, rule
from support.processes import wait_until
from support.projects import run_rainman


def send(address, path, given=None, *, method="POST", **headers):
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.netloc, timeout=60)
    headers = {"Authorization": f"Bearer {parts.fragment}"} | headers
    connection.request(method, path, given and json.dumps(given), headers)
    response = connection.getresponse()
    body = response.read().decode()
    connection.close()
    return response, body


def test_only_the_holder_of_the_token_gets_in_and_an_agent_stays_an_agent(
    engine, repo, monkeypatch
):
    own = note(engine, "Deploys go through the release branch")
    inferred = rule(engine, "Never squash merges", form="rule", provisional=True)
    monkeypatch.setenv("CLAUDE_CODE_CHILD_SESSION", "1")
    with served(repo) as address:
        port = urlsplit(address).port
        page, html = send(address, "/", method="GET", Authorization="")
        assert "default-src 'none'" in page.headers["content-security-policy"]
        assert page.status == 200 and urlsplit(address).fragment not in html
        for status, headers in [
            (200, {}),
            (401, {"Authorization": ""}),
            (401, {"Authorization": "Bearer guess"}),
            (403, {"Host": f"rebound.example:{port}"}),
            (403, {"Origin": "https://elsewhere.example"}),
        ]:
            assert send(address, "/api/list", **headers)[0].status == status
        assert send(address, "/api/events", method="GET", Authorization="")[0].status == 401
        assert send(address, "/enter", **{"X-Key": "guess"})[0].status == 401
        for wrong in ([1], {"limit": 10**9}, {"query": 1}, {"categories": "note"}):
            assert send(address, "/api/list", wrong)[0].status == 400

        pin = {"id": own.id, "pinned": True, "by": "user"}
        assert "only the user" in send(address, "/api/pin", pin)[1]
        assert "only your own notes" in send(address, "/api/forget", {"ids": [inferred.id]})[1]
        (item,) = json.loads(send(address, "/api/queue")[1])
        assert "only the user" in send(address, "/api/decide", item | {"approve": True})[1]
        assert "has changed" in send(address, "/api/decide", item | {"shown": "other words"})[1]
        edit = {"id": own.id, "shown": "older words", "content": "Deploy from anywhere"}
        assert "was changed" in send(address, "/api/edit", edit)[1]
        send(address, "/api/edit", edit | {"shown": own.content})
        assert engine.get(own.id).trust == "agent" and engine.get(inferred.id).provisional

        with socket.create_connection(("127.0.0.1", port)) as closed_tab:
            token = f"Authorization: Bearer {urlsplit(address).fragment}"
            head = (
                f"POST /api/list HTTP/1.1\nHost: localhost:{port}\n{token}\nContent-Length: 9\n\n"
            )
            closed_tab.sendall(head.replace("\n", "\r\n").encode())

        second = run_rainman(repo, "graph", "--port", port, "--no-open")
        assert second.returncode == 1
        assert f"port {port}" in second.stderr and "try another --port" in second.stderr
    assert faults.recent(0) == []


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in browser is a shell script")
def test_the_browser_is_started_with_a_ticket_that_works_once(repo, tmp_path, monkeypatch):
    browser, opened = tmp_path / "browser", tmp_path / "opened"
    browser.write_text(f'#!/bin/sh\necho "$1" > "{opened}.part" && mv "{opened}.part" "{opened}"\n')
    browser.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(browser))
    with served(repo, opens_browser=True) as address:
        wait_until(opened.exists)
        single_use = opened.read_text().strip()
        ticket = {"X-Key": urlsplit(single_use).fragment}
        assert send(single_use, "/api/list")[0].status == 401
        assert (
            json.loads(send(address, "/enter", **ticket)[1])["token"] == urlsplit(address).fragment
        )
        assert send(address, "/enter", **ticket)[0].status == 401


def test_an_unused_ticket_runs_out(monkeypatch):
    monkeypatch.setattr("rainman.viewer.access.TICKET_SECONDS", -1)
    keys = Keys()
    assert not keys.admit(keys.ticket) and keys.admit(keys.token)
