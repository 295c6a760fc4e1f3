"""What the worker does, in this order, when a session starts or ends. Each may fail alone."""

from __future__ import annotations

from collections.abc import Callable

from rainman_core.engine import Engine
from rainman_core.forget.forget import finish_forgetting
from rainman_core.memory import derive_id
from rainman_core.project import notices, state_files
from rainman_core.system import containers, vault
from rainman_ingest.hosts.claude_code.folders import lasting_places
from rainman_ingest.legacy.pickup import pick_up_with_notice

_INGESTING = (
    "Rainman indexes this repository's commits, file outlines and docs in the background, on this"
    " machine. To stop that: `rainman config set ingest.background false`"
)


def report_problems(engine: Engine) -> None:
    for problem in (engine.problems() + engine.settings.unknown)[:3]:
        notices.leave_once(engine.env, f"problem-{derive_id(problem)}", f"Rainman: {problem}")


def warn_of_container(engine: Engine) -> None:
    if warning := containers.warning(engine.dirs.data, lasting_places(engine.project)):
        notices.leave_once(engine.env, "container", f"Rainman: {warning}")


def finish_converting(engine: Engine) -> None:
    if vault.of_home(engine.dirs.data).is_converting:
        from rainman_core.lifecycle.encrypting import finish

        finish(engine.dirs)


def drop_old_state(engine: Engine) -> None:
    state_files.drop_expired(engine.env)


def follow_renamed_files(engine: Engine) -> None:
    from rainman_ingest.repository.renames import follow_renames

    follow_renames(engine)


def read_repository(engine: Engine) -> None:
    from rainman_ingest.repository.refresh import refresh_repository, will_refresh

    if will_refresh(engine):
        notices.leave_once(engine.env, "ingest", _INGESTING)
        refresh_repository(engine)


def sync(engine: Engine) -> None:
    from rainman_core.project.remotes import load_remotes

    if engine.settings["sync.background"] and load_remotes(engine.env):
        from rainman_core.sync.syncing import sync_in_background

        sync_in_background(engine)


def sleep(engine: Engine) -> None:
    from rainman_core.lifecycle.sleep import sleep_if_due

    sleep_if_due(engine)


def embed_new_memories(engine: Engine) -> None:
    from rainman_core.lifecycle.vectors import embed_in_background

    embed_in_background(engine)


AT_SESSION_START: list[Callable[[Engine], object]] = [
    finish_converting,
    finish_forgetting,
    pick_up_with_notice,
    sync,
    report_problems,
    warn_of_container,
    drop_old_state,
    follow_renamed_files,
    read_repository,  # from here on the process has a low priority
    sleep,
    embed_new_memories,
]
AT_SESSION_END: list[Callable[[Engine], object]] = [sync, embed_new_memories]
