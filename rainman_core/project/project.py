"""The repository or folder being worked in, found by reading `.git` rather than running git.

Outside git it is the nearest folder with a `.rainman/`, or else where the session started. A
repository of dotfiles in the home folder does not claim the folders below it.
"""

from __future__ import annotations

import os

from rainman_core.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

SHARED_FOLDER = ".rainman"


class Project:
    """A work tree, or outside git the nearest folder with `.rainman/`, or else the folder given."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        start = os.path.realpath(folder)
        self.root = self.start = start
        self.git_dir: str | None = None
        self.common_dir: str | None = None
        self._roots: list[str] | None = None
        for candidate in upwards(start):
            git_dir = _git_dir(candidate)
            if git_dir:
                common = first_line(os.path.join(git_dir, "commondir"))
                self.root, self.git_dir = candidate, git_dir
                self.common_dir = os.path.realpath(os.path.join(git_dir, common))
                return
        for candidate in upwards(start):
            if os.path.isdir(os.path.join(candidate, SHARED_FOLDER)):
                self.root = candidate
                return

    @property
    def shared_dir(self) -> str:
        return os.path.join(self.root, SHARED_FOLDER)

    def shares_memories(self) -> bool:
        return os.path.isdir(self.shared_dir) and not os.path.islink(self.shared_dir)

    def branch(self) -> str:
        """The checked-out branch; empty when detached, outside git, or kept in a reftable."""
        head = first_line(os.path.join(self.git_dir, "HEAD")) if self.git_dir else ""
        branch = head.partition("ref: refs/heads/")[2]
        return "" if branch == ".invalid" else branch

    def relative(self, path: str) -> str | None:
        """`path` from the root of its work tree, with forward slashes; None if it is in none."""
        if "\0" in path:
            return None
        full = os.path.normpath(os.path.join(self.root, path))
        if self._roots is None:  # the innermost first, as one work tree may lie inside another
            self._roots = sorted(self.checkouts(), key=len, reverse=True)
        return _below(self._roots, full) or _below(self._roots, os.path.realpath(full))

    def checkouts(self) -> list[str]:
        """The roots of this work tree, the main one and every linked one."""
        roots = [self.root]
        if self.common_dir:
            if os.path.basename(self.common_dir) == ".git":
                roots.append(os.path.dirname(self.common_dir))
            for entry in files.list_folder(os.path.join(self.common_dir, "worktrees")):
                if marker := first_line(os.path.join(entry, "gitdir")):
                    roots.append(os.path.dirname(os.path.normpath(os.path.join(entry, marker))))
        return list(dict.fromkeys(roots))

    def owns(self, folder: object, checkouts: list[str]) -> bool:
        """Whether a recorded folder is this project's, and not a namesake's or a nested one's."""
        if not isinstance(folder, str) or not os.path.isabs(folder) or "\0" in folder:
            return False
        # For a folder that is gone, whatever holds its place.
        owner = Project(respelled(checkouts, folder))
        if self.common_dir and owner.common_dir == self.common_dir:
            return True
        return owner.root in checkouts

    def origin(self) -> str:
        """The origin as `host/owner/name`, alike for SSH and HTTPS and free of credentials."""
        url = self.git_remotes().get("origin")
        return normalise_url(url, self.root) if url else ""

    def git_remotes(self) -> dict[str, str]:
        """The first URL of each remote, by name."""
        urls: dict[str, str] = {}
        remote = ""
        for line in _lines(os.path.join(self.common_dir, "config")) if self.common_dir else ():
            name, _, value = line.partition("=")
            if line.startswith("["):
                remote = line[9:-2] if line.lower().startswith('[remote "') else ""
            elif remote and name.strip().lower() == "url":
                urls.setdefault(remote, value.strip().strip('"'))
        return urls


def working_folder(launched_in: str, cwd: str) -> str:
    """A session stays with the project that it was launched in, and follows it into a worktree."""
    if not (launched_in and cwd) or cwd == launched_in or "\0" in cwd:
        return launched_in or cwd
    first, now = Project(launched_in), Project(cwd)
    has_moved = first.common_dir and now.common_dir == first.common_dir and now.root != first.root
    return now.root if has_moved else launched_in


def spellings(path: str) -> list[str]:
    """A Mac takes "é" and "e" with an accent for one name, and each program picks its own."""
    if path.isascii():
        return [path]
    from unicodedata import normalize

    return list(dict.fromkeys([path, normalize("NFC", path), normalize("NFD", path)]))


def respelled(roots: list[str], path: str) -> str:
    """`path`, with the root that it starts with spelled as in `roots`."""
    for root in roots:
        for spelling in spellings(root):
            if os.path.join(path, "").startswith(os.path.join(spelling, "")):
                return root + path[len(spelling) :]
    return path


def _below(roots: list[str], path: str) -> str | None:
    path = respelled(roots, path)
    for root in roots:
        prefix = os.path.normcase(os.path.join(root, ""))
        if os.path.normcase(path).startswith(prefix):
            return path[len(prefix) :].replace(os.sep, "/")
    return None


def normalise_url(url: str, root: str) -> str:
    if url.startswith((".", "/")):
        return os.path.realpath(os.path.join(root, url))
    address = url.rpartition("://")[2].rpartition("@")[2].partition("?")[0]
    return address.replace(":", "/").rstrip("/").removesuffix(".git").lower()


def upwards(start: str) -> Iterator[str]:
    """`start` and its parents short of the home folder, whose dotfiles are no one's project."""
    home = os.path.realpath(os.path.expanduser("~"))
    folder = start
    while folder == start or folder != home:
        yield folder
        parent = os.path.dirname(folder)
        if parent == folder:
            return
        folder = parent


def _git_dir(folder: str) -> str | None:
    marker = os.path.join(folder, ".git")
    pointer = first_line(marker).partition("gitdir: ")[2]
    git_dir = os.path.join(folder, pointer) if pointer else marker
    return git_dir if os.path.isfile(os.path.join(git_dir, "HEAD")) else None


def _lines(path: str) -> list[str]:
    try:
        with open(path, "rb") as stream:
            return [line.strip() for line in os.fsdecode(stream.read(1 << 20)).split("\n")]
    except (OSError, ValueError):
        return []


def first_line(path: str) -> str:
    return next(iter(_lines(path)), "")
