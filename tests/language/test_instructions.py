import pytest

from rainman_core.language.constraints import lifts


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
        ("always run ruff format before committing", "no need to run ruff format anymore", True),
        ("Always use pnpm.", "From now on use yarn.", True),
        ("Always use pnpm.", "In web/, always use yarn.", False),
        ("only touch src/", "go ahead", False),
    ],
)
def test_only_a_word_on_the_same_matter_lifts_a_constraint(constraint, later, lifted):
    assert lifts(later, constraint) is lifted
