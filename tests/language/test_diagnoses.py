import pytest

from rainman_core.language.diagnoses import cause, diagnosis

WHY = "The worker keeps a stale `Session` after the pool recycles its connection."


@pytest.mark.parametrize(
    "reply",
    [
        f"Fixed.\n\n## Root cause\n\n{WHY}\n\n## Fix\n\nOpened one per job.",
        f"Fixed.\n\n**What went wrong:** {WHY}\n\n**Fix:** opened one per job.",
        f"Root cause: {WHY} Let me open one per job.",
    ],
)
def test_an_announced_cause_is_quoted_without_the_fix(reply):
    found = diagnosis(reply)
    assert found.text.endswith(WHY)
    assert found.announced and not found.hedged


def test_a_guess_is_marked_as_one():
    assert diagnosis("The issue is probably that the proxy strips the auth header.").hedged


@pytest.mark.parametrize(
    "reply",
    ["The issue is fixed and all the parser tests pass again.", "Found it.", "Added the flag."],
)
def test_a_reply_that_explains_nothing_has_no_cause(reply):
    assert cause(reply) == ""
