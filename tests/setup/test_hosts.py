"""Each host gets its own format in its own place, and keeps all that it had."""

import json
import os
import sys

import pytest
import tomlkit

from rainman.setup.connect import connect
from rainman.setup.hosts import HOSTS
from rainman_core.system.errors import InvalidInput
from support.projects import needs_git, run_rainman

ON_LINUX = {
    "claude": ("~/.claude.json", "mcpServers"),
    "cursor": (".cursor/mcp.json", "mcpServers"),
    "vscode": (".vscode/mcp.json", "servers"),
    "windsurf": ("~/.codeium/windsurf/mcp_config.json", "mcpServers"),
    "cline": ("~/.cline/data/settings/cline_mcp_settings.json", "mcpServers"),
    "zed": ("~/.config/zed/settings.json", "context_servers"),
    "continue": ("~/.continue/mcpServers/rainman.json", "mcpServers"),
    "codex": ("~/.codex/config.toml", "mcp_servers"),
    "copilot": ("~/.copilot/mcp-config.json", "mcpServers"),
    "gemini": ("~/.gemini/settings.json", "mcpServers"),
}
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs links, modes and POSIX folders")


def settings_of(host, repo, text=None):
    path = repo / os.path.expanduser(ON_LINUX[host][0])
    if text is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def parse(host, text):
    return tomlkit.parse(text).unwrap() if host == "codex" else json.loads(text)


@posix_only
@pytest.mark.parametrize("host", ON_LINUX)
def test_setup_writes_the_snippet_once_and_remove_takes_it_away(host, repo):
    path = settings_of(host, repo)
    assert connect(host, repo, dry_run=True).steps and not path.exists()
    connect(host, repo)
    written = parse(host, path.read_text())
    assert written[ON_LINUX[host][1]]["rainman"]["args"][-1] == "serve"
    written.pop("hooks", None)
    assert written == parse(host, HOSTS[host].snippet(shared=host in ("cursor", "vscode")))
    assert connect(host, repo).steps == []
    connect(host, repo, remove=True)
    assert not path.exists() and connect(host, repo, remove=True).steps == []


@pytest.mark.parametrize(
    ("host", "original"),
    [
        ("vscode", '\ufeff{\r\n\t// ours\r\n\t"servers": {\r\n\t\t"db": {},\r\n\t},\r\n}\r\n'),
        ("gemini", '// my settings\n{\n    "theme": "Zoë" /* dark */\n}'),
        ("cursor", '{"mcpServers": {"db": {"command": "db"}}}'),
        ("codex", '# mine\nmodel = "m"  # fast\n\n[mcp_servers.db]\ncommand = "db"\n'),
        (
            "codex",
            'model = "m"\r\n\r\n[mcp_servers.db]\r\nurl = "u"\r\n\r\n# ui\r\n[tui]\r\na = 1\r\n',
        ),
        ("codex", 'mcp_servers = {db = {command = "db"}}\n'),
        ("codex", '[mcp_servers.a]\nurl = "a"\n\n[tui]\nb = 1\n\n[mcp_servers.c]\nurl = "c"\n'),
        ("codex", '# mine\nmodel = "m"'),
    ],
)
def test_other_entries_comments_and_line_ends_are_kept(host, original, repo):
    path = settings_of(host, repo, original)
    connect(host, repo)
    assert HOSTS[host].installed_entry(repo)["args"][-1] == "serve"
    connect(host, repo, remove=True)
    assert path.read_bytes() == original.encode()


def test_removing_a_toml_table_keeps_the_comment_on_the_next_one(repo):
    ours = '[mcp_servers.rainman]\ncommand = "rainman"\n'
    path = settings_of("codex", repo, f"a = 1\n\n{ours}\n# colours\n[tui]\n")
    connect("codex", repo, remove=True)
    assert path.read_text() == "a = 1\n\n# colours\n[tui]\n"


@pytest.mark.parametrize("host", ["windsurf", "codex"])
def test_drift_is_repaired_and_the_users_own_options_stay(host, repo):
    stale = {"command": {"path": "python"}, "args": [], "disabled": True, "env": {"MINE": "1"}}
    dumps = tomlkit.dumps if host == "codex" else json.dumps
    settings_of(host, repo, dumps({ON_LINUX[host][1]: {"rainman": stale}}))
    connect(host, repo)
    entry = HOSTS[host].installed_entry(repo)
    assert os.path.samefile(entry["command"], sys.executable) and entry["disabled"] is True
    assert entry["env"] == {"MINE": "1", "RAINMAN_HOME": os.environ["RAINMAN_HOME"]}


@pytest.mark.parametrize(
    ("host", "text", "cause"),
    [
        ("cursor", '{\n"mcpServers": {oops}}', "line 2"),
        ("cursor", '{"mcpServers": []}', "mcpServers is not an object"),
        ("cursor", "{}".encode("utf-16"), "UTF-8"),
        ("cursor", "[" * 5000, "recursion"),
        ("codex", "model = \n", "line 1"),
    ],
    ids=range(5),
)
def test_a_file_that_cannot_be_parsed_is_left_with_the_reason(host, text, cause, repo):
    path = settings_of(host, repo, text)
    before = path.read_bytes()
    with pytest.raises(InvalidInput, match=cause):
        connect(host, repo)
    assert path.read_bytes() == before


@pytest.mark.parametrize("host", ["cursor", "vscode"])
def test_a_file_meant_to_be_committed_holds_no_private_path(host, repo, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "--global" in connect(host, repo).advice[0]
    assert HOSTS[host].installed_entry(repo) == {
        "type": "stdio",
        "command": "rainman",
        "args": ["serve"],
        "env": {"RAINMAN_PROJECT": "${workspaceFolder}"},
    }


@posix_only
def test_a_linked_dotfile_stays_linked_but_a_projects_link_is_not_followed(repo, home):
    dotfile = home / "dotfile.json"
    dotfile.write_text('{"a": 1}')
    dotfile.chmod(0o640)
    for host in ("gemini", "cursor"):
        settings_of(host, repo).parent.mkdir()
        settings_of(host, repo).symlink_to(dotfile)
    with pytest.raises(InvalidInput, match="out of the project"):
        connect("cursor", repo)
    connect("gemini", repo)
    assert "rainman" in dotfile.read_text() and dotfile.stat().st_mode & 0o777 == 0o640


def test_a_rename_refused_while_a_reader_holds_the_file_is_tried_again(repo, monkeypatch):
    refusals, replace = [PermissionError(), PermissionError()], os.replace

    def as_on_windows(source, target):
        if refusals:
            raise refusals.pop()
        replace(source, target)

    monkeypatch.setattr(os, "replace", as_on_windows)
    connect("cursor", repo)
    assert os.listdir(repo / ".cursor") == ["mcp.json"] and not refusals


@needs_git
def test_the_commands_keep_stdout_for_the_snippet_and_fail_in_one_line(repo):
    for arguments in (["mcp-config", "--host", "Cursor"], ["setup", "--host", "generic"]):
        assert "rainman" in json.loads(run_rainman(repo, *arguments).stdout)["mcpServers"]
    assert "post-commit" in run_rainman(repo, "setup", "--host", "git").stdout
    settings_of("vscode", repo, "{oops")
    refused = run_rainman(repo, "setup", "--host", "vscode")
    assert refused.returncode == 1 and len(refused.stderr.splitlines()) == 1
