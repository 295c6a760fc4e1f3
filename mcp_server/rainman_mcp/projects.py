"""Which project a request is about. No project is better than a wrong one.

On stdio the first of these counts, worked out again for each call: RAINMAN_PROJECT, the client's
roots, the folder that the host names, the working directory. Over HTTP it is `?project=` or the
Rainman-Project header (both percent-encoded), the client's one root, then RAINMAN_PROJECT.
"""

from __future__ import annotations

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from rainman_core.system.errors import InvalidInput
from rainman_ingest import hosts

# Desktop hosts start their servers in their own installation folder, or in the system's.
_PROGRAM_VARIABLES = ("SYSTEMROOT", "PROGRAMFILES", "PROGRAMFILES(X86)")
_PROGRAM_FOLDERS = ("/Applications", "~/AppData/Local/Programs", "~/AppData/Local/AnthropicClaude")


def named_folder(given: str, by: str) -> str:
    folder = os.path.expanduser(given)
    if not os.path.isdir(folder):
        raise InvalidInput(f"{by} names {given[:200]}, which is not a folder")
    return os.path.abspath(folder)


def from_environment() -> str | None:
    given = os.environ.get("RAINMAN_PROJECT")
    return named_folder(given, "RAINMAN_PROJECT") if given else None


def from_roots(uris: Sequence[str]) -> list[str]:
    """The roots that are folders on this machine, and could be projects."""
    folders = []
    for uri in map(urlsplit, uris):
        host = "" if uri.netloc in ("", "localhost") else f"//{uri.netloc}"
        folder = url2pathname(host + uri.path)
        if uri.scheme == "file" and os.path.isdir(folder) and could_be_project(folder):
            folders.append(os.path.realpath(folder))
    return list(dict.fromkeys(folders))


def for_own_client(roots: Sequence[str], request_meta: dict[str, Any]) -> str | None:
    """For the client that started this process: the root it was started in, else the first."""
    start = _start_folder(request_meta)
    around = [root for root in roots if start and Path(start).is_relative_to(root)]
    return max(around, key=len) if around else next(iter(roots), start)


def could_be_project(folder: str) -> bool:
    path = Path(folder).resolve()
    if Path.home().resolve().is_relative_to(path) or path.parent == path:
        return False
    programs = [*filter(None, map(os.environ.get, _PROGRAM_VARIABLES)), *_PROGRAM_FOLDERS]
    in_programs = any(path.is_relative_to(Path(each).expanduser()) for each in programs)
    return not in_programs and path != Path(tempfile.gettempdir()).resolve()


def _start_folder(request_meta: dict[str, Any]) -> str | None:
    # Whatever folder the host names is the one that the hooks learn into.
    launched_in = hosts.client_folder(request_meta)
    if os.path.isdir(launched_in):
        return os.path.realpath(launched_in)
    try:
        folder = os.getcwd()
    except FileNotFoundError:
        return None
    # Codex and Copilot CLI start a plugin's server in the plugin's own folder.
    is_ours = folder == os.path.realpath(os.environ.get("RAINMAN_SOURCE") or os.sep)
    return folder if could_be_project(folder) and not is_ours else None
