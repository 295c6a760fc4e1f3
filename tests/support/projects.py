"""Real repositories, real processes, and a look at every byte that Rainman has written."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def git(folder, *arguments):
    if not shutil.which("git"):  # as under Wine
        pytest.skip("needs git")
    done = subprocess.run(
        ["git", *map(str, arguments)], cwd=folder, capture_output=True, encoding="utf-8", check=True
    )
    return done.stdout


def make_repository(folder):
    folder.mkdir(parents=True, exist_ok=True)
    if not shutil.which("git"):  # Rainman itself reads no more than this to know a project
        (folder / ".git").mkdir(exist_ok=True)
        (folder / ".git" / "HEAD").write_text("ref: refs/heads/main\n")
        return folder
    git(folder, "init", "-q")
    git(folder, "commit", "-q", "--allow-empty", "-m", "Start")
    return folder


def run_rainman(folder, *arguments, stdin="", env=None):
    """The `rainman` command as a process of its own."""
    return subprocess.run(
        [sys.executable, "-I", "-m", "rainman", *map(str, arguments)],
        cwd=folder,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | (env or {}),
        check=False,
    )


def files_holding(text, *folders):
    """The files under `folders`, by default Rainman's home, whose bytes hold `text` in any case."""
    wanted = text.lower().encode()
    return [
        path
        for folder in folders or [os.environ["RAINMAN_HOME"]]
        for path in Path(folder).rglob("*")
        if path.is_file() and wanted in path.read_bytes().lower()
    ]


class Clock:
    """A clock that moves only when told to."""

    def __init__(self, now=1_750_000_000.0):
        self.now = now

    def __call__(self):
        return self.now

    def advance(self, *, days=0, seconds=0):
        self.now += days * 86_400 + seconds
