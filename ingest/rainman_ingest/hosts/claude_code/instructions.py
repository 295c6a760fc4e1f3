"""What Claude Code reads at the start from outside the project. Waited hooks import this."""

from __future__ import annotations

import os

from rainman_core.project.instructions import markdown_under
from rainman_core.project.project import Project
from rainman_core.system import files
from rainman_core.system.untyped import as_dict, as_text
from rainman_ingest.hosts.claude_code.folders import config_folder, slug


def instruction_files(project: Project) -> list[str]:
    """Of its memory, only the index is read unasked."""
    return [
        os.path.join(config_folder(), "CLAUDE.md"),
        *markdown_under(os.path.join(config_folder(), "rules")),
        os.path.join(memory_folder(project), "MEMORY.md"),
    ]


def memory_folder(project: Project) -> str:
    """Where the agent keeps its own notes. A repository's worktrees share one folder."""
    if moved := moved_memory_folder(project):
        return moved
    main, name = os.path.split(project.common_dir or "")
    root = main if name == ".git" else project.root
    return os.path.join(config_folder(), "projects", slug(root), "memory")


def moved_memory_folder(project: Project) -> str:
    """The setting `autoMemoryDirectory`, or "" if there is none."""
    for path in (
        os.path.join(project.root, ".claude", "settings.local.json"),
        os.path.join(project.root, ".claude", "settings.json"),
        os.path.join(config_folder(), "settings.json"),
    ):
        settings = as_dict(files.read_json(path)) if os.path.isfile(path) else {}
        folder = as_text(settings.get("autoMemoryDirectory"))
        if "\0" not in folder and os.path.isabs(folder := os.path.expanduser(folder)):
            return os.path.normpath(folder)
    return ""
