"""The server works in the project that the host means, or in none."""

import os

import pytest

from rainman_mcp.server import build
from support.mcp_client import connect
from support.projects import make_repository


def project_of(server):
    return server.data("status")["project"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_order_is_the_setting_roots_claude_codes_folder_and_the_working_directory(
    tmp_path, monkeypatch, mode
):
    named, root, claude, working = (
        make_repository(tmp_path / name) for name in ("named", "Zoë's root", "claude", "working")
    )
    (working / "src").mkdir()
    monkeypatch.chdir(working / "src")
    roots = []
    with connect(build(), roots, mode=mode) as server:
        assert project_of(server) == str(working)
        monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(claude))
        assert project_of(server) == str(claude)
        roots += [tmp_path / "missing", root]
        assert project_of(server) == str(root)
        assert server.ask("read_resource", "rainman://brief").contents
        roots.append(claude)  # of several roots, the one that the server was started in
        assert project_of(server) == str(claude)
        monkeypatch.setenv("RAINMAN_PROJECT", str(named))
        assert project_of(server) == str(named)
        monkeypatch.setenv("RAINMAN_PROJECT", str(tmp_path / "typo"))
        assert "not a folder" in server.text("remember", content="Goes to no other project")


@pytest.mark.parametrize("place", ["/", "~", "~/..", "~/AppData/Local/Programs/Editor"])
def test_a_server_started_nowhere_has_only_the_global_layer(home, monkeypatch, place):
    os.makedirs(os.path.expanduser(place), exist_ok=True)
    monkeypatch.chdir(os.path.expanduser(place))
    with connect(build(), [home]) as server:
        refused = server("remember", content="Kettles belong to some project")
        assert refused.is_error and "RAINMAN_PROJECT" in refused.content[0].text
        server.data("remember", content="Kettles boil everywhere", **{"global": True})
        assert server.data("recall", query="kettles")["memories"][0]["layer"] == "global"
        assert project_of(server) is None
    assert not (home / "rainman" / "data" / "projects").exists()
