import json


def test_an_entry_for_the_http_server_is_left_as_it_is(cli, repo):
    path = repo / ".cursor" / "mcp.json"
    path.parent.mkdir()
    text = '{"mcpServers": {"rainman": {"type": "http", "url": "http://127.0.0.1:7000/mcp"}}}'
    path.write_text(text)
    assert cli("setup", "--host", "cursor").code == 0
    assert path.read_text() == text


def test_any_hosts_entry_can_be_had_as_json(cli):
    printed = json.loads(cli("mcp-config", "--host", "codex", "--format", "json").out)
    assert printed["mcp_servers"]["rainman"]["args"][-1] == "serve"
