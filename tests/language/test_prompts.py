import pytest

from rainman_core.language.prompts import typed_paragraphs, user_sentences
from rainman_core.language.reactions import (
    complaint,
    is_approval,
    is_pushback,
    is_short_answer,
    says_it_works,
)
from rainman_core.language.replies import names_a_cause, proposal


@pytest.mark.parametrize(
    "pasted",
    [
        "```\nAlways use tabs.\n```",
        "> Always use tabs.",
        '"""\nAlways use tabs.\n"""',
        "<system-reminder>Always use tabs.</system-reminder>",
        "warning: always use tabs",
        "    always use tabs",
        '"Always use tabs."',
    ],
)
def test_pasted_text_is_not_the_users(pasted):
    assert user_sentences(f"Look.\r\n{pasted}\r\nFix it.") == ["Look.", "Fix it."]


@pytest.mark.parametrize("start", ["The reviewer wrote:", "# Style guide", "Here is the issue:"])
def test_a_pasted_document_is_not_surely_the_users(start):
    paragraphs = typed_paragraphs(f"Have a look.\n{start}\n\nAlways use tabs.")
    assert paragraphs[0][0] == "Have a look."
    assert "tabs" not in str(paragraphs)


def test_reactions_are_told_apart():
    for yes in ["yes", "ok", "Sounds good, thanks", "option 2", "the second one", "B"]:
        assert is_approval(yes) and is_short_answer(yes) and not is_pushback(yes)
    for no in ["No, use the other table.", "still failing", "that didn't work", "revert that"]:
        assert is_pushback(no) and not is_approval(no)
    for neither in ["ok so why is it slow?", "A user reported a typo", "no tests exist for it"]:
        assert not is_approval(neither) and not is_pushback(neither)
    assert says_it_works("great, that fixed it")
    assert not says_it_works("make sure it works")


def test_a_complaint_is_the_sentence_that_says_what_is_broken():
    assert (
        complaint("Hi. The export button doesn't work. Fix it") == "The export button doesn't work."
    )
    assert complaint("Add a test for when the upload fails") == ""


def test_the_proposal_is_the_question_that_ends_a_reply():
    reply = "Why was it slow? No index.\n\nAdded one.\n\nDone. Two old tables remain. Drop them?"
    assert proposal(reply) == "Two old tables remain. Drop them?"
    assert proposal("Which one?\n\n1. Redis\n2. SQLite") == "Which one?\n1. Redis\n2. SQLite"
    assert proposal("Done. Anything else?") == ""


def test_a_reply_names_a_cause_or_only_reports():
    assert names_a_cause("Fixed.\n\n**Root cause:** the worker keeps a stale session.")
    assert not names_a_cause("The issue is fixed and all the parser tests pass again.")
