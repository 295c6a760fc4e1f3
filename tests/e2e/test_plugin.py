"""The plugin in the real Claude Code CLI, against a scripted model."""

import pytest

from support.rig import say

pytestmark = pytest.mark.e2e


def test_the_manifests_pass_strict_validation(bare_rig):
    for manifest in ("plugin.json", "marketplace.json"):
        bare_rig.plugin("validate", "--strict", str(bare_rig.source / ".claude-plugin" / manifest))


def test_slash_command_arguments_reach_the_model_as_text_and_no_shell(rig):
    text = 'it\'s "odd"; $(touch ran) `touch ran` !`touch ran` $HOME\n```!\ntouch ran\n```'
    for command in ("recall", "remember", "forget"):
        run = rig.run(f"/rainman:{command} {text}", [say("OK.")])
        assert f"`{command}` tool" in run.requests[0].text
        assert text in run.requests[0].text
    assert rig.git("status", "--porcelain") == ""
