"""Writes the fixture of an encrypted home: a frozen home, after the real `rainman encrypt`.

PYTHONPATH=tests .venv/bin/python tests/frozen/write_encrypted.py tests/frozen/v1 TARGET
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from support.encrypted import KEY
from support.projects import run_rainman


def main(source, target):
    with tempfile.TemporaryDirectory() as temporary:
        home = shutil.copytree(source / "home", Path(temporary, "rainman"))
        os.environ.clear()
        os.environ.update(HOME=temporary, RAINMAN_HOME=str(home), RAINMAN_KEY=KEY)
        done = run_rainman(temporary, "encrypt")
        assert done.returncode == 0, done.stderr
        shutil.copytree(home, target / "home", ignore=shutil.ignore_patterns("*lock", "cache"))
        (target / "key.txt").write_text(f"{KEY}\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
