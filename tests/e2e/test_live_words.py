"""In the real CLI, only what a person said, and did not take back, opens their next session."""

import json

import pytest

from support.rig import NO_SERVERS, say

pytestmark = pytest.mark.e2e


def next_session_hears(rig):
    rig.settle()
    return rig.run("Hello", [say("Hi.")], args=NO_SERVERS).requests[0].text


def test_a_scripts_prompt_governs_no_later_session(rig):
    rig.run("Always use pnpm in this repo.", [say("OK.")], args=NO_SERVERS)
    ticket = "Classify this ticket. Never edit any files."
    rig.run(ticket, [say("A bug.")], args=NO_SERVERS, scripted=True)
    heard = next_session_hears(rig)
    assert "Always use pnpm" in heard and "Never edit any files" not in heard


def test_a_rewound_rule_is_gone_and_the_one_that_it_replaced_returns(rig):
    session = rig.run("Always use pnpm in this repo.", [say("OK.")], args=NO_SERVERS).session_id
    records = map(json.loads, rig.transcript(session).read_text(encoding="utf-8").splitlines())
    reply = [record["uuid"] for record in records if record["type"] == "assistant"][-1]
    change = "From now on always use yarn in this repo, not pnpm."
    rig.run(change, [say("OK.")], resume=session, args=NO_SERVERS)
    assert "use yarn" in next_session_hears(rig)
    rig.run("Go on", [say("OK.")], resume=session, args=(*NO_SERVERS, "--resume-session-at", reply))
    heard = next_session_hears(rig)
    assert "Always use pnpm" in heard and "use yarn" not in heard
