"""Finding another program, without ever picking one that a repository has brought along."""

from __future__ import annotations

import os


def find_program(name: str) -> str | None:
    """Its full path. Given a bare name, Windows would look in the working directory first."""
    file = f"{name}.exe" if os.name == "nt" else name
    paths = (os.path.join(folder, file) for folder in os.get_exec_path() if os.path.isabs(folder))
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)
