import json
import os
from pathlib import Path

from rainman_core.project.instructions import instruction_texts
from rainman_core.project.project import Project
from rainman_ingest.hosts.claude_code.instructions import instruction_files, memory_folder


def write(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def read(folder):
    project = Project(folder)
    return sorted(instruction_texts(project, instruction_files(project)).values())


def test_files_are_read_from_the_root_down_to_the_working_folder(repo):
    names = ["AGENTS.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules/a/b.md"]
    write(repo, {name: name for name in [*names, "web/CLAUDE.md", "api/CLAUDE.md"]})
    assert read(repo) == sorted(names)
    assert read(repo / "web") == sorted([*names, "web/CLAUDE.md"])


def test_imports_are_followed_once_and_not_from_code(repo):
    top = "See @docs/a.md, @missing.md and @\0.\n```\n@docs/code.md\n```\n`@docs/code.md` @docs"
    write(repo, {"CLAUDE.md": top, "docs/a.md": "@../CLAUDE.md", "docs/code.md": "code"})
    assert read(repo) == sorted([top, "@../CLAUDE.md"])


def test_the_users_own_file_and_the_hosts_memory_are_read_wherever_that_was_moved(repo, tmp_path):
    write(Path(os.path.expanduser("~/.claude")), {"CLAUDE.md": "own"})
    write(Path(memory_folder(Project(repo))), {"MEMORY.md": "usual"})
    assert read(repo) == ["own", "usual"]
    settings = json.dumps({"autoMemoryDirectory": str(tmp_path / "notes")})
    write(repo, {".claude/settings.local.json": settings})
    write(tmp_path / "notes", {"MEMORY.md": "moved"})
    assert read(repo) == ["moved", "own"]
