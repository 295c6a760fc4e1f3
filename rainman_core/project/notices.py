"""Lines for the user from background work, which has no way to speak. The next hook shows them."""

from __future__ import annotations

import os
import time

from rainman_core.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.engine import Engine

_SHOWN_AT_ONCE = 5


def leave(engine: Engine, text: str) -> None:
    name = f"{time.time_ns()}-{os.urandom(2).hex()}.json"
    path = os.path.join(engine.state_dir(), "notices", name)
    files.write_json(path, " ".join(engine.redactor.text(text).split()))


def is_first_time(engine: Engine, name: str) -> bool:
    """True once for each name in each project."""
    marker = os.path.join(engine.state_dir(), "told", name)
    return not os.path.exists(marker) and files.append_line(marker, "") == 1


def leave_once(engine: Engine, name: str, text: str) -> None:
    if is_first_time(engine, name):
        leave(engine, text)


def take(engine: Engine) -> list[str]:
    """The waiting notices, each given to just one caller."""
    taken = []
    paths = files.list_folder(os.path.join(engine.state_dir(create=False), "notices"))
    for path in [path for path in paths if path.endswith(".json")][:_SHOWN_AT_ONCE]:
        text = files.read_json(path)
        try:
            os.remove(path)
        except OSError:
            continue
        if isinstance(text, str):
            taken.append(text)
    return taken
