"""Learning from a transcript a second time."""

import shutil

from rainman_core.project import state_files
from rainman_ingest.transcripts.learner import learn_session


def learn(engine, path, from_start=False, **options):
    """`from_start` is as when the sessions' saved state has expired."""
    if from_start:
        shutil.rmtree(state_files.path(engine.env, state_files.SESSIONS), ignore_errors=True)
    return learn_session(engine, path, **options)
