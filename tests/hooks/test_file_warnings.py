"""A file's warning is what the file does not show, and comes when its part is touched."""

import pytest

from rainman_core.memory import Memory
from support.hooks import fire

FILLER = "".join(f"def step_{n}():\n    return {n}\n\n\n" for n in range(100))
CODE = f"def round_fee(x):\n    return x // 1\n\n\n{FILLER}"
REASON = "round_fee must truncate, because the bank's contract forbids rounding up"


@pytest.fixture
def touch(engine, repo):
    (repo / "pay.py").write_text(CODE)

    def run(tool, **given):
        given["file_path"] = str(repo / "pay.py")
        return fire(engine, "PostToolUse", tool_name=tool, tool_input=given).context

    return run


def warn(engine, text, **fields):
    engine.add(Memory(text, category="decision", file_refs=["pay.py"], **fields))


@pytest.mark.parametrize(
    ("tool", "given"), [("Read", {"offset": 1, "limit": 9}), ("Edit", {"new_string": "x // 1"})]
)
def test_a_warning_waits_for_the_part_that_it_names(engine, touch, tool, given):
    warn(engine, REASON)
    assert touch("Read") == touch("Read", offset=50, limit=20) == ""
    assert touch("Edit", new_string="return 2\n") == ""
    assert REASON in touch(tool, **given)


def test_a_warning_that_names_no_part_is_about_the_whole_file(engine, touch):
    warn(engine, "The bank audits every change to this module")
    assert "audits" in touch("Read")


def test_what_a_comment_already_says_is_not_repeated(engine, touch, repo):
    warn(engine, REASON)
    (repo / "pay.py").write_text(f"# {REASON}\n{CODE}")
    assert touch("Read", limit=9) == ""


@pytest.mark.parametrize("form", ["card", "cause", "recurrence", "dead_end"])
def test_an_old_incident_is_no_warning(engine, touch, form):
    warn(engine, "Lint once failed here, and was fixed", form=form, trust="observed")
    assert touch("Read", limit=9) == ""
