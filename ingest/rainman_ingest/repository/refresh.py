"""Ingest as its callers need it: asked for, in the background, after a commit, on an edit."""

from __future__ import annotations

import os
from contextlib import suppress

from filelock import Timeout

from rainman_core.engine import Engine
from rainman_core.project.pause import is_paused
from rainman_core.system.errors import InvalidInput
from rainman_core.system.programs import find_program
from rainman_ingest.repository import history
from rainman_ingest.repository.git import Git
from rainman_ingest.repository.references import DOCUMENTS, SOURCE_FILES
from rainman_ingest.repository.renames import follow_renames
from rainman_ingest.repository.report import Progress, Report, no_progress
from rainman_ingest.repository.state import repository_lock
from rainman_ingest.repository.tree import ingest_tree

BACKGROUND_COMMITS = 1_000
BACKGROUND_FILES = 5_000
BACKGROUND_DOCUMENTS = 500

_EDIT_WAIT_SECONDS = 1
_COMMIT_WAIT_SECONDS = 120


def ingest(
    engine: Engine, source: str, *, limit: int, depth: int, progress: Progress = no_progress
) -> Report:
    """Read one source: "git", "files" or "docs"."""
    with repository_lock(engine):
        if source != "git":
            files = DOCUMENTS if source == "docs" else SOURCE_FILES
            report = ingest_tree(engine, files, depth=depth, progress=progress)
        elif engine.project.common_dir:
            report = history.ingest_commits(engine, limit, progress)
        else:
            report = Report()
    return report


def refresh_repository(engine: Engine) -> int:
    """For a background process, whose priority this lowers. Returns how many memories changed.

    Does nothing outside a repository, since that folder may be anything, or while another runs.
    """
    if not will_refresh(engine):
        return 0
    if hasattr(os, "nice"):
        os.nice(10)
    with suppress(Timeout), repository_lock(engine, timeout=0):
        reports = (
            ingest_tree(engine, SOURCE_FILES, most=BACKGROUND_FILES),
            ingest_tree(engine, DOCUMENTS, most=BACKGROUND_DOCUMENTS),
            history.ingest_commits(engine, BACKGROUND_COMMITS),
        )
        return sum(report.written + report.retired for report in reports)
    return 0


def will_refresh(engine: Engine) -> bool:
    is_readable = bool(engine.project.common_dir and find_program("git"))
    return is_readable and _may_learn(engine) and bool(engine.settings["ingest.background"])


def learn_commit(engine: Engine, revision: str = "HEAD") -> str:
    """The hash of the commit, if it gave a new memory."""
    if not engine.project.common_dir or not _may_learn(engine):
        return ""
    sha = Git(engine.project.root).commit(revision)
    if not sha and revision != "HEAD":
        raise InvalidInput(f"{revision!r} names no commit")
    # A long ingest may hold the lock. The next one takes up whatever is given up here.
    with suppress(Timeout), repository_lock(engine, _COMMIT_WAIT_SECONDS):
        is_new = bool(sha) and history.learn_commit(engine, sha)
        follow_renames(engine)
        return sha if is_new else ""
    return ""


def refresh_outline(engine: Engine, path: str) -> bool:
    """Bring one file's outline up to date. False if a long ingest was in the way."""
    if not path.lower().endswith(SOURCE_FILES.suffixes):
        return True
    with suppress(Timeout), repository_lock(engine, _EDIT_WAIT_SECONDS):
        ingest_tree(engine, SOURCE_FILES, only=[path])
        return True
    return False


def _may_learn(engine: Engine) -> bool:
    return engine.settings["enabled"] and engine.settings["learn"] and not is_paused(engine.env)
