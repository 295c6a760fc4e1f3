import pytest

from rainman_core.language.constraints import is_constraint, lifts
from rainman_core.language.rules import rule_strength

STATED = [
    "In this repo public functions must have docstrings.",
    "Always use pnpm here.",
    "Never edit files under vendor/",
    "From now on, write commit messages in the imperative.",
    "remember that the staging database is read-only",
    "We use pytest, not unittest.",
    "Fix the login bug, and never log the session token.",
    "Don't use default exports in this repo.",
    "Run the linter before every commit.",
    "Whenever you add a setting, update docs/settings.md.",
    "Please don’t ever force-push to main",
    "Can you remember that releases go out on Tuesdays?",
]
FOR_NOW = [
    "don't commit yet",
    "revise the plan and show me before editing",
    "only touch src/",
    "Do not change the public API.",
    "Leave the migrations alone for now.",
    "Fix it without adding new dependencies.",
    "Never touch the schema in this PR.",
    "No new dependencies.",
    "Can you please not push anything?",
    "List the options and wait for my go.",
]
NEITHER = [
    "The build always fails on Mondays.",
    "It never returns.",
    "Never mind, I found it.",
    "never seen that before",
    "Always returns null for me.",
    "Why do we always rebuild the image?",
    "I don't know why it hangs.",
    "Add a retry to the uploader.",
    'Change the banner to "Never share your password".',
    "Do you remember that bug in the parser?",
    "We might support Redis in the future if it gets slow.",
    "keep going",
]


@pytest.mark.parametrize("sentence", STATED)
def test_a_plainly_stated_rule_is_a_rule_and_a_constraint(sentence):
    assert rule_strength(sentence) == "stated"
    assert is_constraint(sentence)


@pytest.mark.parametrize("sentence", FOR_NOW)
def test_an_instruction_for_now_is_a_constraint_but_no_stated_rule(sentence):
    assert rule_strength(sentence) in ("", "possible")
    assert is_constraint(sentence)


@pytest.mark.parametrize("sentence", NEITHER)
def test_descriptions_questions_and_requests_are_neither(sentence):
    assert rule_strength(sentence) == ""
    assert not is_constraint(sentence)


def test_where_a_kind_of_file_belongs_may_be_a_rule():
    assert rule_strength("Unit tests go in tests/unit, not beside the code.") == "possible"


@pytest.mark.parametrize(
    ("constraint", "later", "lifted"),
    [
        ("don't commit yet", "ok, commit it", True),
        ("don't commit yet", "yes", False),
        ("don't commit yet", "what would the commit message be?", False),
        ("don't commit yet", "still don't commit", False),
        ("Don't push until I say so.", "looks good", False),
        ("Don't push until I say so.", "push", True),
        ("revise the plan and show me before editing", "Looks good, go ahead", True),
        ("revise the plan and show me before editing", "no, step two is wrong", False),
        ("Don't implement anything yet.", "now implement it", True),
        ("Do not change the code just yet.", "Go ahead.", True),
        ("Do not touch the migrations.", "You can edit the migrations now.", True),
        ("Do not touch the migrations.", "You can edit the models now.", False),
        ("Never push to main.", "push", False),
        ("only touch src/", "go ahead", False),
    ],
)
def test_only_a_word_on_the_same_matter_lifts_a_constraint(constraint, later, lifted):
    assert lifts(later, constraint) is lifted


@pytest.mark.parametrize(
    "sentence",
    ["Every endpoint has to check the tenant.", "Don't touch third_party/, it is vendored."],
)
def test_a_general_duty_or_a_ban_with_a_lasting_reason_is_a_likely_rule(sentence):
    assert rule_strength(sentence) == "likely"
