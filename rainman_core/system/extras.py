"""Optional packages: saying how to install the missing ones into the Python that is running."""

from __future__ import annotations

import importlib.util
import os
import shutil
import sys
from collections.abc import Iterable, Mapping


def how_to_install(extra: str, packages: Iterable[str]) -> str:
    """What to tell the user; empty if all are there. A mapping gives each module's package."""
    names = packages if isinstance(packages, Mapping) else {name: name for name in packages}
    missing = [names[module] for module in names if importlib.util.find_spec(module) is None]
    return missing_extra(extra, missing) if missing else ""


def missing_extra(extra: str, packages: Iterable[str]) -> str:
    return f"the {extra} extra is missing; run: {_installer()} {' '.join(packages)}"


def _installer() -> str:
    python = f'"{sys.executable}"'
    if importlib.util.find_spec("pip"):
        return f"{python} -m pip install"
    if shutil.which("uv"):
        return f"uv pip install --python {python}"
    return f"{'py' if os.name == 'nt' else 'python3'} -m pip --python {python} install"
