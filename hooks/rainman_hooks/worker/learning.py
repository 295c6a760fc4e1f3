"""The worker's side of learning: which transcript to read, and whom to tell of what it gave."""

from __future__ import annotations

import os

from rainman_core.engine import Engine
from rainman_core.project import missed_sessions, nesting, notices
from rainman_core.project.activity import SessionLog
from rainman_core.project.environment import Environment
from rainman_core.system import faults
from rainman_ingest.hosts import NAMES, TITLES, HookEvent
from rainman_ingest.hosts.transcripts import Opening, transcripts_of
from rainman_ingest.transcripts import learner
from rainman_ingest.transcripts.findings import Learned
from rainman_ingest.transcripts.state import load_state

_OFFER = (
    "Rainman can learn from this project's earlier sessions too, if you run"
    " `rainman ingest --transcripts` (adding --undo takes it back)."
)


def learn_after_hook(engine: Engine, hook: HookEvent) -> None:
    transcript = hook.agent_transcript if hook.kind == "subagent_stop" else hook.transcript
    if hook.visiting_from:
        nesting.relate(engine.env, hook.visiting_from)
        nesting.relate(Environment(hook.visiting_from, engine.now), engine.project.root)
        learner.expect_session(engine, transcript, hook.session_id, hook.host, hook.visiting_from)
    _learn_missed_sessions(engine)
    if hook.kind == "session_start":
        _catch_up(engine, hook)
    elif os.path.isfile(transcript):
        ended = hook.kind in ("session_end", "subagent_stop")
        _learn(engine, hook.host, transcript, hook.session_id, ended)
        if hook.kind == "stop":
            _report_unknown_format(engine, hook)
    elif hook.payload:
        _report(engine, hook.session_id, learner.learn_from_hook(engine, hook))


def _report_unknown_format(engine: Engine, hook: HookEvent) -> None:
    has_taught = load_state(engine, hook.session_id).last
    if not (has_taught or transcripts_of(hook.host).is_understood(hook.transcript)):
        words = f"a transcript of {TITLES[hook.host]} is in an unknown form, and taught nothing"
        faults.log("background:transcript", OSError(0, words))


def _catch_up(engine: Engine, hook: HookEvent) -> None:
    # Only in the first session: from then on, the earlier ones are those that it learned.
    is_first = notices.is_first_time(engine.env, "past-sessions")
    if is_first and transcripts_of(hook.host).has_past_sessions(engine.project, hook.session_id):
        notices.leave(engine.env, _OFFER)
    if hook.transcript:
        learner.expect_session(engine, hook.transcript, hook.session_id, hook.host)
    for state, is_over in learner.unread_sessions(engine):
        _learn(engine, state.host, state.transcript, state.session_id, is_over)


def _learn_missed_sessions(engine: Engine) -> None:
    openings: dict[str, Opening] = {}

    def transcripts() -> dict[str, str]:
        for sessions in map(transcripts_of, NAMES):
            found = {
                path: sessions.opening(path) for path in sessions.find(engine.project).transcripts
            }
            openings.update((path, opening) for path, opening in found.items() if opening)
        oldest_first = sorted(openings, key=lambda path: openings[path].time)
        return {openings[path].session_id: path for path in oldest_first}

    def learn(path: str, ended: bool) -> None:
        _learn(engine, openings[path].host, path, openings[path].session_id, ended)

    missed_sessions.catch_up(engine.env, transcripts, learn)


def _learn(engine: Engine, host: str, transcript: str, session_id: str, ended: bool) -> None:
    learned = learner.learn_session(engine, transcript, session_id, host=host, ended=ended)
    _report(engine, session_id, learned)


def _report(engine: Engine, session_id: str, learned: Learned) -> None:
    if learned.created:
        SessionLog(engine.env, session_id).record("learn", ids=list(learned.created))
    for notice in learned.notices:
        notices.leave(engine.env, notice.text)
    for fault in learned.faults[:3]:
        faults.log("background:extractor", fault)
