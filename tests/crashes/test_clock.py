"""A clock that is set back hides nothing, reveals nothing, and the latest word still wins."""

import time

import pytest

from rainman_core import service
from rainman_core.lifecycle import overview
from rainman_core.project.pause import set_paused
from rainman_core.project.traces import ForgottenTexts
from rainman_ingest.transcripts.learner import learn_session
from support.hooks import configure, fire
from support.memories import note, recalled, rule
from support.transcript import Transcript

HOUR = 3_600


@pytest.fixture
def set_back(clock, monkeypatch):
    def move(real=time.time):
        clock.advance(seconds=-HOUR)
        monkeypatch.setattr(time, "time", lambda: real() - HOUR)

    return move


@pytest.fixture
def say(engine, clock, tmp_path):
    """Returns what learns it."""

    def write(text):
        session = Transcript(engine.project.root, start=clock()).user(text).reply("Understood.")
        path = session.write(tmp_path / f"{session.session_id}.jsonl")
        clock.advance(seconds=20)
        return lambda: learn_session(engine, path, ended=True)

    return write


def test_memories_from_the_future_are_recalled_and_pushed(engine, set_back):
    configure(engine)
    memory = rule(engine, "Always use pnpm in this repository")
    engine.recall("pnpm")
    set_back()
    assert recalled(engine, "pnpm") == [memory.id]
    assert memory.content in fire(engine, "SessionStart", source="startup").context


def test_a_correction_wins_though_its_time_is_the_earlier(engine, set_back, say):
    note(engine, "The staging database runs on port 5432")
    rule(engine, "Always use tabs to indent")
    set_back()
    port = note(engine, "The staging database now runs on port 6543")
    say("From now on, never use tabs to indent.")()
    lessons = {memory.content for memory in engine.select() if memory.kind == "lesson"}
    assert lessons == {port.content, "From now on, never use tabs to indent."}


def test_nothing_is_learned_from_a_pause_in_which_the_clock_was_set_back(engine, set_back, say):
    set_paused(engine.env, True, everywhere=False)
    later = [say("Never mention the quokka merger.")]
    set_back()
    later.append(say("Never mention the wombat lawsuit."))
    set_paused(engine.env, False, everywhere=False)
    later.append(say("Always use pnpm in this repository."))
    for learn in later:
        learn()
    assert [memory.content for memory in engine.select()] == ["Always use pnpm in this repository."]


def test_what_is_forgotten_after_the_clock_was_set_back_is_blanked_in_rereading(
    engine, set_back, say
):
    say("Never mention the quokka merger to anyone.")()
    set_back()
    [learned] = [memory for memory in engine.select() if memory.form == "rule"]
    service.forget(engine, learned.id)
    assert "quokka" not in ForgottenTexts(engine.env).after(learned.timestamp).blank(
        learned.content
    )


def test_learning_goes_on_after_a_resume_under_a_fast_clock(engine, clock, say, tmp_path):
    configure(engine)
    set_paused(engine.env, True, everywhere=False)
    clock.advance(seconds=5 * HOUR)
    learn_the_secret = say("Never mention the quokka merger.")
    set_paused(engine.env, False, everywhere=False)
    clock.advance(seconds=-4 * HOUR)
    assert "clock that ran fast" in overview.status(engine)["problems"][0]
    session = Transcript(engine.project.root, start=clock())
    session.user("Always use pnpm in this repository.").reply("Understood.")
    path = session.write(tmp_path / f"{session.session_id}.jsonl")
    for event in ("UserPromptSubmit", "SessionEnd"):
        fire(engine, event, session=session.session_id, transcript_path=str(path))
        clock.advance(seconds=60)
    clock.advance(days=1)
    learn_the_secret()
    assert [memory.content for memory in engine.select()] == ["Always use pnpm in this repository."]
    assert overview.status(engine)["problems"] == []
