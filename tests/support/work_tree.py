"""Writing and committing files in a real repository."""

import os
import subprocess

from rainman_core.model.filters import Filter
from support.projects import git


def write(folder, files):
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())


def commit(folder, message, files=None, *options, env=None):
    """Commit everything, and return the hash."""
    write(folder, files or {})
    git(folder, "add", "--all")
    subprocess.run(
        ["git", "commit", "-q", "--allow-empty", "--file=-", *options],
        input=message if isinstance(message, bytes) else message.encode(),
        cwd=folder,
        env=os.environ | (env or {}),
        check=True,
    )
    return git(folder, "rev-parse", "HEAD").strip()


def references(engine, form, states=("active",)):
    """The memories of one form, by title."""
    found = list(engine.select(Filter(forms=[form], states=states)))
    by_title = {memory.title: memory for memory in found}
    assert len(by_title) == len(found), [memory.title for memory in found]
    return by_title
