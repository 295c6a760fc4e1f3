"""A remote on a git ref of its own, reached from a bare repository in Rainman's cache.

Of the user's repository, only the settings are read. A push that is not a fast-forward is refused,
which makes it the conditional write.
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
from collections.abc import Collection, Mapping

from rainman_core.sync.storage import HEAD, check_size
from rainman_core.system import files
from rainman_core.system.errors import Offline, SyncError
from rainman_core.system.programs import environment_for_git, find_program
from rainman_core.system.streams import is_terminal

_LOCAL_REF = "refs/remote"
_SECONDS = 600
_OPTIONS = (
    f"core.hooksPath={os.devnull}",
    "gc.autoDetach=false",
    "maintenance.autoDetach=false",
    "core.compression=1",  # segments are compressed already
    "push.negotiate=false",
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=60",
)
_HOW_TO_CONNECT = ("credential.", "http.", "url.", "ssh.", "core.sshcommand", "user.")
_UNREACHABLE = (
    r"resolve host|failed to connect|n't connect|unable to connect|connection (refused|reset)"
    r"|timed out|unreachable|no route|unable to look up|too slow"
)
_SHA1 = {"GIT_DEFAULT_HASH": "sha1"}  # as hosts' repositories are, whatever the user's default
_ANONYMOUS = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "Rainman"), ("EMAIL", "rainman@localhost"))
}


class GitStorage:
    def __init__(self, url: str, place: str, cache: str, git_dir: str | None) -> None:
        self._url = url
        self._ref = f"refs/rainman/{place}"
        self._mirror = cache
        self._git_dir = git_dir
        self._inherited: dict[str, str] = {}
        self._commit = ""
        self._blobs: dict[str, tuple[str, int]] = {}  # name -> hash and size

    def read_head(self) -> bytes | None:
        was_there = os.path.isdir(self._mirror)
        try:
            return self._read_head()
        except SyncError as error:
            if isinstance(error, Offline) or not was_there:
                raise
        self.wipe_cache()  # a killed git may have left it locked or half written
        return self._read_head()

    def _read_head(self) -> bytes | None:
        if not os.path.isdir(self._mirror):
            files.make_folder(self._mirror)
            self._git("init", "--quiet", "--bare", "--template=", extra=_SHA1)
        self._inherited = self._inherited or self._settings_of_the_repository()
        self._commit, self._blobs = self._fetch(), {}
        if self._commit:
            for row in self._git("ls-tree", "-lz", self._commit).split(b"\0")[:-1]:
                _, kind, blob, size, name = os.fsdecode(row).split(None, 4)
                if kind == "blob":
                    self._blobs[name] = blob, int(size)
        return self.read(HEAD)

    def _settings_of_the_repository(self) -> dict[str, str]:
        """Many people have an SSH key or an account for each folder. Needs git 2.31."""
        if not self._git_dir:
            return {}
        listing = ("config", "--list", "--null")
        everywhere = set(self._git(*listing).split(b"\0"))
        here = self._git(f"--git-dir={self._git_dir}", *listing).split(b"\0")
        rows = [os.fsdecode(row).partition("\n") for row in here if row not in everywhere]
        count, variables = int(os.environ.get("GIT_CONFIG_COUNT") or 0), {}
        for name, has_value, value in rows:
            if name.startswith(_HOW_TO_CONNECT):  # in variables, which `ps` does not show
                variables[f"GIT_CONFIG_KEY_{count}"] = name
                variables[f"GIT_CONFIG_VALUE_{count}"] = value if has_value else "true"
                count += 1
        return variables | {"GIT_CONFIG_COUNT": str(count)}

    def _fetch(self) -> str:
        """Only the latest commit, since earlier ones hold what has been forgotten since."""
        wanted = f"+{self._ref}:{_LOCAL_REF}"
        try:
            self._git("fetch", "--quiet", "--depth=1", "--no-tags", "--", self._url, wanted)
        except SyncError as error:
            if "couldn't find remote ref" in str(error).lower():
                return ""
            raise
        return self._git("rev-parse", "--verify", f"{_LOCAL_REF}^{{commit}}").decode().strip()

    def read(self, name: str) -> bytes | None:
        if name not in self._blobs:
            return None
        blob, size = self._blobs[name]
        check_size(name, size)
        return self._git("cat-file", "blob", blob)

    def publish(self, head: bytes, added: Mapping[str, bytes], listed: Collection[str]) -> bool:
        blobs = {name: blob for name, blob in self._blobs.items() if name in listed}
        for name, data in {**added, HEAD: head}.items():
            blob = self._git("hash-object", "-w", "--stdin", feed=data).decode().strip()
            blobs[name] = blob, len(data)
        rows = "".join(f"100644 blob {blob}\t{name}\n" for name, (blob, _) in blobs.items())
        commit = self._commit_tree(self._git("mktree", feed=rows.encode()).decode().strip())
        try:
            self._git("push", "--quiet", "--no-signed", "--", self._url, f"{commit}:{self._ref}")
        except SyncError as error:
            if isinstance(error, Offline) or self._fetch() == self._commit:
                raise
            return False
        self._git("update-ref", _LOCAL_REF, commit)
        self._commit, self._blobs = commit, blobs
        return True

    def _commit_tree(self, tree: str) -> str:
        arguments = ["commit-tree", tree, "-m", "Sync memories"]
        arguments += ["-p", self._commit] if self._commit else []
        try:
            return self._git(*arguments).decode().strip()
        except SyncError:  # git has no name for this user
            return self._git(*arguments, extra=_ANONYMOUS).decode().strip()

    def names(self) -> list[str]:
        return list(self._blobs)

    def delete(self, name: str) -> None:
        """Each commit holds only what its head lists."""

    def wipe_cache(self) -> None:
        files.remove_folder(self._mirror)

    def _git(
        self, *arguments: str, feed: bytes = b"", extra: Mapping[str, str] | None = None
    ) -> bytes:
        environment = environment_for_git()
        environment |= {"LC_ALL": "C", **self._inherited, **(extra or {})}
        if not is_terminal(sys.stderr):  # nobody could answer
            environment |= {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never"}
        options = [part for option in _OPTIONS for part in ("-c", option)]
        program = find_program("git")
        if program is None:
            raise SyncError("a git remote needs git on PATH")
        try:
            done = subprocess.run(
                [program, f"--git-dir={self._mirror}", *options, *arguments],
                input=feed,
                capture_output=True,
                cwd=os.path.dirname(self._mirror),
                env=environment,
                timeout=_SECONDS,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise Offline(f"git {arguments[0]} gave no answer in {_SECONDS} s") from None
        if done.returncode:
            raise self._failure(arguments[0], files.decode(done.stderr))
        return done.stdout

    def _failure(self, command: str, said: str) -> SyncError:
        # An `insteadOf` rule may have put a token into the URL.
        said = " ".join(re.sub(r"://[^/\s]{1,2000}@", "://", said[-4000:]).split())[-400:]
        is_unmounted = os.path.isabs(self._url) and not os.path.exists(self._url)
        is_offline = is_unmounted or re.search(_UNREACHABLE, said, re.IGNORECASE)
        return (Offline if is_offline else SyncError)(f"git {command}: {said}")
