"""How another program starts this Rainman, with its working directory kept off `sys.path`."""

import os

from rainman_core.system.interpreter import python_running


def shim() -> str | None:
    """The launcher's fixed entry point, when the launcher started this process."""
    return os.environ.get("RAINMAN_SHIM")


def command() -> list[str]:
    """The start of a command line that outlasts updates. It holds a private path."""
    launcher = shim()
    return [launcher] if launcher else python_running("rainman")


def native_command() -> list[str]:
    """The same, for a caller with no POSIX shell."""
    return [f"{shim()}.cmd"] if shim() and os.name == "nt" else command()


def hook_command() -> list[str]:
    launcher = shim()
    return [launcher, "hook"] if launcher else python_running("rainman.hooks")
