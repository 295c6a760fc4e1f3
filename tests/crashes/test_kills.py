"""A few of the kills of `eval.crashes`, each at a fixed moment that leaves work half done."""

import os
from unittest.mock import patch

import pytest

from eval.crashes import replace_in_place
from eval.support.crash_scenes import SCENES, rainman
from eval.support.kills import Stage
from rainman_core import service
from rainman_core.forget import places
from rainman_core.system.errors import StoreError
from support.hooks import configure, fire
from support.memories import note
from support.projects import files_holding

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork"),
    pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning"),
]
SECRET = "The aardvark account is overdrawn"


@pytest.mark.parametrize(
    ("scene", "moments"),  # the step, and the fsync before which it dies
    [
        ("add", [(0, 1), (1, 0), (3, 1)]),
        ("learn", [(1, 0), (1, 1)]),
        ("forget", [(1, 3)]),
    ],
)
def test_a_kill_loses_and_doubles_nothing_and_the_work_can_be_done_again(home, scene, moments):
    stage = Stage(home, SCENES[scene])
    for moment in moments:
        outcome = stage.kill_at_sync(*moment)
        assert outcome.landed and outcome.faults == []


def test_the_check_notices_a_journal_that_is_rewritten_in_place(home):
    stage = Stage(home, SCENES["compaction"])
    assert stage.kill_at_sync(0, 2).faults == []
    with patch("rainman_core.system.files.replace", replace_in_place):
        assert stage.kill_at_sync(0, 2).faults[0].startswith("lost")


@pytest.fixture
def half_forgotten(engine):
    configure(engine)
    memory = note(engine, SECRET)
    with (
        patch.object(places, "erase_in_journal", side_effect=OSError),
        pytest.raises(StoreError),
    ):
        service.forget(engine, memory.id)
    assert not engine.find(memory.id) and files_holding("aardvark")


def test_the_next_session_finishes_a_forget_that_was_cut_short(engine, half_forgotten):
    fire(engine, "SessionStart", source="startup")
    assert files_holding("aardvark") == []


def test_so_does_the_next_sync(repo, tmp_path, half_forgotten):
    (tmp_path / "remote").mkdir()
    rainman(repo, "remote", "add", tmp_path / "remote", "shop", "--personal")
    rainman(repo, "sync")
    assert files_holding("aardvark") == []


def test_but_not_if_the_text_has_been_added_again(engine, clock, half_forgotten):
    clock.advance(seconds=1)
    again = note(engine, SECRET)
    fire(engine, "SessionStart", source="startup")
    assert engine.get(again.id).content == SECRET
