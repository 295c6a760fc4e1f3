"""What one developer shares reaches another's agent through a git remote, in the real CLI."""

import pytest

from support.devices import Device
from support.projects import git
from support.rig import NO_SERVERS, say

pytestmark = pytest.mark.e2e

DECISION = (
    "We chose Zanzibar tokens over session cookies for the partner gateway, to allow revoking"
)


def test_a_session_fetches_in_the_background_and_the_next_prompt_gets_it(rig, tmp_path):
    host = tmp_path / "host.git"
    git(tmp_path, "init", "-q", "--bare", host)
    teammate = Device(tmp_path, "teammate").join(host, "team")
    teammate.add(DECISION, category="decision")
    teammate.sync()
    rig.rainman("remote", "add", str(host), "shop")

    rig.run("Hello", [say("Hello.")], args=NO_SERVERS)
    rig.settle()
    question = "Why does the partner gateway use Zanzibar tokens instead of session cookies?"
    (request,) = rig.run(question, [say("To allow revoking.")], args=NO_SERVERS).requests
    line = next(line for line in request.text.splitlines() if DECISION in line)
    assert "teammate" in line and "not reviewed" in line
    assert git(rig.project, "status", "--porcelain") == ""
