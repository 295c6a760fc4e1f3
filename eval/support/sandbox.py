"""A throw-away home, so that an evaluation never meets the real one."""

import os
import shutil
import subprocess
import sysconfig
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

_INHERITED = ("PATH", "PATHEXT", "SYSTEMROOT", "COMSPEC", "TMPDIR", "TEMP", "TMP")
_HOME_NAMES = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA")


@contextmanager
def throwaway_home(keep: Path | None = None) -> Iterator[Path]:
    """Give this process and its children a clean environment and an empty home folder.

    With `keep`, the home is made inside that folder, and a later run finds it as it was left.
    """
    with tempfile.TemporaryDirectory(prefix="rainman-eval-", ignore_cleanup_errors=True) as folder:
        home = (keep / "rainman-eval" if keep else Path(folder)).resolve()
        home.mkdir(parents=True, exist_ok=True)
        clean = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        clean |= dict.fromkeys(_HOME_NAMES, str(home))
        clean |= {
            "RAINMAN_HOME": str(home / "rainman"),
            "GIT_CONFIG_NOSYSTEM": "1",
            "PYTHONUTF8": "1",
        }
        (home / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
        with patch.dict(os.environ, clean, clear=True):
            yield home


def new_project(home: Path, name: str) -> Path:
    """An empty repository, which has a store of its own."""
    folder = home / "projects" / name
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", folder], check=True)
    return folder


def run_rainman(project: Path, *arguments: str | Path) -> str:
    """The output of this environment's `rainman` command. A failure ends the evaluation."""
    command = shutil.which("rainman", path=sysconfig.get_path("scripts"))
    if command is None:
        raise SystemExit("The rainman command is not installed beside this Python.")
    done = subprocess.run(
        [command, *arguments],
        cwd=project,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )
    if done.returncode:
        raise SystemExit(f"rainman {arguments[0]} exited with {done.returncode}:\n{done.stderr}")
    return done.stdout
