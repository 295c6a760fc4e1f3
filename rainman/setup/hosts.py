"""Where each MCP host keeps its servers, and the entry that starts ours."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from platformdirs import user_config_path

from rainman.setup import program
from rainman.setup.changes import Change
from rainman.setup.settings_file import SettingsFile, open_document
from rainman_core.system import files
from rainman_core.system.errors import InvalidInput
from rainman_ingest.hosts import codex, copilot, gemini

SERVER = "rainman"
# Hosts start servers with few of the user's variables, and these decide where memories live.
_FOLDER_VARIABLES = ("RAINMAN_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME")


@dataclass(frozen=True)
class Host:
    user_file: Callable[[], Path]
    project_file: str = ""  # preferred where there is one; it is meant to be committed
    section: str = "mcpServers"
    names_transport: bool = False
    strict: bool = False  # the host ignores a file with a comment or a trailing comma
    # A host drops a server that is slow to start, as on a busy machine, for the whole session.
    start_limit: tuple[str, int] | None = None

    def open(self, root: Path | None) -> SettingsFile:
        """The project's file, or the user's if there is no `root` or no such file."""
        if not (root and self.project_file):
            return SettingsFile(self.user_file(), strict=self.strict)
        path = root / self.project_file
        if not path.resolve().is_relative_to(root.resolve()):
            raise InvalidInput(f"{path} was left as it is: a link leads it out of the project")
        return SettingsFile(path, strict=self.strict, mode=files.SHARED)

    def entry(self, *, shared: bool, is_new: bool = True) -> dict[str, Any]:
        """A shared entry finds `rainman` on PATH, so that it holds nobody's private path."""
        command = ["rainman"] if shared else program.native_command()
        folders = {name: os.environ[name] for name in _FOLDER_VARIABLES if os.environ.get(name)}
        env = {"RAINMAN_PROJECT": "${workspaceFolder}"} if shared else folders
        return {
            **({"type": "stdio"} if self.names_transport else {}),
            "command": command[0],
            "args": [*command[1:], "serve"],
            **({"env": env} if env else {}),
            **dict([self.start_limit] if self.start_limit and is_new else []),
        }

    def plan(self, root: Path | None, *, remove: bool = False) -> Change:
        settings = self.open(root)
        self.edit(settings, shared=bool(root and self.project_file), remove=remove)
        return settings.change()

    def edit(self, settings: SettingsFile, *, shared: bool, remove: bool) -> None:
        keys = [self.section, SERVER]
        if remove:
            settings.remove(keys)
        elif not is_over_http(existing := settings.get(keys, object)):
            settings.merge(keys, self.entry(shared=shared, is_new=not existing))

    def installed_entry(self, root: Path | None) -> dict[str, Any] | None:
        entry: dict[str, Any] | None = self.open(root).get([self.section, SERVER], dict)
        return entry

    def snippet(self, *, shared: bool) -> str:
        document = open_document(self.user_file(), "")
        document.set([self.section], {SERVER: self.entry(shared=shared)})
        return document.text


def is_over_http(entry: object) -> bool:
    """The user's own entry for `serve --http`, which a command beside its address would break."""
    return isinstance(entry, dict) and not {"url", "httpUrl", "serverUrl"}.isdisjoint(entry)


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable, "").strip() or default).expanduser()


def _vscode_folder() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support/Code/User"
    return user_config_path("Code", appauthor=False, roaming=True) / "User"


def _cline_file() -> Path:
    name = "settings/cline_mcp_settings.json"
    data = _folder("CLINE_DATA_DIR", _folder("CLINE_DIR", Path.home() / ".cline") / "data")
    current = _folder("CLINE_MCP_SETTINGS_PATH", data / name)
    # Older extensions read only this one, and newer ones take its servers over.
    older = _vscode_folder() / "globalStorage/saoudrizwan.claude-dev" / name
    return older if older.exists() and not current.exists() else current


def _zed_file() -> Path:
    if sys.platform == "darwin":
        return Path.home() / ".config/zed/settings.json"
    name = "Zed" if os.name == "nt" else "zed"
    return user_config_path(name, appauthor=False, roaming=True) / "settings.json"


HOSTS = {
    "claude": Host(
        lambda: _folder("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json",
        names_transport=True,
        strict=True,
    ),
    "cursor": Host(
        lambda: Path.home() / ".cursor/mcp.json", ".cursor/mcp.json", names_transport=True
    ),
    "vscode": Host(
        lambda: _vscode_folder() / "mcp.json", ".vscode/mcp.json", "servers", names_transport=True
    ),
    "windsurf": Host(lambda: Path.home() / ".codeium/windsurf/mcp_config.json"),
    "cline": Host(_cline_file),
    "zed": Host(_zed_file, section="context_servers"),
    "continue": Host(
        lambda: (
            _folder("CONTINUE_GLOBAL_DIR", Path.home() / ".continue") / "mcpServers/rainman.json"
        )
    ),
    "codex": Host(
        lambda: Path(codex.config_folder(), "config.toml"),
        section="mcp_servers",
        start_limit=("startup_timeout_sec", 180),
    ),
    "copilot": Host(
        lambda: Path(copilot.config_folder(), "mcp-config.json"), start_limit=("timeout", 180_000)
    ),
    "gemini": Host(lambda: Path(gemini.config_folder(), "settings.json")),
}
# Any other host: there is no file to edit, only the usual shape to print.
GENERIC = Host(lambda: Path("mcp.json"))
