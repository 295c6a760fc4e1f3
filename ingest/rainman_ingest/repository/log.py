"""Commits as git reports them, one at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from rainman_core.files import decode
from rainman_ingest.repository.git import Git

_START = b"\x01"
_FORMAT = "--format=%x01%H%x00%P%x00%an%x00%ae%x00%at%x00%B"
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
    # Telling an edited rename takes file contents, which a partial clone would go and download.
    partial = git.text("config", "--get-regexp", r"^remote\..*\.promisor$", allow=1)
    fields = git.fields(
        *("log", "--no-walk=unsorted", "--stdin", "-z", "--encoding=UTF-8", _FORMAT),
        *("--name-status", "--root", "--no-color", "-M100%" if partial else "-M", "-l200"),
        feed=feed,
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


def _header(sha: bytes, fields: Iterator[bytes]) -> Commit:
    parents, author, email, time, message = (decode(next(fields, b"")) for _ in range(5))
    if len(message) > _LONGEST_MESSAGE:
        message = message[:_LONGEST_MESSAGE].rpartition("\n")[0] or "(a very long message)"
    subject, _, body = message.strip().partition("\n")
    seconds = int(time) if time.isdigit() else 0
    return Commit(sha.decode(), parents.split(), author, email, seconds, subject.strip(), body)
