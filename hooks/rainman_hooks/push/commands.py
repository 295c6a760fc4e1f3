"""Which of the commands that work here the agent would not know, or guess at once."""

from __future__ import annotations

import os
import re

from rainman_core.model.forms import COMMAND
from rainman_core.system import files
from rainman_core.system.untyped import as_dict, as_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.memory import Memory

_MOST = 5
_LEAST_SHARE = 0.3  # of recent sessions
_AS_MUCH = 0.75  # of the sessions that ran a task's most used command
_TASKS = ("test", "types", "lint", "build")
# What any agent would try first in that language, for the whole project or a part of it.
_OBVIOUS = ("go", "cargo", "dotnet", "swift", "zig", "mix", "terraform", "tsc", "pdflatex")
_SWITCHES = ("-tags", "--features")
_RUNNERS = ("npm", "pnpm", "yarn", "bun", "node")
_EVERYDAY_WORDS = ("make", "just", "task")  # runners that any prose seems to name
_PLAIN_WORDS = ("run", "exec", "npx", "bunx", "python", "python3")
_SPACES = str.maketrans(dict.fromkeys("`'\"()[]*,;|", " "))


def best_commands(shares: dict[Memory, float], said: str) -> list[Memory]:
    """The most used for each task in each folder, and any other that is used about as much.

    `shares` has the most used first, and `said` is the text of the instruction files.
    """
    most: dict[tuple[str, str], float] = {}
    best = [
        lesson
        for lesson, share in shares.items()
        if (task := _part(lesson, "task")) in _TASKS
        and share >= _LEAST_SHARE
        and share >= _AS_MUCH * most.setdefault((task, _part(lesson, "folder")), share)
    ]
    named = (
        {word.strip(".:") for word in said.lower().translate(_SPACES).split()} if best else set()
    )
    news = [lesson for lesson in best if not _is_known(lesson, said, named)][:_MOST]
    return sorted(news, key=lambda lesson: _TASKS.index(_part(lesson, "task")))


def is_in_manifest(command: Memory, root: str, said: str) -> bool:
    """A script of a package.json that the agent knows of, or what such a script runs."""
    folder, words = _part(command, "folder"), _telling_words(_part(command, "start"))
    if not words or not _names(said, folder):
        return False
    if words[0] in _RUNNERS and "--filter" in _part(command, "text").split():
        return True
    manifest = files.read_if_small(os.path.join(root, folder, "package.json"))
    name = words[1:] if words[0] in _RUNNERS else words
    return len(name) == 1 and name[0] in manifest.replace('"', " ").split()


def _is_known(command: Memory, said: str, named: set[str]) -> bool:
    """Its options and targets aside, which the agent chooses for the occasion."""
    text, folder = _part(command, "text"), _part(command, "folder")
    start = _telling_words(_part(command, "start"))
    if not start or not _names(said, folder):
        return False
    if any(switch in text and switch not in said for switch in _SWITCHES):
        return False
    if start[0] in _EVERYDAY_WORDS and start[1:]:
        return _names(said, " ".join(start)) or f"`{start[-1]}`" in said
    return start[0] in _OBVIOUS or all(word.lower() in named for word in start)


def _names(said: str, words: str) -> bool:
    """As words of their own: "rapid" does not name the folder api."""
    return not words or bool(re.search(rf"(?<![\w-]){re.escape(words)}(?![\w-])", said))


def _telling_words(text: str) -> list[str]:
    return [word for word in text.split() if word not in _PLAIN_WORDS and word[0] != "-"]


def _part(command: Memory, name: str) -> str:
    return as_text(as_dict(command.metadata.get(COMMAND)).get(name))
