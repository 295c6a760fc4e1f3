"""The script in a clone's git folder that its post-commit hook reads, and that starts Rainman."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
from contextlib import suppress

from rainman.setup.program import command

NAME = "rainman-post-commit"
_TRIAL_SECONDS = 60
_FOLDER_VARIABLES = re.compile(r"RAINMAN_(?:HOME|\w+_DIR|PYTHON)|XDG_(?:DATA|CONFIG|CACHE)_HOME")


def script() -> bytes:
    """Only builtins and git run before the commit goes on. A desktop client has little on PATH."""
    names = sorted(filter(_FOLDER_VARIABLES.fullmatch, os.environ))
    exports = "".join(f"export {name}={shlex.quote(os.environ[name])}\n" for name in names)
    return os.fsencode(f"""\
# Read by the post-commit hook. It starts Rainman in the background and never fails the commit.
# A rebase makes many commits at once; the next commit or ingest catches up with them.
answer=$(git rev-parse --git-dir HEAD)
commit=${{answer##*[!0-9a-f]}}
git_dir=${{answer%?"$commit"}}
if [ -d "$git_dir/rebase-merge" ] || [ -d "$git_dir/rebase-apply" ]; then exit 0; fi
unset CLAUDE_PROJECT_DIR RAINMAN_PROJECT
{exports}set -- {shlex.join(part.replace(os.sep, "/") for part in command())}
if command -v nice >/dev/null 2>&1; then set -- nice "$@"; fi
trap '' HUP
"$@" learn-commit "$commit" </dev/null >/dev/null 2>&1 &
""")


def works(written: bytes) -> bool:
    """Only our program is tried: the hook may also hold the user's own, which may do anything."""
    program = os.fsdecode(written).partition("\nset -- ")[2].partition("\n")[0]
    with suppress(ValueError, OSError, subprocess.SubprocessError):
        trial = [*shlex.split(program), "learn-commit", "--help"]
        subprocess.run(trial, capture_output=True, timeout=_TRIAL_SECONDS, check=True)
        return True
    return False
