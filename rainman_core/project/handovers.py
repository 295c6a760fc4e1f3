"""The task that each of the latest sessions had in hand, for a session that takes one up."""

from __future__ import annotations

from rainman_core.project import state_files
from rainman_core.system import files
from rainman_core.system.untyped import as_dict, as_dicts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rainman_core.project.environment import Environment

_VERSION = 1
_MOST = 5
_KEPT_SECONDS = 14 * 86_400


def latest(env: Environment) -> list[dict[str, Any]]:
    """Newest first. `timeline/handover.py` in the ingest package has the fields."""
    saved = as_dict(files.read_json(state_files.path(env, state_files.HANDOVERS)))
    entries = as_dicts(saved.get("sessions")) if saved.get("version") == _VERSION else []
    return [entry for entry in entries if env.now() - entry["at"] < _KEPT_SECONDS]


def keep(env: Environment, session: str, entry: dict[str, Any] | None) -> None:
    """In place of what this session left before. None leaves nothing."""
    from rainman_core.system.lock import locked

    path = state_files.path(env, state_files.HANDOVERS, create=True)
    with locked(path):
        before = latest(env)
        entries = [other for other in before if other["session"] != session]
        entries += [env.redactor.value(entry) | {"session": session}] if entry else []
        entries = sorted(entries, key=lambda each: -each["at"])[:_MOST]
        if entries != before:
            files.write_json(path, {"version": _VERSION, "sessions": entries})
