"""Forgetting here what another device has forgotten.

A personal remote gets a checksum of each forgotten text, even one that it never held, by which the
user's other machines find their own copy.
"""

from __future__ import annotations

import shutil
from functools import partial

from rainman_core.engine import Engine
from rainman_core.forget import forget
from rainman_core.forget.quotations import KEEP_ALL
from rainman_core.model.filters import EVERYTHING
from rainman_core.system import files


def forget_here(
    engine: Engine, layer: str, ids: list[str], alone: set[str], *, was_here: bool
) -> int:
    """Returns how many were still here. `was_here` if a journal may hold an old version of one.

    Those in `alone` go without their quotations: the user chose among them on the other device.
    """
    found = list(engine.store.find_many(ids, EVERYTHING.but(layers=[layer])).values())
    if layer != "project":
        for memory in found:
            forget.erase(engine, memory, layers=[layer], keep=[KEEP_ALL] * (memory.id in alone))
        if was_here and len(found) < len(ids):
            engine.writer.holding(layer, partial(forget.wipe, engine, layer))
    elif found or was_here:
        # Only the team's copy: a teammate may not blank words in this user's own memories.
        engine.writer.holding("project", partial(_drop_for_the_team, engine, ids))
        forget.remove_copies(engine, found, for_team=False)  # a sync writes no file
    return len(found)


def drop_team_journal(engine: Engine) -> None:
    """Take all that a team remote has brought off this machine. The team keeps it."""

    def drop() -> None:
        team = engine.store.team_journal()
        files.remove(team.journal.path)
        shutil.rmtree(team.journal.folder, ignore_errors=True)
        team.index.database.discard()

    engine.writer.holding("project", drop)


def _drop_for_the_team(engine: Engine, ids: list[str]) -> None:
    engine.writer.append("team", [{"op": "drop", "id": id, "reason": "forgotten"} for id in ids])
    noted = engine.store.project_layer().notes(ids)
    engine.writer.append("local", [{"op": "note", "id": id, "note": {}} for id in noted])
    if noted:
        forget.wipe(engine, "local")
    forget.wipe(engine, "project")
