"""Fixtures for every test. `home` is always on: no test may meet the real home folder."""

import os

import pytest

from rainman_core.engine import Engine
from support.projects import Clock, make_repository

_FOREIGN_PREFIXES = ("RAINMAN_", "CLAUDE", "ANTHROPIC_", "XDG_", "GIT_", "CODEX_", "GEMINI_")
_KEPT = {"CLAUDE_BIN", "GIT_SSL_CAINFO"}


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A throw-away home folder, with Rainman's data, config and cache in `rainman/` inside it."""
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(_FOREIGN_PREFIXES) and name not in _KEPT:
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("RAINMAN_HOME", str(folder / "rainman"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    (folder / ".gitconfig").write_text(
        "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n"
    )
    monkeypatch.chdir(tmp_path_factory.mktemp("cwd"))
    return folder


@pytest.fixture
def repo(tmp_path):
    return make_repository(tmp_path / "shop")


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def engine(repo, clock):
    opened = Engine(repo, clock=clock)
    yield opened
    opened.close()
