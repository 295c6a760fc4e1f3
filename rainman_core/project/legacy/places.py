"""Where rainman-memory keeps its stores and settings."""

from __future__ import annotations

import os

from rainman_core.project.project import SHARED_FOLDER, upwards

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.project.project import Project

ORIGIN = "rainman-memory:"  # with the id, the origin of each memory that was picked up


def global_folder() -> str:
    return os.path.join(os.path.realpath(os.path.expanduser("~")), SHARED_FOLDER)


def project_folders(project: Project) -> list[str]:
    """It knows nothing of git, so its folder may be in a subfolder or above the repository."""
    found = []
    above_root = False
    for parent in upwards(project.start):
        folder = os.path.join(parent, SHARED_FOLDER)
        usable = os.path.isdir(folder) and not os.path.islink(folder) and folder != global_folder()
        if usable and (not above_root or _is_this_users(folder)):
            found.append(folder)
        above_root = above_root or parent == project.root
        if found and above_root:
            break
    return found


def _organisation_file() -> str:
    system = os.environ.get("PROGRAMDATA", "C:\\ProgramData") if os.name == "nt" else "/etc"
    named = os.environ.get("RAINMAN_ORG_POLICY", "").strip()
    return named or os.path.join(system, "rainman", "policy.json")


def settings_files(project: Project) -> list[str]:
    """The organisation's, the user's, and then the project's, farthest first."""
    nearby = [os.path.join(folder, "config.json") for folder in reversed(project_folders(project))]
    return [
        _organisation_file(),
        os.path.join(global_folder(), "config.json"),
        *(path for path in nearby if not os.path.islink(path)),
    ]


def _is_this_users(folder: str) -> bool:
    """Anyone can make `/tmp/.rainman`."""
    return not hasattr(os, "getuid") or os.stat(folder).st_uid == os.getuid()
