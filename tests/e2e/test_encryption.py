"""An encrypted home in the real CLI, with its key away for one session."""

import pytest

from support.encrypted import leaks
from support.plugin import MCP_PREFIX, hook_replies
from support.rig import say, tool

pytestmark = pytest.mark.e2e


def test_a_session_without_the_key_is_told_once_and_is_learned_when_it_is_back(rig, tmp_path):
    key, away = tmp_path / "key", tmp_path / "away"
    rig.rainman("encrypt", "--key-file", str(key))
    rig.rainman("add", "The aardvark warehouse closes on Wednesdays")
    key.rename(away)
    without = rig.run("From now on, always use pistachio for spreadsheets.", [say("I will.")])
    rig.settle()
    said = [r for e in ("SessionStart", "UserPromptSubmit") for r in hook_replies(without, e)]
    assert len(said) == 1 and "Rainman is off" in said[0] and "cannot be read" in said[0]
    assert "<rainman>" not in without.requests[0].text

    away.rename(key)
    back = rig.run("Hello", [tool(MCP_PREFIX + "recall", query="warehouse"), say("Hello.")])
    rig.settle()
    assert "closes on Wednesdays" in back.requests[-1].text
    assert "pistachio" in rig.rainman("list", "-c", "convention")
    data, index = (next(rig.home.rglob(name)) for name in ("encryption.json", "projects/*.sealed"))
    for folder in (data.parent, index.parents[1]):
        assert leaks(["aardvark", "pistachio", "spreadsheets", "my app"], folder) == []
