"""A guard's check: what it is written as, and whether a command or an edit breaks it.

git push --force on branch main
git commit containing Co-Authored-By
edit generated/
"""

from __future__ import annotations

import posixpath
from fnmatch import fnmatchcase

from rainman_core.shell import programs
from rainman_core.shell.changed_paths import changed_paths
from rainman_core.shell.options import Options
from rainman_core.shell.runs import Command, walk
from rainman_core.shell.shell import split
from rainman_core.system.errors import InvalidInput

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    # For a path from the shell's folder: its name in the repository and the branch checked out
    # there, or None if it lies where the guard does not reach.
    Locate = Callable[[str], tuple[str, str] | None]

MAX_LENGTH = 200
_LONGEST_PATH = 1_000
_HARMLESS_FLAGS = {"--help", "--version", "--dry-run"}
_LISTINGS = ("list", "show")  # `git stash list` stashes nothing
_SEARCHES = ("git log", "git grep")
_EXAMPLES = "write it like `git commit --no-verify`, `git push on branch main` or `edit dist/`"


class Action:
    """One thing that a tool call would do: run a program, or change a path."""

    def __init__(self, path: str, branch: str) -> None:
        self.path = path  # in the repository: what is changed, or the folder that it runs in
        self.branches = [branch]
        self.run: tuple[Command, Options] | None = None
        self.removes = False


class Check:
    def __init__(self, text: str) -> None:
        self.text = text = text.strip()
        steps = split(text) if len(text) <= MAX_LENGTH and text.isprintable() else []
        if len(steps) != 1 or steps[0].writes or steps[0].reads or steps[0].substitutions:
            raise InvalidInput(
                f"a check is one command or path, in {MAX_LENGTH} characters at most; {_EXAMPLES}"
            )
        words = steps[0].words
        self._branch = _take_ending(words, ["on", "branch"])
        self._needle = _take_ending(words, ["containing"]).casefold()
        self._patterns = words[1:] if words[:1] == ["edit"] else []
        is_unfinished = words[-2:] == ["on", "branch"] or "containing" in words
        if words in ([], ["edit"]) or not all(words) or is_unfinished:
            raise InvalidInput(f"the check is not complete; {_EXAMPLES}")
        if self._patterns and self._needle:
            raise InvalidInput("`containing` goes with a command, and not with `edit`")
        if any(p[0] == "~" or ".." in p.split("/") or not p.strip("./") for p in self._patterns):
            raise InvalidInput("name a path inside the repository, from its root")
        if words[0].startswith("-"):
            words.insert(0, "*")
        self._command = Command(steps[0], "")
        self._options = Options(self._command.program, self._command.arguments)

    def is_broken_by(self, action: Action, folder: str = "") -> bool:
        """`folder` narrows it to a part of the repository."""
        if folder and not f"{action.path}/".startswith(f"{folder}/"):
            return False
        if self._branch and not any(fnmatchcase(name, self._branch) for name in action.branches):
            return False
        if action.run:
            return not self._patterns and self._matches(*action.run)
        paths = [action.path, action.path[len(folder) + 1 :]] if folder else [action.path]
        return any(_covers(each, path, action.removes) for each in self._patterns for path in paths)

    def _matches(self, command: Command, options: Options) -> bool:
        wanted, flags = self._command, self._options.flags
        variables = {word for word in wanted.launch if "=" in word}
        if not (variables <= set(command.launch) and {*wanted.wrappers} <= {*command.wrappers}):
            return False
        only_looks = command.program in programs.LOOKS or options.name in _SEARCHES
        if wanted.program in command.wrappers and not wanted.arguments:  # `npm` in `npm exec tsc`
            return True
        if wanted.program not in ("", command.program) and (wanted.program != "*" or only_looks):
            return False
        if any(options.value_of(flag) is not None for flag in _HARMLESS_FLAGS - flags.keys()):
            return False
        for flag, value in flags.items():
            given = options.value_of(flag)
            if given is None or value not in ("", given):
                return False
        if self._needle:
            said = " ".join([*command.arguments, command.step.heredoc])
            if self._needle not in said.casefold():
                return False
        return self._has_operands(options)

    def _has_operands(self, options: Options) -> bool:
        wanted, given = self._options.operands, options.operands
        if wanted and self._options.program in programs.HAS_SUBCOMMANDS:
            following = given[len(wanted) : len(wanted) + 1]
            if given[:1] != wanted[:1] or (following and following[0] in _LISTINGS):
                return False
        remaining = iter(given)
        return all(any(_is_same(word, other) for other in remaining) for word in wanted)


def edit_actions(paths: list[str], locate: Locate) -> list[Action]:
    return [Action(*place) for path in paths if (place := locate(path))]


def shell_actions(line: str, powershell: bool, locate: Locate) -> Iterator[Action]:
    variables: dict[str, str] = {}
    switched = ""  # an earlier `git switch` in the line decides the branch
    for command in walk(line, powershell):
        options = Options(command.program, command.arguments)
        if command.program in ("", "export"):
            assignments = (word.partition("=") for word in command.step.words)
            variables |= {name: value for name, equals, value in assignments if equals}
        folder = _from(_from(".", command.folder, variables), options.folder, variables)
        # A folder that cannot be worked out is most often the project's own.
        if place := locate(folder or "."):
            action = Action(place[0], switched or place[1])
            action.run = command, options
            if options.name == "git push":
                _follow_refspecs(action, options)
            elif options.name in ("git checkout", "git switch") and _switches(command, options):
                switched = options.operands[1]
            yield action
        written, removed = changed_paths(command, options)
        for paths, removes in ((written, False), (removed, True)):
            for path in filter(None, (_from(folder, each, variables) for each in paths if each)):
                if place := locate(path):
                    action = Action(place[0], switched or place[1])
                    action.removes = removes
                    yield action


def _switches(command: Command, options: Options) -> bool:
    restores_files = "--" in command.arguments or options.operands[-1] == "."
    return len(options.operands) > 1 and not restores_files


def _follow_refspecs(action: Action, options: Options) -> None:
    """A push is on the branches that it changes, and `+main` forces it."""
    refspecs = options.operands[2:]
    if any(refspec.startswith("+") for refspec in refspecs):
        options.flags["--force"] = ""
    if refspecs or "--tags" in options.flags:
        targets = (r.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/") for r in refspecs)
        action.branches = [action.branches[0] if name == "HEAD" else name for name in targets]


def _from(folder: str, path: str, variables: dict[str, str]) -> str:
    """`path` as seen from `folder`; empty if only the shell could tell."""
    path = path.replace("\\", "/")
    if path.startswith("$"):
        name, slash, rest = path[1:].partition("/")
        value = variables.get(name.strip("{}"), "~" if name.strip("{}") == "HOME" else "$")
        path = value + slash + rest
    if path.startswith("$") or len(path) > _LONGEST_PATH:
        return ""
    if path.startswith(("/", "~")) or path[1:2] == ":":
        return posixpath.normpath(path)
    return folder and posixpath.normpath(f"{folder}/{path}")


def _take_ending(words: list[str], keywords: list[str]) -> str:
    """Remove `KEYWORDS VALUE` from the end, and return the value."""
    if words[-len(keywords) - 1 : -1] != keywords or not words[-1]:
        return ""
    value = words[-1]
    del words[-len(keywords) - 1 :]
    return value


def _is_same(wanted: str, given: str) -> bool:
    return wanted.removeprefix("./").rstrip("/") == given.removeprefix("./").rstrip("/")


def _covers(pattern: str, path: str, removes: bool) -> bool:
    """As in .gitignore: a pattern with no slash before its end holds at any depth."""
    parts = [part for part in pattern.split("/") if part not in ("", ".")]
    is_anchored = "/" in pattern.rstrip("/")
    names = path.split("/") if path else []
    reached = {0}  # how many of the names the parts so far can stand for
    for part in parts if is_anchored else ["**", *parts]:
        if part == "**":
            reached = set(range(min(reached, default=len(names) + 1), len(names) + 1))
        elif removes and is_anchored and len(names) in reached and "**" not in parts:
            return True  # the folder around it goes
        else:
            reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], part)}
    return bool(reached)
