"""Filling a new virtual environment with the pinned packages, by uv or else by pip.

Neither compiles bytecode: Rainman imports a fifth of what they install, and Python compiles that
as it goes.
"""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import IO

_STEP_SECONDS = 900
_MOST_PIPS = 6
_SITE_PACKAGES = "import json, sysconfig; print(json.dumps(sysconfig.get_path('purelib')))"


@dataclass(frozen=True)
class Installer:
    venv: Path
    python: Path
    log: Path
    lock: IO[bytes]
    is_new: bool = True  # else it adds to an environment that is in use

    def install(self, requirements: Path) -> Path:
        """Returns the site-packages folder."""
        self.log.write_bytes(b"")
        if not self._with_uv(requirements):
            self._with_pip(requirements)
        return self._site_packages()

    def _with_uv(self, requirements: Path) -> bool:
        uv = _which("uv")
        if not uv:
            return False
        if self.is_new:
            venv.create(self.venv, clear=True, symlinks=os.name != "nt")
        try:
            self._run(uv, "pip", "install", "--python", self.python, requirements=requirements)
        except subprocess.SubprocessError:
            return False  # pip may know a mirror that uv does not: uv ignores pip.conf
        return True

    def _with_pip(self, requirements: Path) -> None:
        """Most of pip's time goes on reading index pages in one thread, so several share the pins.

        Each fills a folder of its own, because pip trips over another's half-written package.
        """
        # A pip that is here already saves seconds, and Debian ships ensurepip separately.
        own_pip = not _has_pip_for_other_pythons() and bool(importlib.util.find_spec("ensurepip"))
        if self.is_new:
            venv.create(self.venv, clear=True, symlinks=os.name != "nt", with_pip=own_pip)
        elif own_pip:
            subprocess.run([self.python, "-I", "-m", "ensurepip"], capture_output=True, check=True)
        pip: list[str | Path] = [self.python if own_pip else sys.executable, "-I", "-m", "pip"]
        pip += [] if own_pip else ["--python", self.python]
        pip += ["install", "--no-user", "--no-input", "--no-compile", "--disable-pip-version-check"]
        pins = [line for line in requirements.read_text("utf-8").splitlines() if line[:1].isalnum()]
        count = min(os.cpu_count() or 1, _MOST_PIPS, len(pins))

        def install_share(number: int) -> Path:
            share, target = Path(scratch, f"{number}.txt"), Path(scratch, str(number))
            share.write_text("\n".join(pins[number::count]), "utf-8")
            target.mkdir()
            self._run(*pip, "--target", target, requirements=share)
            return target

        with tempfile.TemporaryDirectory(dir=self.venv) as scratch:
            with ThreadPoolExecutor(count) as pool:
                targets = list(pool.map(install_share, range(count)))
            site_packages = self._site_packages()
            for target in targets:
                shutil.copytree(target, site_packages, copy_function=os.replace, dirs_exist_ok=True)

    def _run(self, *installer: str | Path, requirements: Path) -> None:
        with self.log.open("ab") as log:
            subprocess.run(
                [*installer, "--no-deps", "--requirement", requirements],
                cwd=self.venv.parent,  # not the project, whose uv.toml could name another index
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                # If we are killed, the child holds the lock until it has stopped writing.
                pass_fds=() if os.name == "nt" else (self.lock.fileno(),),
                timeout=_STEP_SECONDS,
                check=True,
            )

    def _site_packages(self) -> Path:
        return Path(json.loads(subprocess.check_output([self.python, "-I", "-c", _SITE_PACKAGES])))


def _has_pip_for_other_pythons() -> bool:
    """`pip --python` came late in 2022."""
    from importlib.metadata import distributions

    return any(int(pip.version.partition(".")[0]) >= 23 for pip in distributions(name="pip"))


def _which(program: str) -> str | None:
    """Like shutil.which, but never a file in the working directory, where Windows looks first."""
    name = f"{program}.exe" if os.name == "nt" else program
    paths = (os.path.join(folder, name) for folder in os.get_exec_path() if os.path.isabs(folder))
    return next(filter(shutil.which, paths), None)
