"""On a busy machine the recovery brief is ready beforehand, or comes late. It is not lost."""

from contextlib import contextmanager
from functools import partial
from unittest.mock import patch

import pytest

from support.hooks import configure, fire
from support.projects import files_holding
from support.transcript import Transcript

LIMIT = "Don't commit anything until I have seen the diff."


class Deadline(BaseException):
    """Ends a hook as its watchdog would, with nothing said."""


@contextmanager
def too_busy():
    with patch("rainman_hooks.recovery.brief.recovery_brief", side_effect=Deadline):
        yield


@pytest.fixture
def session(repo, clock):
    return Transcript(repo, "s1", start=clock() - 60).user(LIMIT).reply("Understood.")


@pytest.fixture
def hook(engine, session, tmp_path):
    def run(event, **fields):
        path = str(session.write(tmp_path / "s1.jsonl"))
        return fire(engine, event, transcript_path=path, **fields).context

    configure(engine)
    return run


def test_a_brief_prepared_during_the_summary_needs_no_building_and_comes_once(hook, session):
    hook("PreCompact")
    session.compact()
    with too_busy():
        assert LIMIT in hook("SessionStart", source="compact")
    assert hook("PostToolUse", tool_name="Read") == ""


def test_a_prepared_brief_is_not_used_once_the_conversation_has_gone_on(hook, session):
    hook("PreCompact")
    session.user("Don't touch the invoices.")
    assert "invoices" in hook("SessionStart", source="compact")


def test_a_brief_that_missed_the_deadline_comes_later_to_that_agent_alone(hook):
    after_a_call = partial(hook, "PostToolUse", tool_name="Read")
    with too_busy(), pytest.raises(Deadline):
        hook("SessionStart", source="compact")
    assert after_a_call() == ""  # this one sets the worker to it
    assert after_a_call(agent_id="a") == after_a_call(session="s2") == ""
    assert LIMIT in after_a_call()
    assert after_a_call() == after_a_call() == ""


def test_with_learning_off_no_brief_is_prepared(engine, hook):
    configure(engine, learn=False)
    hook("PreCompact")
    assert files_holding("seen the diff") == []
