"""Giving a clone that has become another project its own copy of the memories."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress

from rainman_core.project import activations, identity, notices
from rainman_core.project.environment import Environment
from rainman_core.project.remotes import load_remotes

# Through a remote the two would go on sharing.
_LEFT_BEHIND = shutil.ignore_patterns("sync", "*.lock", "*.tmp")


def split_off(env: Environment, own_id: str) -> None:
    shared_id, had_remotes = env.project_id(), bool(load_remotes(env))
    for kind in ("projects", activations.FOLDER):
        _copy(*(os.path.join(env.dirs.data, kind, name) for name in (shared_id, own_id)))
    if identity.take_id(env.project, env.dirs.data, own_id):
        env.assume_project(own_id)
        notices.leave(
            env,
            "Rainman: this repository shared its memories with a clone that now has another origin."
            " From here on it has a copy of its own."
            + " Its remotes stayed with the other; `rainman remote add` adds one."
            * had_remotes,
        )


def _copy(source: str, target: str) -> None:
    if os.path.isdir(source) and not os.path.exists(target):
        aside = os.path.join(os.path.dirname(os.path.dirname(target)), f"split-{os.getpid()}")
        try:
            shutil.copytree(source, aside, ignore=_LEFT_BEHIND, dirs_exist_ok=True)
            with suppress(OSError):  # another process was quicker
                os.rename(aside, target)
            os.stat(target)
        finally:
            shutil.rmtree(aside, ignore_errors=True)
