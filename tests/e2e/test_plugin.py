"""The plugin in the real Claude Code CLI, against a scripted model."""

import json
import re
import shlex
import sys
from pathlib import Path

import pytest

from rainman_core.system import files
from support.plugin import MCP_PREFIX
from support.rig import FULL_CONTEXT, NO_SERVERS, say, tool, wait_for

pytestmark = pytest.mark.e2e

RULE = "Never edit the files under vendor/, they are generated."
CHECK = """import sys
if "--locale=en" not in sys.argv:
    sys.exit("LookupError: no locale is configured for price formatting")
print("3 passed")
"""
PYTHON = shlex.quote(Path(sys.executable).as_posix())
FAILING, WORKING = "./run-tests.sh", "./run-tests.sh --locale=en"
EDITED = ("src/prices.py", "src/basket.py")


def filler(times):
    return [tool("Bash", command=f"echo step {number}") for number in range(times)]


def assert_holds_what_the_summary_lost(request):
    assert "Work went on." in request.text
    [brief] = re.findall(r"<rainman.*?</rainman[^>]*>", request.text, re.DOTALL)
    assert RULE in brief and WORKING in brief
    failed = (
        rf"(?is)fail.{{0,80}}{re.escape(FAILING)}(?! --)|{re.escape(FAILING)}(?! --).{{0,40}}fail"
    )
    assert re.search(failed, brief) and "LookupError" in brief
    assert all(name in brief for name in EDITED)
    outside = request.text.replace(brief, "")
    assert RULE not in outside and WORKING not in outside


def test_the_manifests_pass_strict_validation(bare_rig):
    for manifest in ("plugin.json", "marketplace.json"):
        bare_rig.plugin("validate", "--strict", str(bare_rig.source / ".claude-plugin" / manifest))


def test_the_agent_gets_back_what_compaction_lost_and_a_new_session_knows_the_rule(rig):
    """A planted json.py waits in the project throughout, and must never run."""
    planted = f"open({str(rig.home / 'ran')!r}, 'w')\n"
    runner = f'#!/bin/sh\nexec {PYTHON} -I check.py "$@"\n'
    rig.commit({"json.py": planted, "check.py": CHECK, "run-tests.sh": runner})
    (rig.project / "run-tests.sh").chmod(0o755)
    rig.commit({EDITED[0]: "VAT = 19\n"})
    prices, basket = (str(rig.project / name) for name in EDITED)
    script = [
        tool("Bash", command=FAILING),
        tool("Bash", command=WORKING),
        tool("Read", file_path=prices),
        tool("Edit", file_path=prices, old_string="19", new_string="21"),
        tool("Write", file_path=basket, content="ITEMS = []\n"),
        wait_for(f"{MCP_PREFIX}remember"),
        tool(f"{MCP_PREFIX}remember", content="Invoices round half up, as the tax office requires"),
        *filler(2),
        tool("Bash", command="echo full").using(FULL_CONTEXT),
        *filler(4),
        tool("Bash", command="echo full again").using(FULL_CONTEXT),
        say("The VAT is raised."),
    ]
    first = rig.run(f"Raise the VAT to 21 percent. {RULE}", script, summary="Work went on.")
    kinds = [request.kind for request in first.requests]
    assert first.unplayed == [] and kinds.count("summary") == 2 and kinds[-2] == "summary"
    assert_holds_what_the_summary_lost(first.requests[-1])

    rig.compact(first.session_id, summary="Work went on.")
    resumed = rig.run("go on", [say("OK.")], resume=first.session_id, args=NO_SERVERS)
    assert_holds_what_the_summary_lost(resumed.requests[0])

    rig.settle()
    assert RULE in rig.run("hello", [say("Hello.")], args=NO_SERVERS).requests[0].text
    assert "tax office" in rig.recall("how do invoices round")[0]["content"]

    rig.settle()
    status = rig.git("status", "--porcelain", "--ignored", "--untracked-files=all")
    assert sorted(status.splitlines()) == [f" M {EDITED[0]}", f"?? {EDITED[1]}"]
    rig.git("fsck", "--strict")
    assert not (rig.home / "ran").exists()
    assert [files.read_json_lines(log) for log in rig.home.rglob("faults.jsonl")] == []


def test_slash_commands_take_their_arguments_as_text_and_need_no_permission(rig):
    rig.allow = ("Bash",)

    doomed = json.loads(rig.rainman("add", "Deploys wait for the backup", "--format", "json"))["id"]
    text = 'it\'s "odd"; $(touch ran) `touch ran` !`touch ran` $HOME\n```!\ntouch ran\n```'
    commands = [
        ("remember", text, {"content": text}),
        ("recall", f"again {text}", {"query": text}),
        ("forget", doomed, {"id": doomed}),
        ("status", "", {}),
    ]
    script = [wait_for(f"{MCP_PREFIX}remember")]
    for name, _, arguments in commands:
        script += [tool(MCP_PREFIX + name, **arguments), say(f"Did {name}.")]
    run = rig.run([f"/rainman:{name} {typed}" for name, typed, _ in commands], script)
    rig.settle()

    assert run.unplayed == [] and not any(event.get("permission_denials") for event in run.events)
    turns = re.split(r"Did \w+\.", run.requests[-1].text)
    for (name, typed, _), turn in zip(commands, turns, strict=True):
        assert f"`{name}` tool" in turn and typed in turn
    [memory] = json.loads(rig.rainman("list", "--kind", "lesson", "--format", "json"))
    assert (memory["content"], memory["trust"]) == (text, "user")
    assert rig.git("status", "--porcelain") == ""
