"""Whether a store has changed since it was last read. Every front end asks, so this is cheap."""

from __future__ import annotations

import os

from rainman_core.memory import derive_id
from rainman_core.project import notices, state_files
from rainman_core.project.legacy import places
from rainman_core.system import files
from rainman_core.system.errors import RainmanError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.engine import Engine

JSON, DATABASE = "memories.json", "memories.db"
_STATE_VERSION = 1


def pick_up(engine: Engine, *, project: bool = True, first_within: int = 0) -> list[str]:
    """Bring in what is new in rainman-memory's stores, and return what to tell the user.

    A hook passes `first_within`, to take only a store that is new and has at most so many bytes.
    """
    folders = [(places.global_folder(), "global")]
    folders += [(folder, "local") for folder in places.project_folders(engine.project) if project]
    told = []
    for folder, layer in folders:
        try:
            for path in _live_files(engine, folder, layer):
                told += _pick_up_file(engine, path, layer, first_within)
        except (RainmanError, OSError) as error:  # it is tried again, and recall must go on
            cause = getattr(error, "strerror", None) or error
            told.append(f"could not pick up rainman-memory's store in {folder}: {cause}")
    return told


def pick_up_with_notice(engine: Engine, *, project: bool = True, first_within: int = 0) -> None:
    """For work that has no way to speak."""
    for line in pick_up(engine, project=project, first_within=first_within):
        if project:
            notices.leave_once(engine.env, f"pickup-{derive_id(line)}", f"Rainman: {line}")


def _live_files(engine: Engine, folder: str, layer: str) -> list[str]:
    paths = [os.path.join(folder, name) for name in (JSON, DATABASE)]
    # A repository could point a link at any of the user's files. Their own dotfiles may be links.
    paths = [p for p in paths if os.path.isfile(p) and (layer == "global" or not os.path.islink(p))]
    if not paths:
        return []
    policy = engine.settings.policy
    if layer == "global" and policy.hides_global:
        return []
    if len(paths) == 1 or policy.uses_sqlite:
        return paths[-1:]
    # `migrate` leaves the old file behind, and notes the change in one project's settings alone.
    moved_elsewhere = layer == "global" and os.stat(paths[1]).st_mtime > os.stat(paths[0]).st_mtime
    return paths if moved_elsewhere else paths[:1]


def _pick_up_file(engine: Engine, path: str, layer: str, first_within: int) -> list[str]:
    in_global = os.path.join(engine.dirs.data, "global")
    state_path = os.path.join(
        in_global if layer == "global" else engine.state_dir(), state_files.LEGACY
    )
    stamps, _ = _read_state(state_path)
    stamp = f"{files.stamp(path)} {files.stamp(f'{path}-wal')}"
    if stamps.get(path) == stamp:
        return []
    if first_within and (path in stamps or os.path.getsize(path) > first_within):
        return []
    from rainman_core.system.lock import BLOCKING_SECONDS, locked
    from rainman_ingest.legacy.arrival import bring_in

    with locked(state_path, BLOCKING_SECONDS if engine.blocking else 0):
        stamps, seen = _read_state(state_path)
        if stamps.get(path) == stamp:
            return []
        told = bring_in(engine, path, layer, seen)
        state = {
            "version": _STATE_VERSION,
            "stamps": stamps | {path: stamp},
            "seen": sorted(seen),
        }
        files.write_json(state_path, state)
    return told


def _read_state(path: str) -> tuple[dict[str, str], set[str]]:
    state = files.read_json(path)
    try:
        return dict(state["stamps"]), set(state["seen"])
    except (TypeError, KeyError, ValueError):
        return {}, set()
