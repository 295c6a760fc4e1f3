"""A correction, a pin and a draft runbook, from one session to the next in the real CLI."""

import json
import re

import pytest

from support.rig import say, tool

pytestmark = pytest.mark.e2e

OLD = "The staging database listens on port 5432"
NEW = "The staging database now listens on port 5433."
LIMIT = "Avatar uploads are limited to 20 megabytes"
PINNED = "The office VPN drops every hour"
RELEASE = ["git commit --allow-empty -m Release", "git tag v1.0", "git push --tags origin"]


def pushed(run):
    return "\n".join(re.findall(r"<rainman>.*?</rainman>", run.requests[0].text, re.DOTALL))


def test_what_one_session_corrects_and_works_out_is_what_the_next_is_told(rig):
    rig.git("init", "--quiet", "--bare", str(rig.home / "origin.git"))
    rig.git("remote", "add", "origin", str(rig.home / "origin.git"))
    rig.git("config", "user.name", "Dev")
    rig.git("config", "user.email", "dev@example.com")
    rig.rainman("add", OLD)
    rig.rainman("add", LIMIT)
    rig.rainman("add", "--pin", PINNED)

    steps = [tool("Bash", command=command) for command in RELEASE]
    first = rig.run(f"{NEW} Cut a release.", [*steps, say(f"Released. {LIMIT}, as before.")])
    assert OLD in pushed(first)
    rig.run("no, it's 50", [say("I see.")], resume=first.session_id)
    rig.settle()

    later = pushed(rig.run("Which port does the staging database listen on?", [say("Let me see.")]))
    assert NEW in later and "5432" not in later and PINNED in later
    assert "git tag v1.0" in rig.rainman("recall", "steps for releasing", "--format", "plain")
    waiting = json.loads(rig.rainman("review", "list", "--format", "json"))
    assert [item["subject"] for item in waiting] == ["supersede", "runbook"]
    assert waiting[0]["memory"]["content"] == LIMIT
    assert waiting[0]["other"]["content"].startswith("no, it's 50")
