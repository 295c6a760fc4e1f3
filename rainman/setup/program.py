"""How another program starts this Rainman, with its working directory kept off `sys.path`."""

import os
import site
import sys
from pathlib import Path


def shim() -> str | None:
    """The launcher's fixed entry point, when the launcher started this process."""
    return os.environ.get("RAINMAN_SHIM")


def command() -> list[str]:
    """The start of a command line that outlasts updates. It holds a private path."""
    launcher = shim()
    return [launcher] if launcher else _python_running("rainman")


def hook_command() -> list[str]:
    launcher = shim()
    return [launcher, "hook"] if launcher else _python_running("rainman.hooks")


def _python_running(module: str) -> list[str]:
    python = Path(sys.executable).as_posix()
    if site.USER_SITE and Path(__file__).is_relative_to(site.USER_SITE):
        # -I hides what `pip install --user` installed, and -P needs Python 3.11.
        start = "import runpy, site; site.addsitedir(site.getusersitepackages());"
        return [python, "-I", "-c", f'{start} runpy.run_module("{module}", run_name="__main__")']
    return [python, "-I", "-m", module]
