"""Commits as git reports them, one at a time."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from rainman_core.system.files import decode
from rainman_ingest.repository.git import Git

_START = b"\x01"
_FORMAT = "--format=%x01%H%x00%P%x00%an%x00%ae%x00%at%x00%B"
_DATED_COMMITS = "--max-count=500"
_LONGEST_MESSAGE = 100_000


@dataclass
class Commit:
    sha: str
    parents: list[str]
    author: str
    email: str
    time: int
    subject: str
    body: str
    files: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    renames: dict[str, str] = field(default_factory=dict)


def read_commits(git: Git, shas: Iterable[str]) -> Iterator[Commit]:
    """The given commits, in the given order."""
    feed = "".join(f"{sha}\n" for sha in shas)
    if not feed:
        return
    renames = "-M100%" if git.is_partial_clone() else "-M"
    fields = git.fields(
        *("log", "--no-walk=unsorted", "--stdin", "-z", "--encoding=UTF-8", _FORMAT),
        *("--name-status", "--root", "--no-color", renames, "-l200"),
        feed=feed,
        sound_for=_LONGEST_MESSAGE,
    )
    commit = None
    for first in fields:
        status = first.lstrip(b"\n")
        if status.startswith(_START):
            if commit:
                yield commit
            commit = _header(status[1:], fields)
        elif commit and status:
            path = decode(next(fields, b""))
            if status.startswith(b"R"):
                old, path = path, decode(next(fields, b""))
                commit.renames[old] = path
            (commit.deleted if status == b"D" else commit.files).append(path)
    if commit:
        yield commit


def last_changes(git: Git, paths: Collection[str]) -> dict[str, float]:
    """When each committed file was last changed. A checkout's own times say only when it was made.

    A file that the latest commits leave alone gets the date of the oldest of them.
    """
    if not paths or not git.commit():
        return {}
    committed = set(git.paths("ls-files", "-z", "--cached")).intersection(paths)
    # Not `git diff`: it locks and rewrites the index even when told to take no optional lock.
    changed = git.paths("status", "--porcelain", "-z", "--untracked-files=no", "--no-renames")
    committed.difference_update(entry[len("XY ") :] for entry in changed)
    times: dict[str, float] = {}
    time = 0.0
    history = ("log", "-z", "--format=%x01%at", "--name-only", "--no-renames", _DATED_COMMITS)
    for entry in git.paths(*history, "HEAD", "--") if committed else ():
        name = entry.removeprefix("\n")
        if name.startswith("\x01"):
            time = float(name[1:] or 0)
        elif name in committed:
            times.setdefault(name, time)
    return dict.fromkeys(committed, time) | times


def _header(sha: bytes, fields: Iterator[bytes]) -> Commit:
    parents, author, email, time = (decode(next(fields, b"")) for _ in range(4))
    message = next(fields, b"")
    if len(message) > _LONGEST_MESSAGE:
        message = message[:_LONGEST_MESSAGE].rpartition(b"\n")[0] or b"(a very long message)"
    subject, _, body = decode(message).strip().partition("\n")
    seconds = int(time) if time.isdigit() else 0
    return Commit(sha.decode(), parents.split(), author, email, seconds, subject.strip(), body)
