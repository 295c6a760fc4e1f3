import pytest

from support.fake_secrets import fake_secrets
from support.projects import files_holding
from support.troubles import GREEN, red

MISSING = "ModuleNotFoundError: No module named 'tomlkit'"


def test_a_card_holds_the_error_the_fix_the_dead_end_and_the_cause(sessions):
    card = sessions.fixed()
    assert card.content.splitlines() == [
        "`pytest -x` failed: KeyError: 'currency'",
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
    assert [card.provisional for card in sessions.cards_from(session)] == [False]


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
    assert sessions.cards_from(dodge(sessions.start().bash("pytest", red(), 1)).reply("Ok.")) == []


def test_a_timeout_verifies_nothing(sessions):
    session = sessions.start().bash("pytest", red(), 1).edit("cart.py")
    timed_out = session.bash("pytest", "", timedOutAfterMs=9, backgroundTaskId="b1")
    assert sessions.cards_from(timed_out.reply("Done.")) == []


@pytest.mark.parametrize(
    "unseen",
    [
        lambda s: s.read("cart.py"),
        lambda s: s.edit(".env"),
        lambda s: s.subagent("Fix it", "Fixed."),
        lambda s: s.reply("The database is down.").user("Started it, try again"),
    ],
)
def test_a_pass_that_nothing_seen_explains_makes_no_card(sessions, unseen):
    session = unseen(sessions.start().bash("pytest", red(), 1)).bash("pytest", GREEN)
    assert sessions.cards_from(session) == []


def test_edits_for_a_later_request_are_not_the_fix(sessions):
    session = sessions.start().edit("a.py").bash("pytest", red(), 1).reply("One test is red.")
    session.user("Add a dark theme").edit("theme.toml").bash("pytest", GREEN).reply("Added.")
    assert sessions.cards_from(session) == []


def test_the_user_can_confirm_the_fix_of_an_error_that_they_pasted(sessions):
    session = sessions.start("Checkout dies with\n\nKeyError: 'currency'").edit("cart.py")
    assert sessions.cards_from(session.reply("Try now.")) == []
    [card] = sessions.cards_from(session.user("That fixed it, thanks"))
    assert "Fix (verified: the user confirmed it): edited cart.py" in card.content


def test_a_fix_that_the_user_objects_to_is_not_served(sessions):
    session = sessions.start().bash("pytest", red(), 1).edit("cart.py").bash("pytest", GREEN)
    sessions.learn(session.reply("Done."), ended=False)
    assert "edited cart.py" in sessions.told("pytest", red())
    [card] = sessions.cards_from(session.user("No, that's wrong. It hides the bug."))
    assert card.content.startswith("Not verified") and sessions.told("pytest", red()) == ""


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
    assert (card.provisional, card.file_refs) == (False, ["cart.py"])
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
