import pytest

from support.fake_secrets import fake_secrets
from support.projects import files_holding
from support.troubles import GREEN, red

MISSING = "ModuleNotFoundError: No module named 'tomlkit'"


def status(card):
    return card.metadata["card"]["status"]


def test_a_card_holds_the_error_the_fix_the_dead_end_and_the_cause(sessions):
    card = sessions.fixed()
    assert card.content.splitlines() == [
        "`pytest tests/test_cart.py` failed: KeyError: 'currency'",
        "Fix (verified: it then passed): "
        'edited cart.py (`row["currency"]` → `row.get("currency", "EUR")`)',
        "Did not work: edited tax.py (`rate = 0` → `rate = 1`)",
        'The agent said: "The problem is that old rows lack the currency column entirely."',
    ]
    assert (card.trust, card.provisional, card.file_refs) == ("observed", False, ["cart.py"])
    assert "run:pytest" in card.keys


@pytest.mark.parametrize(
    ("failing", "error", "working"),
    [
        ("npm test", "sh: 1: vitest: not found", "pnpm test"),
        ("npm test", 'npm error Missing script: "test"', "npm run test:unit"),
        ("pytest", f"E   {MISSING}", "uv run pytest"),
        ("pytest", "E   KeyError: 'DB_HOST'", "DB_HOST=db pytest"),
        ("python sync.py", "bash: python: command not found", "python3 sync.py"),
        ("pip install -e .", "error: externally-managed-environment", "uv pip install -e ."),
        ("npm install", "npm error ERESOLVE unable to resolve", "npm install --legacy-peer-deps"),
    ],
)
def test_another_command_can_be_the_fix(sessions, failing, error, working):
    [card] = sessions.cards_from(sessions.start().bash(failing, error, 1).bash(working, GREEN))
    assert f"`{failing}` failed" in card.content
    assert f"run `{working}` instead" in card.content


def test_a_fix_is_matched_across_shells_folders_and_pipes(sessions):
    session = sessions.start().bash("cd api && python -m pytest -q 2>&1 | tail", red(MISSING))
    session.bash("Set-Location api; pip install tomlkit; pytest -v", GREEN, tool="PowerShell")
    [card] = sessions.cards_from(session)
    assert "Fix (verified: it then passed): ran `pip install tomlkit`" in card.content


def test_a_variable_set_in_powershell_can_be_the_fix(sessions):
    session = sessions.start().bash("pytest", red("KeyError: 'DB'"), 1, tool="PowerShell")
    [card] = sessions.cards_from(session.bash("$env:DB = 'x'; pytest", GREEN, tool="PowerShell"))
    assert "ran `$env:DB = 'x'`" in card.content


def test_a_narrower_run_of_the_test_that_failed_verifies_the_fix(sessions):
    session = sessions.start().bash("pytest", red(), 1).edit("cart.py")
    session.bash("pytest tests/test_cart.py::test_total", GREEN).reply("Done.")
    assert [status(card) for card in sessions.cards_from(session)] == ["verified"]


def test_an_error_that_hid_another_gets_its_own_fix(sessions):
    session = sessions.start().bash("pytest", red(MISSING), 1).bash("pip install tomlkit")
    session.bash("pytest", red(), 1).edit("cart.py").bash("pytest", GREEN)
    fixes = {c.metadata["card"]["error"]: c.file_refs for c in sessions.cards_from(session)}
    assert fixes == {MISSING: [], "KeyError: 'currency'": ["cart.py"]}


SLIPS = {
    "wrong folder": lambda s: s.bash("pytest t.py", "ERROR: file or directory not found: t.py", 4)
    .bash("cd api && pytest t.py", GREEN),
    "fruitless look": lambda s: s.bash("cat a", "cat: a: No such file", 1).bash("cat b/a"),
    "typo": lambda s: s.bash("npm run tset", 'npm error Missing script: "tset"', 1)
    .bash("npm run test", GREEN),
    "unknown option": lambda s: s.bash("pytest --fast", "error: unrecognized arguments: --fast", 4)
    .bash("pytest", GREEN),
    "missing import": lambda s: s.bash("pytest", red("NameError: name 'os' is not defined"), 1)
    .edit("cart.py").bash("pytest", GREEN),
    "own new code": lambda s: s.edit("cart.py").bash("pytest", red(), 1).edit("cart.py")
    .bash("pytest", GREEN),
    "formatting": lambda s: s.bash("npm run lint", "a.js:1:1: error: Insert a space", 1)
    .bash("npx prettier --write .").bash("npm run lint"),
    "document style": lambda s: s.bash("markdownlint .", "a.md:3 error MD040 No language", 1)
    .edit("a.md").bash("markdownlint ."),
    "broken on purpose": lambda s: s.say("I'll revert the guard to confirm the test fails.")
    .bash("pytest", red(), 1).edit("cart.py").bash("pytest", GREEN),
    "work stashed": lambda s: s.bash("git stash && pytest", red(), 1)
    .bash("git stash pop && pytest", GREEN),
    "merge conflict": lambda s: s.bash("git merge b", "CONFLICT (content): Merge conflict in a", 1)
    .edit("a").bash("git merge --continue"),
    "another checker": lambda s: s.edit("a.py").bash("mypy .", "a.py:1: error: Bad type", 1)
    .bash("pyright", "0 errors"),
    "printed error": lambda s: s.bash("grep -r Error logs | head", red()).edit("cart.py")
    .bash("pytest", GREEN),
}  # fmt: skip


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_makes_no_card(sessions, slip):
    assert sessions.cards_from(SLIPS[slip](sessions.start()).reply("Done.")) == []


@pytest.mark.parametrize(
    "dodge",
    [
        lambda s: s.bash("pytest --deselect tests/test_cart.py::test_total", GREEN),
        lambda s: s.edit("cart_test.py", "def t", "@pytest.mark.skip\ndef t").bash("pytest", GREEN),
    ],
)
def test_a_bypass_is_no_fix(sessions, dodge):
    [card] = sessions.cards_from(dodge(sessions.start().bash("pytest", red(), 1)).reply("Green."))
    assert (status(card), card.provisional) == ("open", True)
    assert "Bypassed, which is no fix" in card.content


def test_a_timeout_verifies_nothing(sessions):
    session = sessions.start().bash("pytest", red(), 1).edit("cart.py")
    timed_out = session.bash("pytest", "", timedOutAfterMs=9, backgroundTaskId="b1")
    [card] = sessions.cards_from(timed_out.reply("Done."))
    assert (status(card), card.provisional) == ("unverified", True)


def test_a_pass_with_nothing_changed_is_a_flaky_test(sessions):
    session = sessions.start().bash("pytest", red(), 1).read("cart.py").bash("pytest -v", GREEN)
    [card] = sessions.cards_from(session)
    assert "Flaky" in card.content
    assert "Fix" not in card.content


@pytest.mark.parametrize(
    "unseen",
    [
        lambda s: s.edit(".env"),
        lambda s: s.subagent("Fix it", "Fixed."),
        lambda s: s.reply("The database is down.").user("Started it, try again"),
    ],
)
def test_a_change_out_of_sight_is_not_taken_for_flakiness(sessions, unseen):
    session = unseen(sessions.start().bash("pytest", red(), 1)).bash("pytest", GREEN)
    assert sessions.cards_from(session) == []


def test_edits_for_a_later_request_are_not_the_fix(sessions):
    session = sessions.start().edit("a.py").bash("pytest", red(), 1).reply("One test is red.")
    session.user("Add a dark theme").edit("theme.toml").bash("pytest", GREEN).reply("Added.")
    assert sessions.cards_from(session) == []


def complaint(sessions):
    session = sessions.start("The checkout page shows a blank total for gift cards")
    session.user("The gift card total doesn't render at checkout").edit(
        "total.js", "if (n)", "if (n >= 0)"
    )
    return session.reply("The root cause is that a zero total counts as a missing total.")


def test_a_complaint_opens_a_card_that_the_user_can_verify(sessions):
    session = complaint(sessions)
    [card] = sessions.cards_from(session)
    assert card.content.startswith('The user reported: "The gift card total')
    assert "zero total" in card.content
    assert card.provisional
    [card] = sessions.cards_from(session.user("That fixed it, thanks"))
    assert (status(card), card.provisional) == ("verified", False)


def test_a_fix_that_the_user_rejects_becomes_a_dead_end(sessions):
    session = complaint(sessions).user("Still broken").edit("format.js").bash("npm test", GREEN)
    [card] = sessions.cards_from(session.reply("The real cause is the formatter dropping totals."))
    assert (status(card), card.file_refs) == ("verified", ["format.js"])
    assert "Did not work: edited total.js" in card.content
    assert "zero total" not in card.content


def test_pushback_removes_verified(sessions):
    session = sessions.start().bash("pytest", red(), 1).edit("cart.py").bash("pytest", GREEN)
    [card] = sessions.cards_from(session.reply("Done.").user("No, that's wrong. It hides the bug."))
    assert (status(card), card.provisional) == ("disputed", True)


def test_a_return_removes_verified_until_the_error_is_fixed_again(sessions):
    first = sessions.fixed()
    session = sessions.start().bash("uv run pytest", red(line=90), 1)
    sessions.learn(session, ended=False)
    assert [status(card) for card in sessions.stored()] == ["returned"]
    [card] = sessions.cards_from(session.edit("schema.py").bash("uv run pytest", GREEN))
    assert (card.id, status(card), card.file_refs) == (first.id, "verified", ["schema.py"])
    assert "An earlier fix: edited cart.py" in card.content


def test_the_wrong_command_failing_again_leaves_the_right_one_verified(sessions):
    error = "sh: 1: vitest: not found"
    sessions.learn(sessions.start().bash("npm test", error, 1).bash("pnpm test", GREEN))
    [card] = sessions.cards_from(sessions.start().bash("npm test", error, 1).reply("It fails."))
    assert status(card) == "verified"


@pytest.mark.parametrize("fails_first", [True, False])
def test_a_later_session_closes_an_open_card(sessions, fails_first):
    session = sessions.start().bash("pytest", red(), 1).edit("tax.py").bash("pytest", red(), 1)
    [opened] = sessions.cards_from(session.reply("I am stuck."))
    assert "No fix found" in opened.content
    later = sessions.start("Fix the failing test")
    if fails_first:
        later.bash("pytest", red(), 1)
    [card] = sessions.cards_from(later.edit("cart.py").bash("pytest -q", GREEN))
    assert (card.id, status(card), card.file_refs) == (opened.id, "verified", ["cart.py"])
    assert "Did not work: edited tax.py" in card.content


def test_reading_in_steps_or_again_gives_the_same_card(sessions):
    session = sessions.start()
    for step in (
        lambda: session.bash("pytest", red(), 1).edit("tax.py").reply("Try now."),
        lambda: session.user("go on").bash("pytest", red(), 1),
        lambda: session.edit("cart.py"),
        lambda: session.bash("pytest", GREEN).reply("Done."),
    ):
        sessions.learn(step(), ended=False)
    [card] = sessions.cards_from(session)
    assert (status(card), card.file_refs) == ("verified", ["cart.py"])
    sessions.learn(session, from_start=True)
    assert [again.to_dict() for again in sessions.stored()] == [card.to_dict()]


def test_of_output_only_the_error_line_is_kept_and_no_secret(sessions, home):
    secret = fake_secrets(1)[0].value
    output = "customer Ada Example\n" + red(f"ValueError: {'x' * 190} {secret}")
    session = sessions.start().bash(f"pytest --token {secret}", output, 1)
    session.edit("cart.py", "a = 1", f"a = '{'y' * 70}', '{secret}'").bash("pytest", GREEN)
    assert len(sessions.cards_from(session)) == 1
    assert not files_holding(secret[:20], home)
    assert not files_holding("Ada Example", home)
