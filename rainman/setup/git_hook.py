"""The post-commit hook, installed as a guest.

The hook itself gets a few lines that name no path, since it may be tracked or shared by many
repositories. They run a script in this clone's git folder, if there is one, which starts Rainman.
"""

from __future__ import annotations

import os
import re
import shlex
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rainman.setup.program import command
from rainman_core import files
from rainman_core.errors import RainmanError
from rainman_core.project import Project
from rainman_ingest.repository.git import Git

_STARTER = "rainman-post-commit"
_BLOCK = f"""\
# >>> rainman learn-commit (undo with: rainman setup --host git --remove)
rainman_starter="$(git rev-parse --git-common-dir)/{_STARTER}"
if [ -f "$rainman_starter" ]; then (. "$rainman_starter") || :; fi
# <<< rainman learn-commit
""".encode()
_ANY_BLOCK = re.compile(
    rb"# >>> rainman learn-commit.{0,600}?# <<< rainman learn-commit\r?\n?", re.S
)
_HEADER = b"#!/bin/sh\n# Created by Rainman.\n"
_SHELL_SHEBANG = re.compile(rb"#![^\n]{0,100}\b(?:ba|da|k|z)?sh\b[^\n]{0,100}\n")
_TRIAL_SECONDS = 60
_ASIDE = "before-rainman"
_FOLDER_VARIABLES = re.compile(r"RAINMAN_(?:HOME|\w+_DIR|PYTHON)|XDG_(?:DATA|CONFIG|CACHE)_HOME")

Step = tuple[str, Callable[[], object]]  # what the user is told, and the deed


@dataclass(frozen=True)
class Status:
    installed: bool
    problem: str = ""  # why an installed hook would not learn


@dataclass(frozen=True)
class _Places:
    starter: Path
    hook: Path  # the file that this repository's hook manager leaves to its users
    sourced: bool  # Husky hands the file to sh, so that it need not be executable
    is_shared: bool  # by other repositories, through core.hooksPath

    @property
    def users(self) -> Path:
        return self.hook.with_name("post-commit.rainman-users")


def install(root: str | Path, *, dry_run: bool = False) -> list[str]:
    """Returns what was changed, or in a dry run would be: nothing, if all is in place."""
    places = _places(root)
    hook, steps = places.hook, []
    if hook.parent.exists() and not hook.parent.is_dir():
        raise RainmanError(f"git hooks are turned off here: core.hooksPath is {hook.parent}")
    if _read(places.starter) != _starter_script():
        steps.append(_writing("write", places.starter, _starter_script()))
    if places.is_shared and os.fsencode(places.starter) not in _read(places.users).splitlines():
        users = _read(places.users) + os.fsencode(places.starter) + b"\n"
        steps.append(_writing("note this repository in", places.users, users))
    if not _has_block(hook):
        steps += _joining(hook, places.sourced)
    elif not places.sourced and not os.access(hook, os.X_OK):
        steps.append((f"make {hook} executable", partial(hook.chmod, 0o755)))
    return _take(steps, dry_run)


def remove(root: str | Path, *, dry_run: bool = False) -> list[str]:
    """Put back what was there, wherever a hook manager has since moved our lines."""
    places = _places(root)
    steps = [_deleting(places.starter)] if places.starter.exists() else []
    ours = os.fsencode(places.starter)
    others = [u for u in _read(places.users).splitlines() if u != ours and os.path.exists(u)]
    if others and steps:
        steps.append(
            _writing("take this repository out of", places.users, b"\n".join([*others, b""]))
        )
    elif not others and places.users.exists():
        steps.append(_deleting(places.users))
    folders = [places.starter.parent / "hooks", *([] if others else [places.hook.parent])]
    for folder in dict.fromkeys(folders):
        for hook in (folder / "post-commit", folder / "post-commit.legacy"):
            steps += _leaving(hook) if _has_block(hook) else []
    return _take(steps, dry_run)


def status(root: str | Path) -> Status:
    if not Project(root).common_dir:
        return Status(installed=False)
    places = _places(root)
    if not places.starter.exists():
        return Status(installed=False)
    if not _has_block(places.hook):
        return Status(True, f"{places.hook} does not start Rainman any more")
    if not places.sourced and not os.access(places.hook, os.X_OK):
        return Status(True, f"{places.hook} is not executable")
    program = os.fsdecode(_read(places.starter)).partition("\nset -- ")[2].partition("\n")[0]
    # Only our program is tried: the hook may also hold the user's own, which may do anything.
    with suppress(ValueError, OSError, subprocess.SubprocessError):
        trial = [*shlex.split(program), "learn-commit", "--help"]
        subprocess.run(trial, capture_output=True, timeout=_TRIAL_SECONDS, check=True)
        return Status(installed=True)
    return Status(True, f"{places.starter} names a program that is gone, or does not start")


def _places(root: str | Path) -> _Places:
    project = Project(root)
    if not project.common_dir:
        raise RainmanError(f"{project.root} is not in a git repository")
    answer = Git(project.root).text("rev-parse", "--git-path", "hooks")
    folder = Path(project.root, answer).resolve()
    hook = folder / "post-commit"
    # Husky writes its `_` folder anew at each install, and so does pre-commit its hook.
    is_husky = folder.name == "_" and (folder / "h").is_file()
    if is_husky:
        hook = folder.parent / "post-commit"
    elif b"generated by pre-commit" in _read(hook) and not _has_block(hook):
        hook = folder / "post-commit.legacy"
    is_own = any(folder.is_relative_to(place) for place in (project.root, project.common_dir))
    return _Places(Path(project.common_dir, _STARTER), hook, is_husky, is_shared=not is_own)


def _starter_script() -> bytes:
    """Only builtins and git run before the commit goes on. A desktop client has little on PATH."""
    names = sorted(filter(_FOLDER_VARIABLES.fullmatch, os.environ))
    exports = "".join(f"export {name}={shlex.quote(os.environ[name])}\n" for name in names)
    return os.fsencode(f"""\
# Read by the post-commit hook. It starts Rainman in the background and never fails the commit.
# A rebase makes many commits at once; the next commit or ingest catches up with them.
answer=$(git rev-parse --git-dir HEAD)
commit=${{answer##*[!0-9a-f]}}
git_dir=${{answer%?"$commit"}}
if [ -d "$git_dir/rebase-merge" ] || [ -d "$git_dir/rebase-apply" ]; then exit 0; fi
unset CLAUDE_PROJECT_DIR RAINMAN_PROJECT
{exports}set -- {shlex.join(part.replace(os.sep, "/") for part in command())}
if command -v nice >/dev/null 2>&1; then set -- nice "$@"; fi
trap '' HUP
"$@" learn-commit "$commit" </dev/null >/dev/null 2>&1 &
""")


def _joining(hook: Path, sourced: bool) -> list[Step]:
    if not os.path.lexists(hook):
        return [_writing("create", hook, _HEADER + _BLOCK)]
    text = _read(hook)
    shebang = _SHELL_SHEBANG.match(text)
    is_shell = sourced or shebang or not (text.startswith(b"#!") or b"\0" in text)
    if is_shell and not hook.is_symlink() and (sourced or os.access(hook, os.X_OK)):
        start = shebang.end() if shebang else 0  # at the top, ahead of any `exit` or `exec`
        return [_writing("add four lines to", hook, text[:start] + _BLOCK + text[start:])]

    aside, link = _aside(hook), _link(hook)
    if os.path.lexists(aside):
        raise RainmanError(f"{hook} cannot be kept as {aside.name}, since that exists; remove one")
    steps: list[Step] = [(f"keep {hook} as {aside.name}", partial(hook.rename, aside))]
    called = aside.name
    # One program that serves many hooks tells them apart by the name that it is called under.
    if os.name == "posix" and (hook.is_symlink() or re.search(rb"(?i)basename|argv\[0\]", text)):
        steps.append((f"link {link} to it", partial(_make_link, link, aside)))
        called = f"{_ASIDE}/{link.name}"
    chain = f'previous="${{0%[/\\\\]*}}/{called}"\n[ ! -x "$previous" ] || exec "$previous" "$@"\n'
    return [*steps, _writing("create", hook, _HEADER + _BLOCK + chain.encode())]


def _leaving(hook: Path) -> list[Step]:
    rest = _ANY_BLOCK.sub(b"", _read(hook))
    aside, link = _aside(hook), _link(hook)
    if rest.startswith(_HEADER + b"previous=") and os.path.lexists(aside):
        steps: list[Step] = [(f"restore {hook}", partial(aside.replace, hook))]
        return steps + (
            [(f"delete {link}", partial(_drop_link, link))] if link.is_symlink() else []
        )
    if rest.replace(b"\r\n", b"\n") == _HEADER:
        return [_deleting(hook)]
    return [_writing("take Rainman's lines out of", hook, rest)]


def _aside(hook: Path) -> Path:
    return hook.with_name(f"post-commit.{_ASIDE}")


def _link(hook: Path) -> Path:
    return hook.parent / _ASIDE / "post-commit"


def _make_link(link: Path, aside: Path) -> None:
    link.parent.mkdir(exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(Path("..", aside.name))


def _drop_link(link: Path) -> None:
    link.unlink()
    with suppress(OSError):
        link.parent.rmdir()


def _has_block(hook: Path) -> bool:
    return bool(_ANY_BLOCK.search(_read(hook)))


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""


def _writing(verb: str, path: Path, data: bytes) -> Step:
    def write() -> None:
        mode = path.stat().st_mode if path.exists() else 0o755
        path.parent.mkdir(parents=True, exist_ok=True)
        files.write_bytes(str(path), data)
        path.chmod(mode)

    return f"{verb} {path}", write


def _deleting(path: Path) -> Step:
    return f"delete {path}", path.unlink


def _take(steps: Sequence[Step], dry_run: bool) -> list[str]:
    for description, deed in [] if dry_run else steps:
        try:
            deed()
        except OSError as error:
            raise RainmanError(f"could not {description}: {error.strerror}") from error
    return [description for description, _ in steps]
