"""Fixtures for every test. `home` is always on: no test may meet the real home folder."""

import gc
import io
import os
import shutil
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from rainman.cli import main
from rainman_core.engine import Engine
from support.projects import Clock, make_repository

_FOREIGN_PREFIXES = ("RAINMAN_", "CLAUDE", "ANTHROPIC_", "XDG_", "GIT_", "CODEX_", "GEMINI_")
_FOREIGN_PREFIXES += ("AWS_", "AZURE_", "GOOGLE_", "COPILOT_", "CURSOR_", "CLINE_", "OPENCODE")
_FOREIGN_PREFIXES += (
    "AI_AGENT",
    "REMOTE_CONTAINERS",
    "CODESPACES",
    "DEVCONTAINER",
    "DEVPOD",
    "OTEL_",
)
_KEPT = {"CLAUDE_BIN", "CODEX_BIN", "COPILOT_BIN", "GEMINI_BIN", "GIT_SSL_CAINFO"}


def pytest_configure():
    # Containers often forbid bytecode, and every run would then compile the tests again.
    sys.dont_write_bytecode = False


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Importing makes a million objects and no garbage, so the collector need never visit them."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.fixture(autouse=True)
def no_wait_for_the_disk(monkeypatch):
    """Only a power cut would show the difference. Child processes still sync."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A throw-away home folder, with Rainman's data, config and cache in `rainman/` inside it."""
    # Not `mktemp`, which lists all earlier tests' folders to number a new one.
    fence = Path(tempfile.mkdtemp(dir=_made(tmp_path_factory.getbasetemp() / "homes")))
    folder = _made(fence / "home")
    for name in list(os.environ):
        if name.startswith(_FOREIGN_PREFIXES) and name not in _KEPT:
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("RAINMAN_HOME", str(folder / "rainman"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("COLUMNS", "120")  # rows are cut to the terminal's width
    (folder / ".gitconfig").write_text(
        "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n"
    )
    monkeypatch.chdir(_made(fence / "cwd"))
    return folder


@pytest.fixture
def repo(tmp_path, tmp_path_factory):
    """A repository with one empty commit. Copying one is quicker than running git twice."""
    original = tmp_path_factory.getbasetemp() / "repository"
    if not original.exists():
        for sample in make_repository(original).glob(".git/hooks/*.sample"):
            sample.unlink()
    return shutil.copytree(original, tmp_path / "shop", copy_function=shutil.copyfile)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def engine(repo, clock):
    opened = Engine(repo, clock=clock)
    yield opened
    opened.close()


@pytest.fixture
def cli(repo, monkeypatch, capsys):
    """Runs the command in this process, in `repo`, which is far quicker than a process each."""
    monkeypatch.chdir(repo)

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["rainman", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stop.value.code, out=out, err=err)

    return run


def _made(folder):
    folder.mkdir(exist_ok=True)
    return folder
