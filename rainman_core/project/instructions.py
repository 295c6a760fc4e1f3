"""The files that an agent is given at the start of a session. Waited hooks import this."""

from __future__ import annotations

import os

from rainman_core.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from rainman_core.project.project import Project

SHARED_NAMES = ("CLAUDE.md", os.path.join(".claude", "CLAUDE.md"), "AGENTS.md")
_NAMES = (*SHARED_NAMES, "CLAUDE.local.md")
_DEEPEST_IMPORT = 4
_MOST_FILES = 100
_LONGEST_BYTES = 100_000


def instruction_texts(
    project: Project, host_files: Iterable[str] = (), only: tuple[str, ...] = ()
) -> dict[str, str]:
    """Each file's text by its real path, with the files that it imports as `@path`.

    These are the project's, from its root down to the working folder, and then `host_files`: the
    user's own instructions and the host's memory, which only the host can find. A host that reads
    the project's files of `only` these names is not assumed to follow imports either.
    """
    folders = [project.start]
    while folders[0] != project.root:
        folders.insert(0, os.path.dirname(folders[0]))
    paths = [os.path.join(folder, name) for folder in folders for name in only or _NAMES]
    paths += [] if only else markdown_under(os.path.join(project.root, ".claude", "rules"))
    paths += host_files
    texts: dict[str, str] = {}
    for _ in range(1 if only else _DEEPEST_IMPORT + 1):
        imported: list[str] = []
        for path in map(os.path.realpath, filter(os.path.isfile, paths)):
            if path not in texts and len(texts) < _MOST_FILES:
                texts[path] = _read(path)
                imported += _imports(path, texts[path])
        paths = imported
    return texts


def is_instruction_file(path: str) -> bool:
    """By its name, in a path with forward slashes."""
    folder, _, name = path.rpartition("/")
    return name in _NAMES or (name.endswith(".md") and "/.claude/rules/" in f"/{folder}/")


def markdown_under(top: str) -> Iterator[str]:
    for _, (folder, _, names) in zip(range(_MOST_FILES), os.walk(top), strict=False):
        yield from (os.path.join(folder, name) for name in sorted(names) if name.endswith(".md"))


def _read(path: str) -> str:
    try:
        with open(path, "rb") as stream:
            data = stream.read(_LONGEST_BYTES)
    except OSError:
        return ""
    return files.decode(data if len(data) < _LONGEST_BYTES else data.rpartition(b"\n")[0])


def _imports(path: str, text: str) -> list[str]:
    if "@" not in text:
        return []
    prose = " ".join(text.split("```")[::2])
    named = [word[1:].rstrip(".,;:)") for word in prose.split() if word[0] == "@"]
    return [
        os.path.join(os.path.dirname(path), os.path.expanduser(name) if name[:2] == "~/" else name)
        for name in named[:_MOST_FILES]
    ]
