"""What a project's state folder holds, and for how long."""

from __future__ import annotations

import os

from rainman_core.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.project.environment import Environment

# Folders.
ACTIVITY = "activity"  # for each session: what was pushed and learned, and the words of each push
SESSIONS = "sessions"  # for each session: how far its transcript was read, and what it held
WORKING = "working"  # for each session: what it recalled lately
NOTICES = "notices"  # lines that the next hook shows to the user
TOLD = "told"  # a marker for each notice that is given only once
SCRATCH = "scratch"  # a marker for each open workspace
# Files. The first five are also kept outside it, for what holds in every project.
PAUSES = "pauses.jsonl"
FORGOTTEN = "forgotten.jsonl"
LEGACY = "rainman-memory.json"  # what was picked up from rainman-memory's stores
SIGHTINGS = "sightings.json"  # in which sessions a mistake was made, or a command worked
RECENT_SESSIONS = "recent-sessions.json"
HANDOVERS = "handovers.json"
RELATED = "related.jsonl"  # projects around or inside this one, with which it shared a session
MISSED = "missed.json"  # which sessions that ran without the key were looked for here
SLEEP = "sleep.json"
ORDERS = "orders.json"  # instructions that the user has given, to notice one repeated
WITHHELD = "withheld-rules.json"  # the rules that another rule or an instruction file overrides
PAST_SESSIONS = "past-sessions.json"  # what `ingest --transcripts` added, so that it can be undone
REPOSITORY = "repository"  # the stem of the files that say how far the repository was read

# Counted from a file's last change. All else stays until its owner removes it.
# A session that is resumed later is read from its start again, which adds nothing twice.
KEPT_DAYS = {ACTIVITY: 90, SESSIONS: 45, WORKING: 1}


def path(env: Environment, *names: str, create: bool = False) -> str:
    """`create` is for a writer: it gives the project an id, and makes the state folder."""
    return os.path.join(env.state_dir(create), *names)


def drop_expired(env: Environment) -> None:
    for name, days in KEPT_DAYS.items():
        listed = dict.fromkeys(files.list_folder(path(env, name)))
        for file in listed:
            # A lock is as old as the file that it guards, which is listed before it.
            owner = file.rpartition(".json")[0] + ".json"
            try:
                changed = os.path.getmtime(owner if owner in listed else file)
            except FileNotFoundError:
                changed = 0.0
            if env.now() - changed > days * 86_400:
                files.remove(file)
