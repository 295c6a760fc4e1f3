"""Running git: read-only, NUL-separated, and deaf to the environment of a calling git hook."""

from __future__ import annotations

import math
import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator

from rainman_core.system.errors import RainmanError
from rainman_core.system.files import decode
from rainman_core.system.programs import environment_for_git, find_program

_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_TERMINAL_PROMPT": "0",
}
# Before 2.36, git takes "false" for the name of a monitor to run.
_OPTIONS = ["-c", "core.fsmonitor=", "-c", "log.showSignature=false", "-c", "log.follow=false"]
# Left alone, git maps whole packs, and its memory grows with the repository.
_OPTIONS += ("-c", "core.packedGitWindowSize=4m", "-c", "core.packedGitLimit=32m")
_OPTIONS += ("-c", "core.deltaBaseCacheLimit=32m")
# Git before 2.39.4 does not know GIT_NO_LAZY_FETCH, and would fill in a partial clone.
_OPTIONS += ("-c", "protocol.allow=never")
_CHUNK = 64 * 1024


class GitError(RainmanError):
    """Git is missing, or refused; the message holds what it said."""


class Git:
    def __init__(self, root: str, *options: str) -> None:
        self.root = root
        self._options = ["-C", root, *_OPTIONS, *options]

    def fields(
        self, *arguments: str, feed: str = "", allow: int = 0, sound_for: float = math.inf
    ) -> Iterator[bytes]:
        """Stream the output, split at NUL. `allow` is an exit status that is no failure.

        Of a field longer than `sound_for` bytes, parts after those are left out to save memory.
        """
        program = find_program("git")
        if program is None:
            raise GitError("git is needed to read a repository, and is not on PATH")
        environment = environment_for_git()
        # Files rather than pipes, so that neither side can wait for the other for ever.
        with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as errors:
            source.write(os.fsencode(feed))
            source.seek(0)
            try:
                process = subprocess.Popen(
                    [program, *self._options, *arguments],
                    stdin=source,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                    env=environment | _ENVIRONMENT,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
            except OSError as error:
                raise GitError(f"git is needed to read a repository: {error}") from error
            with process:
                output = process.stdout
                assert output
                yield from _split(iter(lambda: output.read(_CHUNK), b""), sound_for)
            if process.returncode not in (0, allow):
                errors.seek(0)
                said = decode(errors.read(_CHUNK)).strip().partition("\n")[0]
                raise GitError(f"git {arguments[0]} failed in {self.root}: {said}")

    def text(self, *arguments: str, feed: str = "", allow: int = 0) -> str:
        return os.fsdecode(b"".join(self.fields(*arguments, feed=feed, allow=allow))).rstrip("\n")

    def paths(self, *arguments: str, feed: str = "", allow: int = 0) -> list[str]:
        return [os.fsdecode(field) for field in self.fields(*arguments, feed=feed, allow=allow)]

    def commit(self, revision: str = "HEAD") -> str:
        """The full hash, or nothing: a new repository has no HEAD."""
        if revision.startswith("-"):  # rev-parse knows --end-of-options only since git 2.30
            return ""
        return self.text("rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}", allow=1)

    def is_partial_clone(self) -> bool:
        """Reading an old file's contents there would download them."""
        promisors = r"^(remote\..*\.promisor|extensions\.partialclone)$"
        return bool(self.text("config", "--get-regexp", promisors, allow=1))

    def worktrees(self) -> list[str]:
        lines = self.text("worktree", "list", "--porcelain").split("\n")
        return [line.removeprefix("worktree ") for line in lines if line.startswith("worktree ")]


def _split(chunks: Iterable[bytes], sound_for: float) -> Iterator[bytes]:
    unfinished: list[bytes] = []
    for chunk in chunks:
        *finished, rest = chunk.split(b"\0")
        if finished:
            finished[0] = b"".join([*unfinished, finished[0]])
            unfinished.clear()
            yield from finished
        if (len(unfinished) - 1) * _CHUNK <= sound_for:
            unfinished.append(rest)
    if last := b"".join(unfinished):
        yield last
