"""Lines for the user from background work, which has no way to speak. The next hook shows them."""

from __future__ import annotations

import os
import time

from rainman_core.project import state_files
from rainman_core.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.project.environment import Environment

_SHOWN_AT_ONCE = 5


def leave(env: Environment, text: str) -> None:
    name = f"{time.time_ns()}-{os.urandom(2).hex()}.json"
    path = state_files.path(env, state_files.NOTICES, name, create=True)
    files.write_json(path, " ".join(env.redactor.text(text).split()))


def is_first_time(env: Environment, name: str) -> bool:
    """True once for each name in each project."""
    marker = state_files.path(env, state_files.TOLD, name, create=True)
    return not os.path.exists(marker) and files.append_line(marker, "") == 1


def leave_once(env: Environment, name: str, text: str) -> None:
    if is_first_time(env, name):
        leave(env, text)


def take_back(env: Environment, words: str) -> None:
    """Those that hold the words and still wait, since they are no longer true."""
    for path in files.list_folder(state_files.path(env, state_files.NOTICES)):
        if path.endswith(".json") and words in str(files.read_json(path)):
            files.remove(path)


def take(env: Environment) -> list[str]:
    """The waiting notices, each given to just one caller."""
    taken = []
    paths = files.list_folder(state_files.path(env, state_files.NOTICES))
    for path in [path for path in paths if path.endswith(".json")][:_SHOWN_AT_ONCE]:
        text = files.read_json(path)
        try:
            os.remove(path)
        except OSError:
            continue
        if isinstance(text, str):
            taken.append(text)
    return taken
