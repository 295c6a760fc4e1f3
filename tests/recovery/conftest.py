import pytest

from rainman_hooks.recovery import brief as recovery
from support.hooks import hook_event
from support.transcript import Transcript


@pytest.fixture(autouse=True)
def no_hurry(monkeypatch):
    monkeypatch.setattr(recovery, "_READING_SECONDS", 600)


@pytest.fixture
def session(clock):
    return Transcript(start=clock() - 600)


@pytest.fixture
def transcript(session, tmp_path):
    return tmp_path / f"{session.session_id}.jsonl"


@pytest.fixture
def brief(engine, session, transcript):
    def give(**fields):
        payload = {"session_id": session.session_id, "cwd": session.cwd}
        payload["transcript_path"] = str(session.write(transcript))
        return recovery.recovery_brief(engine, hook_event(**payload | fields))

    return give
