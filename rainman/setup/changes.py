"""A change to someone else's file: planned first, so that a refusal leaves everything untouched."""

import difflib
import os
import stat
from dataclasses import dataclass
from pathlib import Path

from rainman_core.system import files
from rainman_core.system.errors import InvalidInput


@dataclass(frozen=True)
class Change:
    path: Path
    before: str | None  # None for no file
    after: str | None
    mode: int = files.PRIVATE  # of a new file

    def __bool__(self) -> bool:
        return self.before != self.after

    def __str__(self) -> str:
        verb = "create" if self.before is None else "delete" if self.after is None else "update"
        return f"{verb} {self.path}"

    def diff(self) -> list[str]:
        """Changed lines only: their neighbours may hold other servers' keys."""
        old, new = ((text or "").splitlines() for text in (self.before, self.after))
        lines = list(difflib.unified_diff(old, new, n=0, lineterm=""))[2:]
        return [line for line in lines if not line.startswith("@@")]

    def apply(self) -> None:
        if read(self.path) != self.before:
            raise InvalidInput(f"{self.path} changed meanwhile; run the command again")
        if self.after is None:
            self.path.unlink()
            return
        target = Path(os.path.realpath(self.path))  # a link into a dotfiles folder stays a link
        if self.before is not None and not os.access(target, os.W_OK):
            raise InvalidInput(f"{self.path} is read-only, and was left as it is")
        target.parent.mkdir(parents=True, exist_ok=True)
        aside = files.write_aside(
            str(target), [self.after.encode("utf-8", "surrogateescape")], self.mode
        )
        if self.before is not None:
            os.chmod(aside, stat.S_IMODE(target.stat().st_mode))
        files.replace(aside, str(target))


def read(path: Path) -> str | None:
    """The file's text, in a form that encodes back to the very same bytes."""
    try:
        return path.read_bytes().decode("utf-8", "surrogateescape")
    except (FileNotFoundError, NotADirectoryError):
        return None
