"""The private environment: Rainman's pinned dependencies, installed once under a lock.

Rainman's own code is not copied into it. It runs from the folder that was launched, so an update
or an edit takes effect at once. Only the standard library is available here.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

SOURCE = Path(__file__).absolute().parents[2]
START = SOURCE / "scripts" / "launcher" / "start.py"
# Importing compiles them, which a first hook must not spend its deadline on.
_WARMED_MODULES = (
    "rainman_hooks.recovery.brief",
    "rainman_hooks.events.session_start",
    "rainman_core.redaction.detectors",
)
_REQUIREMENTS = SOURCE / "scripts" / "requirements.txt"
_FOR_ENCRYPTION = SOURCE / "scripts" / "requirements-encryption.txt"

# Lets `python -m rainman...` in a child process find the code that its parent runs.
_SOURCE_PTH = (
    "import os, sys; sys.path += [os.path.join(root, part)"
    " for root in [os.environ.get('RAINMAN_SOURCE')] if root"
    " for part in ('', 'hooks', 'ingest', 'mcp_server')]\n"
)
_ASK_FOLDERS = """
import json, platformdirs
folders = platformdirs.PlatformDirs("rainman", appauthor=False)
print(json.dumps({
    "DATA": folders.user_data_dir,
    "CONFIG": folders.user_config_dir,
    "CACHE": folders.user_cache_dir,
}))
"""
# What platformdirs goes by.
_FOLDER_VARIABLES = ["XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "HOME"]
_NO_WHEEL = rb"Failed building wheel|Failed to build|subprocess-exited-with-error"


class InstallError(Exception):
    """The message names the cause and what to do."""


class Environment:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self.data = self.folder.parents[1]
        self.venv = self.folder / "venv"
        self.python = self.venv / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
        self.log = self.folder / "install.log"
        self.failure = self.folder / "failed"
        self._ready = self.folder / "ready"
        for private in (self.data, self.folder):
            private.mkdir(mode=0o700, parents=True, exist_ok=True)

    def is_installed(self) -> bool:
        return self._ready.exists() and self.python.exists() and self._has_base()

    def is_encrypted(self) -> bool:
        return (self.data / "encryption.json").exists()

    def add_encryption(self) -> None:
        """Into the environment that is in use, which so keeps any other extra."""
        with self._lock(wait=True) as lock:
            try:
                if lock and not (self.venv / _FOR_ENCRYPTION.name).exists():
                    self._add_encryption(lock)
            except (OSError, subprocess.SubprocessError) as error:
                message = f"rainman: the encryption extra could not be installed; see {self.log}"
                raise InstallError(message) from error

    def _add_encryption(self, lock: IO[bytes]) -> None:
        from installers import Installer

        Installer(self.venv, self.python, self.log, lock, is_new=False).install(_FOR_ENCRYPTION)
        shutil.copy(_FOR_ENCRYPTION, self.venv)  # the sign that it is done

    def _has_base(self) -> bool:
        """On Windows the environment's Python is a copy, which outlasts the one that it starts."""
        with suppress(OSError):
            for line in self._ready.read_text("utf-8", "surrogateescape").split("\n"):
                if line.startswith("base="):
                    return os.path.lexists(shlex.split(line)[0].removeprefix("base="))
        return True

    def is_installing(self) -> bool:
        with self._lock(wait=False) as lock:
            return lock is None

    def install(self) -> None:
        """Install unless that is done, waiting for any other installer. Notes a failure."""
        with self._lock(wait=True) as lock:
            if lock is None or self.is_installed():
                return
            self._ready.unlink(missing_ok=True)
            try:
                self._build(lock)
            except (OSError, subprocess.SubprocessError) as error:
                message = self._explain(error)
                write_atomically(self.failure, message)
                raise InstallError(message) from error
            for spent in (self.failure, self.folder / "told", self.folder / "told-failed"):
                spent.unlink(missing_ok=True)  # a later install is announced again
        self._remove_old_environments()

    @contextmanager
    def _lock(self, *, wait: bool) -> Iterator[IO[bytes] | None]:
        """An operating-system lock, which a killed installer cannot leave behind."""
        with (self.folder / "lock").open("ab") as file:
            while not (locked := _try_lock(file)) and wait:
                time.sleep(0.1)
            yield file if locked else None

    def _build(self, lock: IO[bytes]) -> None:
        from installers import Installer  # a hook that only asks about the install needs none of it

        site_packages = Installer(self.venv, self.python, self.log, lock).install(_REQUIREMENTS)
        if self.is_encrypted():
            self._add_encryption(lock)
        (site_packages / "rainman-source.pth").write_text(_SOURCE_PTH, "ascii")
        folders = json.loads(subprocess.check_output([self.python, "-I", "-c", _ASK_FOLDERS]))
        warm_up = [str(self.python), "-I", "-c", f"import {', '.join(_WARMED_MODULES)}"]
        subprocess.run(warm_up, capture_output=True, check=False)
        write_atomically(self._ready, self._ready_script(site_packages, folders))

    def _ready_script(self, site_packages: Path, folders: dict[str, str]) -> str:
        """Shell text for the launcher. Noting platformdirs' answers saves hooks its import."""
        asked_with = "|".join(os.environ.get(name, "") for name in _FOLDER_VARIABLES)
        now = "|".join(f"${{{name}:-}}" for name in _FOLDER_VARIABLES)
        exports = "".join(
            f'    [ -n "${{RAINMAN_{kind}_DIR:-}}" ] ||'
            f" export RAINMAN_{kind}_DIR={shlex.quote(folders[kind])}\n"
            for kind in ("DATA", "CONFIG", "CACHE")
        )
        python = f"python={shlex.quote(self.python.as_posix())}\n"
        if os.name == "nt":  # where the folders are not platformdirs' to name
            base = Path(getattr(sys, "_base_executable", sys.executable)).as_posix()
            site = shlex.quote(str(site_packages))
            return f"{python}site_packages={site}\nbase={shlex.quote(base)}\n"
        return (
            f"{python}"
            f"site_packages={shlex.quote(str(site_packages))}\n"
            f'if [ "{now}" = {shlex.quote(asked_with)} ]; then\n{exports}fi\n'
        )

    def _explain(self, error: Exception) -> str:
        if isinstance(error, OSError):
            cause, remedy = str(error), "Make that folder writable"
        elif re.search(rb"No module named pip|no such option", self.log.read_bytes()):
            cause, remedy = "this Python has no usable pip", "Install uv or python3-venv"
        elif re.search(_NO_WHEEL, self.log.read_bytes()):
            version = f"{sys.version_info[0]}.{sys.version_info[1]}"
            cause = f"one has no build for Python {version} on this system; see {self.log}"
            remedy = "Put a CPython of 3.10 to 3.14 first on PATH"
        else:
            cause = f"see {self.log}"
            remedy = "Check that the package index can be reached, or set PIP_INDEX_URL to a mirror"
        retry = shlex.quote((SOURCE / "scripts" / "rainman").as_posix())
        return (
            f"Rainman could not install its dependencies ({cause}) and is off for now. "
            f"{remedy}, then start a new session or run: {retry} status"
        )

    def _remove_old_environments(self) -> None:
        """Keep the one before this, which sessions from before an update still use."""
        others = [mark for mark in self.folder.parent.glob("*/ready") if mark != self._ready]
        for mark in sorted(others, key=lambda mark: mark.stat().st_mtime)[:-1]:
            mark.unlink(missing_ok=True)
            shutil.rmtree(mark.parent, ignore_errors=True)


def write_atomically(path: Path, text: str, mode: int = 0o600) -> None:
    path.parent.mkdir(mode=0o700, exist_ok=True)
    aside = path.with_name(f".{path.name}.{os.getpid()}")
    aside.write_bytes(text.encode("utf-8", "surrogateescape"))
    aside.chmod(mode)
    aside.replace(path)


def _try_lock(file: IO[bytes]) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
