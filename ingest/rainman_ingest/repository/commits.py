"""The memories that commits give."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence

from rainman_core.engine import Engine
from rainman_core.memory import Memory, derive_id
from rainman_ingest.repository import messages
from rainman_ingest.repository.changelogs import added_entries
from rainman_ingest.repository.git import Git
from rainman_ingest.repository.log import Commit
from rainman_ingest.repository.references import is_test
from rainman_ingest.repository.renames import latest_name
from rainman_ingest.repository.sections import SUFFIXES, passages

_LONGEST_MESSAGE = 2000
_MAX_FILES = 8
_FILES_CONSIDERED = 200


def commit_id(commit: Commit) -> str:
    """From what a rebase or a cherry-pick keeps, which the hash is not."""
    return derive_id("commit", authorship(commit), commit.subject)


def authorship(commit: Commit) -> str:
    """What an amend keeps, even when it rewords."""
    return derive_id(commit.email, str(commit.time))


def commit_memories(
    engine: Engine, git: Git, commits: Sequence[Commit], renames: Mapping[str, str]
) -> Iterator[Memory]:
    """One for each commit, without ids. Files are cited by the names that they have now."""
    redactor, entries = engine.redactor, added_entries(git, commits)
    is_shallow = os.path.exists(shallow_file(engine))
    for commit in commits:
        text = f"{commit.subject}\n\n{messages.body(commit)}"
        if commit.sha in entries:
            text = f"{text.rstrip()}\n\nChangelog: {entries[commit.sha]}"
        if len(text) > _LONGEST_MESSAGE:
            text = next(passages(redactor.text(text), _LONGEST_MESSAGE))
        paths = sorted((commit.files or commit.deleted)[:_FILES_CONSIDERED], key=_is_secondary)
        if is_shallow and not commit.parents:
            paths = []  # the edge of a shallow clone seems to add every file
        paths = [latest_name(path, renames, git.root) for path in paths[:_MAX_FILES]]
        yield Memory(
            text,
            kind="reference",
            form="commit",
            category=messages.category(commit),
            title=commit.subject,
            file_refs=[path for path in paths if not redactor.is_sensitive_path(path)],
            keys=[f"commit:{commit.sha}"],
            source=f"git:{commit.sha[:8]}",
            trust="ingested",
            author=commit.author,
            timestamp=commit.time,
        )


def shallow_file(engine: Engine) -> str:
    return os.path.join(engine.project.common_dir or "", "shallow")


def _is_secondary(path: str) -> bool:
    return is_test(path) or path.lower().endswith(SUFFIXES)
