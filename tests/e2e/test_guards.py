"""Guards in the real Claude Code CLI."""

import json

import pytest

from support.plugin import hook_replies
from support.rig import NO_SERVERS, say, tool

pytestmark = pytest.mark.e2e

HOOKS = "Never use `git commit --no-verify`."
GENERATED = "Do not edit anything under generated/, the schema makes it."
COMMIT = "git -c user.name=A -c user.email=a@example.com commit --allow-empty"


def test_a_commit_and_an_edit_are_stopped_before_they_run(rig):
    rig.commit({"generated/api.ts": "export const a = 1\n"})
    hooks, generated = (
        json.loads(rig.rainman("add", "-c", "convention", words, "-F", "json"))["id"]
        for words in (HOOKS, GENERATED)
    )
    rig.rainman("guard", generated)
    rig.run(f"/rainman:guard {hooks}", [say("No.")], args=NO_SERVERS, scripted=True)
    assert "proposed" in rig.rainman("guard")  # a script is no person
    typed = rig.run(f"/rainman:guard {hooks}", [say("It is on.")], args=NO_SERVERS)
    assert "On: `git commit --no-verify`" in hook_replies(typed, "UserPromptSubmit")[0]

    path = str(rig.project / "generated" / "api.ts")
    skipping = tool("Bash", command=f"cd generated && {COMMIT} --no-verify -m Skipped")
    script = [
        skipping,
        skipping,
        tool("Read", file_path=path),
        tool("Edit", file_path=path, old_string="1", new_string="2"),
        tool("Bash", command=f"{COMMIT} -m 'Do without --no-verify'"),
        say("Done."),
    ]
    run = rig.run("Commit this", script, args=NO_SERVERS)
    replies = [json.loads(each)["hookSpecificOutput"] for each in hook_replies(run, "PreToolUse")]
    assert [reply["permissionDecision"] for reply in replies] == ["deny", "ask", "deny"]
    assert f"has turned on: “{HOOKS}”" in run.requests[1].text
    assert f"has turned on: “{GENERATED}”" in run.requests[4].text
    assert rig.git("log", "--format=%s", "-2") == "Do without --no-verify\nAdd files\n"
    shown = rig.transcript(run.session_id).read_text("utf-8")
    assert "hook_system_message" in shown and f"If wrong: /rainman:guard off {hooks}" in shown
    assert "If wrong" not in run.requests[-1].text
    assert (rig.project / "generated" / "api.ts").read_text() == "export const a = 1\n"
    rig.settle()
    assert rig.rainman("log").count("a guard ") == 3
    kept = json.loads(rig.rainman("export"))
    assert {each["id"] for each in kept if each["kind"] == "lesson"} == {hooks, generated}
