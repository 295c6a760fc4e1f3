"""The shim: a `rainman` at a fixed path, for git hooks, other hosts and the user's shell.

The plugin's own folder changes with every update, so nothing else may record it.
"""

import compileall
import os
import shlex
from pathlib import Path

from environment import SOURCE, write_atomically

_PACKAGES = ("rainman", "rainman_core", "hooks", "ingest", "mcp_server")
_SHIM = """#!/bin/sh
# Written by Rainman's launcher, which keeps it pointing at the installed plugin.
launcher={launcher}
[ -f "$launcher" ] && exec sh "$launcher" "$@"
[ "${{1:-}}" = hook ] && exit 0
echo "rainman: the plugin is no longer installed. Your memories are kept in" {data} >&2
exit 1
"""


def point_shim_here(data: Path) -> None:
    launcher = SOURCE / "scripts" / "rainman"
    text = _SHIM.format(launcher=shlex.quote(launcher.as_posix()), data=shlex.quote(str(data)))
    write_atomically(data / "bin" / "rainman", text, mode=0o700)
    if os.name == "nt":
        batch = launcher.with_suffix(".cmd").read_bytes().decode("ascii")
        write_atomically(data / "bin" / "rainman.cmd", batch)
    write_atomically(data / "bin" / "source", f"{SOURCE.as_posix()}\n")
    for package in _PACKAGES:
        compileall.compile_dir(SOURCE / package, quiet=2)
