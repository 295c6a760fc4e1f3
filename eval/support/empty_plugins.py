"""Plugins whose hooks do nothing: the least that each way of running a hook can cost."""

import json
import sys
from pathlib import Path

_MANIFEST = Path(__file__).resolve().parents[2] / "hooks" / "hooks.json"
_SERVER = """
from mcp.server import MCPServer
server = MCPServer("empty")
server.tool(name="nothing")(lambda: "")
server.run()
"""
KINDS = {
    "shell": {"type": "command", "command": "cat >/dev/null"},
    "filtered": {"type": "command", "command": "cat >/dev/null", "if": "Bash(pytest *)"},
    "mcp_tool": {"type": "mcp_tool", "server": "plugin:empty:empty", "tool": "nothing"},
}


def write(home: Path, kind: str) -> Path:
    """It has a hook wherever Rainman has one that the agent waits for."""
    hooks = {
        event: [group | {"hooks": [KINDS[kind]]}]
        for event, [group] in json.loads(_MANIFEST.read_bytes())["hooks"].items()
        if not group["hooks"][0].get("async") and (kind == "shell" or event != "SessionStart")
    }
    manifest = {"name": "empty", "hooks": hooks}
    if kind == "mcp_tool":
        manifest["mcpServers"] = {"empty": {"command": sys.executable, "args": ["-c", _SERVER]}}
    folder = home / f"empty-{kind}" / ".claude-plugin"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "plugin.json").write_text(json.dumps(manifest))
    return folder.parent
