"""What a commit added to the changelog, which often says in users' words what its subject omits."""

from __future__ import annotations

import re
from collections.abc import Iterable

from rainman_core.system.files import decode
from rainman_core.system.patterns import pattern
from rainman_ingest.repository.git import Git
from rainman_ingest.repository.log import Commit

_CHANGELOG = pattern(
    r"(?:^|/)(?:(?:change(?:s|log)|history|news|release[-_]?notes)(?:\.(?:md|rst|txt))?"
    r"|(?:changelog(?:\.d)?|changes|news(?:fragments)?|\.changeset)/[^/]+\.(?:md|rst|txt))$",
    re.IGNORECASE,
)
_MOST_LINES = 12  # more is a release's notes, which describe other commits
_MAX_PATHS = 200  # on one command line


def added_entries(git: Git, commits: Iterable[Commit]) -> dict[str, str]:
    """By hash, for the commits that changed something else as well."""
    touched: dict[str, list[str]] = {}
    for commit in commits:
        logs = [path for path in commit.files if _CHANGELOG.search(path)]
        if commit.parents and 0 < len(logs) < min(len(commit.files), 4):
            touched[commit.sha] = logs
    if not touched or git.is_partial_clone():
        return {}
    paths = list(dict.fromkeys(path for logs in touched.values() for path in logs))[:_MAX_PATHS]
    diffs = git.fields(
        *("log", "--no-walk=unsorted", "--stdin", "--format=%x00%H", "--patch", "--unified=0"),
        *("--no-color", "--no-ext-diff", "--no-textconv", "--", *paths),
        feed="".join(f"{sha}\n" for sha in touched),
    )
    entries = {}
    for diff in diffs:
        sha, *lines = decode(diff).split("\n")
        removed = {line[1:].strip() for line in lines if line.startswith("-")}
        added = (line[1:].strip() for line in lines if line[:1] == "+" and line[:4] != "+++ ")
        prose = [line for line in added if line not in removed and len(line.split()) > 1]
        if 0 < len(prose) <= _MOST_LINES:
            entries[sha] = "\n".join(prose)
    return entries
