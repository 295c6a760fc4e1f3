"""The server as a process of its own."""

import json
import subprocess

from rainman_core.memory import Memory
from rainman_core.system.lock import locked
from support.mcp_client import SERVE, connect, over_stdio
from support.projects import git, run_rainman

HELLO = {
    "protocolVersion": "2024-11-05",
    "capabilities": {},
    "clientInfo": {"name": "script", "version": "1"},
}


def request(number, method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}) + "\n"


def test_the_server_and_other_processes_share_memories_and_settings_at_once(repo, home):
    with connect(over_stdio(repo)) as server:
        assert server.text("recall", query="invoices") == "No memories found."
        run_rainman(repo, "add", "Invoices are numbered per tenant")
        assert "numbered per tenant" in server.text("recall", query="invoices")

        saved = server.data("remember", content="Refunds go through the ledger")
        [found] = json.loads(run_rainman(repo, "recall", "refunds", "-F", "json").stdout)
        assert (found["id"], found["trust"], found["layer"]) == (saved["id"], "agent", "local")

        settings = home / "rainman" / "config" / "config.json"
        settings.parent.mkdir(exist_ok=True)
        settings.write_text('{"category_denylist": ["note"]}')
        assert "category_denylist" in server.text("remember", content="One more note")
    assert git(repo, "status", "--porcelain") == ""


def test_a_script_that_pipes_its_requests_gets_every_answer_in_order(repo):
    script = (
        request(1, "initialize", **HELLO)
        + '{"jsonrpc": "2.0", "method": "notifications/initialized"}\nnot json\n'
        + request(2, "no/such/method")
        + request(3, "tools/call", name="remember", arguments={"content": "Money is in cents"})
        + request(4, "tools/call", name="status")
    )
    done = subprocess.run(SERVE, cwd=repo, input=script, capture_output=True, text=True, timeout=60)
    replies = {reply["id"]: reply for reply in map(json.loads, done.stdout.splitlines())}
    assert done.returncode == 0
    assert replies[1]["result"]["protocolVersion"] == "2024-11-05"
    assert replies[2]["error"]["code"] == -32601
    assert replies[4]["result"]["content"][0]["text"].startswith("Total memories: 1")


def test_the_server_leaves_when_its_input_closes_even_while_it_waits_for_a_lock(repo, engine):
    engine.add(Memory("Invoices are numbered per tenant"))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        locked(engine.store.local_layer().journal.path),
        subprocess.Popen(SERVE, cwd=repo, **pipes) as server,
    ):
        server.stdin.write(request(1, "initialize", **HELLO))
        server.stdin.flush()
        server.stdout.readline()
        arguments = {"content": "This one waits for the lock"}
        server.stdin.write(request(2, "tools/call", name="remember", arguments=arguments))
        server.stdin.close()
        try:
            assert server.wait(timeout=20) == 0
        finally:
            server.kill()


def test_a_request_past_the_limit_is_refused_and_the_next_is_answered(repo):
    sent = request(1, "initialize", **HELLO) + request(2, "ping", text="a" * (5 << 20))
    done = subprocess.run(
        SERVE, cwd=repo, input=sent + request(3, "ping"), capture_output=True, text=True
    )
    replies = {reply["id"]: reply for reply in map(json.loads, done.stdout.splitlines())}
    assert replies[2]["error"]["message"] == "a request may be 4 MB at most"
    assert replies[3]["result"] == {}


def test_a_client_that_gives_up_on_discovery_can_still_shake_hands(repo):
    envelope = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": HELLO["clientInfo"],
    }
    script = (
        request(1, "server/discover", _meta=envelope)
        + request(2, "initialize", **HELLO)
        + json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"})
        + "\n"
        + request(3, "tools/call", name="recall", arguments={"query": "invoices"})
    )
    done = subprocess.run(SERVE, cwd=repo, input=script, capture_output=True, text=True)
    answers = {reply["id"]: reply["result"] for reply in map(json.loads, done.stdout.splitlines())}
    assert "2026-07-28" in answers[1]["supportedVersions"]
    assert answers[2]["protocolVersion"] == HELLO["protocolVersion"]
    assert answers[3]["content"][0]["text"] == "No memories found."
