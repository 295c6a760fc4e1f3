"""Sessions that ran while the key was missing, to be learned once it is back.

Without the key nothing can be sealed, so each is an empty file named after the session's id.
"""

from __future__ import annotations

import os

from rainman_core.project import state_files
from rainman_core.project.activity import safe_name
from rainman_core.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from rainman_core.project.environment import Environment

_FOLDER = "missed"  # the launcher writes here too
_ENDED = ".ended"
_KEPT_SECONDS = 45 * 86_400  # longer than the hosts keep a transcript


def note(data: str, session_id: str, *, ended: bool = False) -> None:
    path = os.path.join(data, _FOLDER, safe_name(session_id) + _ENDED * ended)
    files.touch(path)
    os.utime(path)


def catch_up(
    env: Environment,
    transcripts: Callable[[], dict[str, str]],
    learn: Callable[[str, bool], object],
) -> None:
    """`transcripts` gives this project's by session id. `learn` gets one, and if it has ended."""
    folder = os.path.join(env.dirs.data, _FOLDER)
    stamps = {os.path.basename(path): files.stamp(path) for path in files.list_folder(folder)}
    # Those of other projects stay, and are not looked for here a second time.
    looked_for = state_files.path(env, state_files.MISSED)
    if not stamps or stamps.items() <= files.read_json(looked_for, {}).items():
        return
    for session_id, transcript in transcripts().items():
        name = safe_name(session_id)
        if name in stamps or name + _ENDED in stamps:
            learn(transcript, name + _ENDED in stamps)
            for suffix in ("", _ENDED):
                files.remove(os.path.join(folder, name + suffix))
    for path in files.list_folder(folder):
        if env.now() - os.path.getmtime(path) > _KEPT_SECONDS:
            files.remove(path)
    files.write_json(state_files.path(env, state_files.MISSED, create=True), stamps)
