"""An error that one session fixed comes back in another, in the real CLI."""

import shlex
import sys
from pathlib import Path

import pytest

from support.plugin import hook_replies
from support.rig import NO_SERVERS, say, tool

pytestmark = pytest.mark.e2e

PYTHON = shlex.quote(Path(sys.executable).as_posix())
CART = 'def total(row):\n    return row["net"] * RATES[row["currency"]]\n\n\nRATES = {"EUR": 1}\n'
TEST = 'from cart import total\n\n\ndef test_total():\n    assert total({"net": 3}) == 3\n'
FIX = 'row.get("currency", "EUR")'


def test_the_fix_arrives_with_the_error_in_another_worktree(rig):
    rig.commit({"cart.py": CART, "test_cart.py": TEST, ".gitignore": "__pycache__\n"})
    cart, check = str(rig.project / "cart.py"), f"{PYTHON} -B -m pytest test_cart.py"
    rig.run(
        "Get the tests passing",
        [
            tool("Bash", command=check),
            tool("Read", file_path=cart),
            tool("Edit", file_path=cart, old_string='"EUR": 1', new_string='"EUR": 1, None: 1'),
            tool("Bash", command=check),
            tool("Edit", file_path=cart, old_string='row["currency"]', new_string=FIX),
            tool("Bash", command=check),
            say("They pass."),
        ],
        args=NO_SERVERS,
    )
    rig.settle()

    worktree = rig.project.with_name("hotfix")
    rig.git("worktree", "add", "--quiet", "-b", "hotfix", str(worktree))
    (worktree / "cart.py").write_text("# Prices\n\n\n" + CART)
    (worktree / "other.py").write_text('{}["discount"]\n')
    rig.project = worktree
    later = rig.run(
        "Carry on",
        [
            tool("Bash", command=f"{PYTHON} other.py"),
            tool("Bash", command=f"cd . && CI=1 {PYTHON} -m pytest -q 2>&1 | tail -30"),
            say("I see."),
        ],
        args=NO_SERVERS,
    )
    _, after_other_error, after_same_error = (request.text for request in later.requests)
    assert "KeyError: 'discount'" in after_other_error
    assert FIX not in after_other_error
    assert hook_replies(later, "PostToolUseFailure") == []
    assert FIX in after_same_error
    assert "Did not work: edited cart.py" in after_same_error

    # A failure that no pipe hides has a hook of its own. The user is told, and the model is not.
    rig.settle()
    script = [tool("Bash", command=check), say("I see."), say("It did not."), say("See above.")]
    last = rig.run(["Run it", "/rainman:wrong", "/rainman:status"], script, args=NO_SERVERS)
    lines = rig.transcript(last.session_id).read_text("utf-8").splitlines()
    shown = "".join(line for line in lines if '"hook_system_message"' in line)
    for words in ("If wrong: /rainman:wrong", "is archived", "You called a memory wrong: once"):
        assert words in shown and words not in last.requests[-1].text
    assert "is wrong. Ignore it." in last.requests[-1].text
