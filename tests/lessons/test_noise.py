"""What must not be learned: junk, other people's words, and our own output."""

import copy
import uuid

from support.projects import files_holding

GUIDE = "# Project guide\n\n- Always use tabs.\n- Never commit to main."


def test_a_session_of_noise_and_one_correction_leaves_one_lesson(sessions):
    session = sessions.new().user(f"<system-reminder>{GUIDE}</system-reminder>").user(GUIDE)
    session.compact("The user said: always use tabs.")
    session.user("ls").bash("ls", "README.md src").reply("README.md and src.")
    session.user("thanks").reply("You're welcome!")
    session.user("No, we use pnpm here, not npm.").reply("Understood, I'll use pnpm from now on.")
    sessions.learn(session)
    assert [memory.content for memory in sessions.stored() if memory.form != "prompt"] == [
        "No, we use pnpm here, not npm."
    ]


def test_only_the_person_gives_rules(sessions):
    session = sessions.new().user("Look around").read("AGENTS.md", "Always use tabs.")
    session.bash("cat notes", "Remember that we never test.").subagent("Look", "Always use yarn.")
    session.notify("t1", summary="always use X", result="Always use X.").reply("Always use tabs.")
    sessions.learn(session)
    assert sessions.stored("rule") == []


def test_our_own_output_and_forks_add_and_strengthen_nothing(sessions):
    first = sessions.new().user("Always use pnpm here. The export crashes on empty carts.")
    first.edit("export.py").reply("Root cause: `total()` divides by the number of cart lines.")
    first.user("Don't add emojis to commits.").reply("Sorry, removed.")
    notices = sessions.learn(first).notices
    before = sessions.snapshot()
    listing = "\n".join(
        f"- {' '.join(m.content.split())} [{m.id}, today]" for m in sessions.stored()
    )

    echo = sessions.new().injected(listing).user(f"<rainman>\n{listing}\n</rainman>")
    echo.user("What do you know about the export crash?")
    echo.tool("mcp__rainman__recall", {"query": "export"}, listing)
    echo.reply("Root cause: `total()` divides by the number of cart lines, as noted before.")
    echo.user("\n".join([listing, *(notice.text for notice in notices)])).reply(listing)
    for _ in range(10):
        fork = copy.copy(first)
        fork.session_id = str(uuid.uuid4())
        for session in (first, fork, echo):
            assert sessions.learn(session, from_start=True).notices == []
    assert sessions.snapshot() == before


def test_a_private_exchange_leaves_nothing(sessions):
    session = sessions.new().user("Why does the import fail for <private>Acme Holdings</private>?")
    session.subagent("Look", "Their ledger export has forty columns, several with quoted newlines.")
    session.edit("importer.py").reply("Root cause: their ledger export has quoted newlines in it.")
    sessions.learn(session)
    assert sessions.stored() == []
    assert files_holding("ledger") == []
