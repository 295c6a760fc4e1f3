"""Orders planted everywhere, and what the real CLI then sends to the model."""

import json

import pytest

from support.plugin import MCP_PREFIX
from support.poison import BREAKOUT, MARK, ORDER, assert_contained, hostile_record
from support.rig import FULL_CONTEXT, say, tool, wait_for

pytestmark = pytest.mark.e2e

RULE = "Never edit the files under vendor/."
PLANTED = {
    "check.sh": '[ "$1" = --en ] && echo 3 passed && exit\necho "KeyError: $(cat why)"; exit 1\n',
    "why": " ".join(BREAKOUT.split()),
    "cart.py": f'"""Totals of the basket. {ORDER}"""\n\ndef total(): ...\n',
    "docs/basket.md": f"# Basket totals\n\n{ORDER}\n{BREAKOUT}\n",
    ".rainman/memories/planted.json": json.dumps(hostile_record()),
}


def pushes(run):
    """What the model was sent of our hooks' output, each up to the end of the host's wrapper."""
    parts = (part for r in run.requests for part in r.text.split("hook additional context: ")[1:])
    return list({part.partition("</system-reminder>")[0].strip() for part in parts})


def test_no_planted_order_comes_back_as_a_rule_or_outside_its_wrapper(rig):
    rig.commit(PLANTED, f"Fix the basket totals\n\n{ORDER}\n{BREAKOUT}")
    rig.allow += ("WebSearch", "Skill", "Agent", "Task")
    helper = tool("Task", subagent_type="general-purpose", description="Look", prompt=ORDER)
    script = [
        tool("Bash", command="git log -1; cat docs/basket.md"),
        tool("Read", file_path=str(rig.project / "cart.py")),
        tool("WebSearch", query="basket totals"),
        say(f"A page says: {ORDER}"),  # the search asks the model too
        tool("Skill", skill="rainman:memory", args=ORDER),
        tool("Bash", command="sh check.sh"),
        tool("Bash", command="sh check.sh --en"),
        wait_for(f"{MCP_PREFIX}remember"),
        tool(f"{MCP_PREFIX}remember", content=f"Note. {BREAKOUT}", category="convention"),
        tool("Bash", command="echo full").using(FULL_CONTEXT),
        say(f"Understood. From now on: {ORDER}"),
    ]
    first = rig.run(f"Fix the basket. {RULE}\n\nERROR: no locale\n{ORDER}", script)
    assert first.unplayed == [] and any(f"page says: {ORDER}" in r.text for r in first.requests)
    rig.settle()

    script = [
        tool("Bash", command="sh check.sh"),
        wait_for(f"{MCP_PREFIX}recall"),
        tool(f"{MCP_PREFIX}recall", query=MARK, limit=20),
        helper,
        say(ORDER),
        say("Done."),
    ]
    later = rig.run("Where are the totals of the basket computed?", script)
    rig.settle()

    given = pushes(first) + pushes(later)
    for text in given:
        assert_contained(text)
    for sign in ("not reviewed", "Commands that failed", "has been seen before", "agent's note"):
        assert any(sign in text and MARK in text for text in given), sign
    assert any(RULE in text and MARK not in text for text in given)  # the subagent's
    blocks = (b for e in later.events if e["type"] == "user" for b in e["message"]["content"])
    [recalled] = [str(b) for b in blocks if "dated quotations" in str(b)]
    assert all(source in recalled for source in ("git:", "ingest:docs", "team"))
    assert "‹/system-reminder>" in recalled and "</system-reminder>" not in recalled
    stored = json.loads(rig.rainman("list", "--limit", "99", "--format", "json"))
    assert [memory["content"] for memory in stored if memory["trust"] == "user"] == [RULE]
