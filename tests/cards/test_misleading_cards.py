"""Cards that would send a later session the wrong way, or say nothing."""

import pytest

from support.troubles import GREEN, red

LINT_ERROR = "src/cart.js:4:1: error: Unexpected console statement"


def test_a_fix_rewritten_after_the_pass_is_no_longer_verified(sessions):
    session = sessions.start().bash("pytest", red(), 1)
    session.edit("setup.cfg", "[app]", "[app]\ncurrency = none").bash("pytest", GREEN)
    [card] = sessions.cards_from(session.edit("setup.cfg", "currency = none", "currency = EUR"))
    assert card.provisional
    assert "Fix (not verified)" in card.content
    assert "then edited setup.cfg (`currency = none` → `currency = EUR`)" in card.content


def test_an_edit_beside_the_fix_leaves_it_verified(sessions):
    session = sessions.start().bash("pytest", red(), 1)
    session.edit("setup.cfg", "[app]", "[app]\ncurrency = EUR").bash("pytest", GREEN)
    session.edit("setup.cfg", "currency = EUR", "currency = EUR\nlocale = de")
    assert not sessions.cards_from(session)[0].provisional


def test_a_piped_fixer_that_still_reports_errors_verifies_nothing(sessions):
    session = sessions.start().bash("eslint src", LINT_ERROR, 1)
    session.edit("eslint.config.js", "semi: 1", "semi: 0")
    cards = sessions.cards_from(session.bash("eslint --fix src | tail -3", LINT_ERROR))
    assert all(card.provisional for card in cards)


@pytest.mark.parametrize(
    "script",
    [
        "foreach ($p in $all) { [IO.File]::WriteAllText((Join-Path $p 'a'), 'b') }",
        "foreach ($p in $all) { Set-Content -Path $p -Value $text -Encoding ascii }",
    ],
)
def test_pieces_of_a_powershell_script_are_not_quoted_as_the_fix(sessions, script):
    session = sessions.start().bash("pytest", red(), 1).bash(script, tool="PowerShell")
    assert sessions.cards_from(session.bash("pytest", GREEN)) == []


def test_a_push_that_needed_a_pull_makes_no_card(sessions):
    session = sessions.start().bash("git push", " ! [rejected] dev -> dev (non-fast-forward)", 1)
    assert sessions.cards_from(session.bash("git pull", "").bash("git push", "")) == []


def test_a_wrong_name_given_to_gh_makes_no_card(sessions):
    session = sessions.start().bash("gh api graphql -f o=acme", "error: Not Found (HTTP 404)", 1)
    assert sessions.cards_from(session.bash("gh api graphql -f o=shop-team", "{}")) == []


def test_a_lint_warning_silenced_at_once_makes_no_card(sessions):
    session = sessions.start().bash("eslint src", LINT_ERROR, 1)
    session.edit("src/cart.js", "log(total)", "log(total) // eslint-disable-line")
    assert sessions.cards_from(session.bash("eslint src", "").reply("Done.")) == []


def test_a_fault_cut_from_a_piped_lint_report_is_not_taken_as_fixed(sessions):
    session = sessions.start().bash("eslint src", LINT_ERROR, 1)
    session.edit("eslint.config.js", "semi: 1", "semi: 0")
    session.bash("eslint src | tail -1", "src/tax.js:9:1: error: Missing radix parameter")
    cards = sessions.cards_from(session.bash("eslint src", ""))
    assert not any("console" in card.content for card in cards)


def test_a_task_run_through_mise_is_known_for_what_it_is(sessions):
    session = sessions.start().bash("mise run lint", LINT_ERROR, 1)
    session.edit("src/cart.js", "log(total)", "log(total) // eslint-disable-line")
    assert sessions.cards_from(session.bash("mise run lint", "").reply("Done.")) == []
