"""The worker's side of learning: which transcript to read, and whom to tell of what it gave."""

from __future__ import annotations

import os
from typing import Any

from rainman_core.engine import Engine
from rainman_core.project import notices
from rainman_core.project.activity import SessionLog
from rainman_core.system import faults
from rainman_core.system.untyped import as_text
from rainman_ingest.hosts.claude_code.folders import has_past_sessions
from rainman_ingest.transcripts import learner
from rainman_ingest.transcripts.findings import Learned

_OFFER = (
    "Rainman can learn from this project's earlier sessions too, if you run"
    " `rainman ingest --transcripts` (adding --undo takes it back)."
)


def learn_after_hook(engine: Engine, payload: dict[str, Any]) -> None:
    event, session_id = payload["hook_event_name"], as_text(payload.get("session_id"))
    field = "agent_transcript_path" if event == "SubagentStop" else "transcript_path"
    transcript = as_text(payload.get(field))
    if event == "SessionStart":
        # Only in the first session: from then on, the earlier ones are those that it learned.
        is_first = notices.is_first_time(engine.env, "past-sessions")
        if is_first and has_past_sessions(engine.project, session_id):
            notices.leave(engine.env, _OFFER)
        if transcript:
            learner.expect_session(engine, transcript, session_id)
        for path, unread_id, is_over in learner.unread_sessions(engine):
            _report(
                engine, unread_id, learner.learn_session(engine, path, unread_id, ended=is_over)
            )
    elif os.path.isfile(transcript):
        ended = event in ("SessionEnd", "SubagentStop")
        _report(
            engine, session_id, learner.learn_session(engine, transcript, session_id, ended=ended)
        )
    else:
        _report(engine, session_id, learner.learn_payload(engine, payload))


def _report(engine: Engine, session_id: str, learned: Learned) -> None:
    if learned.created:
        SessionLog(engine.env, session_id).record("learn", ids=list(learned.created))
    for notice in learned.notices:
        notices.leave(engine.env, notice.text)
    for fault in learned.faults[:3]:
        faults.log("background:extractor", fault)
