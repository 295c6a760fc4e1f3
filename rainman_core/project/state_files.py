"""What a project's state folder holds, and for how long."""

from __future__ import annotations

import os

from rainman_core.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.project.environment import Environment

# Folders.
ACTIVITY = "activity"  # for each session: what was pushed and learned, and its recovery briefs
SESSIONS = "sessions"  # for each session: how far its transcript was read, and what it held
WORKING = "working"  # for each session: what it recalled lately
NOTICES = "notices"  # lines that the next hook shows to the user
TOLD = "told"  # a marker for each notice that is given only once
SCRATCH = "scratch"  # a marker for each open workspace
# Files. The first two are in the data folder as well, for what holds in every project.
PAUSES = "pauses.jsonl"
FORGOTTEN = "forgotten.jsonl"
SLEEP = "sleep.json"

# Counted from a file's last change. All else stays until its owner removes it.
KEPT_DAYS = {ACTIVITY: 90, WORKING: 1}


def path(env: Environment, *names: str, create: bool = False) -> str:
    """`create` is for a writer: it gives the project an id, and makes the state folder."""
    return os.path.join(env.state_dir(create), *names)


def drop_expired(env: Environment) -> None:
    for name, days in KEPT_DAYS.items():
        paths = files.list_folder(path(env, name))
        for file in paths:
            owner = file.rpartition(".json")[0] + ".json"  # a lock is as old as what it guards
            try:
                changed = os.path.getmtime(owner if os.path.exists(owner) else file)
            except FileNotFoundError:
                continue
            if env.now() - changed > days * 86_400:
                files.remove(file)
