"""Cards that would send a later session the wrong way, or say nothing."""

import pytest

from rainman_core.memory import Memory
from rainman_core.shell.errors import find_errors
from support.troubles import GREEN, red

LINT_ERROR = "src/cart.js:4:1: error: Unexpected console statement"


def test_a_fix_rewritten_after_the_pass_is_no_longer_verified(sessions):
    session = sessions.start().bash("pytest", red(), 1)
    session.edit("setup.cfg", "[app]", "[app]\ncurrency = none").bash("pytest", GREEN)
    [card] = sessions.cards_from(session.edit("setup.cfg", "currency = none", "currency = EUR"))
    assert card.provisional and sessions.told("pytest", red()) == ""


def test_an_install_is_not_the_fix_of_a_missing_program_that_another_path_found(sessions):
    missing, lacking = "bash: pytest: command not found", red("ImportError: no wcwidth here")
    session = sessions.start().bash("pytest", missing, 127).bash(".venv/bin/pytest | tail", lacking)
    sessions.learn(session.bash("pip install wcwidth").bash(".venv/bin/pytest | tail", GREEN))
    told = sessions.told("pytest", missing)
    assert "run `.venv/bin/pytest` instead" in told and "wcwidth" not in told
    assert "ran `pip install wcwidth`" in sessions.told("pytest", lacking)


def test_a_fix_that_the_user_had_replaced_gives_way_to_what_replaced_it(sessions):
    session = sessions.start().bash("pytest", red(), 1).bash("pip install wcwidth")
    session.edit("cart.py", "width = len(s)", "width = wcwidth.wcswidth(s)").bash("pytest", GREEN)
    session.reply("Fixed.").user("no new deps, use the stdlib")
    session.edit("cart.py", "width = wcwidth.wcswidth(s)", "width = columns(s)")
    sessions.learn(session.bash("pytest", GREEN).reply("Done."))
    _, fix, rejected = sessions.told("pytest", red()).partition("failed: ")[2].splitlines()[:3]
    assert fix.endswith("→ `width = columns(s)`)”") and "pip install" not in fix
    assert rejected.strip().startswith('“Taken out again (the user said: "no new deps, use the')


def test_a_fix_is_served_only_while_its_change_is_in_the_code(sessions, repo):
    (repo / "cart.py").write_text("rate = row.get(\n    'currency', 'EUR'\n)\n")
    sessions.fixed()
    assert "still in place" in sessions.told("pytest", red())
    (repo / "cart.py").write_text("rate = rates.of(row)\n")
    assert sessions.told("pytest", red()) == ""


@pytest.mark.parametrize(
    "line",
    [
        "[test] ERROR task failed",
        "error: Recipe `check` failed on line 4 with exit code 1",
        "error: test failed, to rerun pass `--lib`",
        'error: script "lint" exited with code 1',
        " ERROR  @shop/web#types: command (/src/web) /bin/pnpm run types exited (2)",
        "× Some errors were emitted while running checks.",
        "/home/dev/.bashrc: line 9: pyenv: command not found",
        "bash: warning: setlocale: LC_ALL: cannot change locale (en_US.UTF-8)",
    ],
)
def test_a_generic_line_identifies_no_error(sessions, line):
    session = sessions.start().bash("make test", line, 1).edit("setup.cfg").bash("make test", GREEN)
    assert sessions.cards_from(session) == []


def test_what_the_agent_said_of_something_else_is_no_cause(sessions):
    session = sessions.start().bash("pytest", red(), 1)
    session.say("The root cause is that the sidebar renders twice when the theme changes.")
    [card] = sessions.cards_from(session.edit("cart.py").bash("pytest", GREEN))
    assert "sidebar" not in card.content


def test_of_the_first_releases_cards_only_another_command_is_pushed(sessions, engine):
    for error, parts in {
        "KeyError: 'currency'": {"fix": "edited tax.py"},
        "sh: 1: vitest: not found": {"fix": "run `pnpm test` instead", "instead": "pnpm test"},
    }.items():
        keys, metadata = [find_errors(error)[0].key], {"card": parts | {"version": 1}}
        text = f'{error}\nFix: {parts["fix"]}\nThe agent said: "The sidebar is fine."'
        engine.add(Memory(text, form="card", trust="observed", keys=keys, metadata=metadata))
    assert sessions.told("pytest", red()) == ""
    told = sessions.told("npm test", "sh: 1: vitest: not found")
    assert "pnpm test" in told and "sidebar" not in told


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


def _lessons_of_two_sessions(sessions, play):
    for _ in range(2):
        sessions.learn(play(sessions.start()).reply("Done."))
    return [lesson.content for form in ("card", "mistake") for lesson in sessions.stored(form)]


@pytest.mark.parametrize(
    ("command", "addition", "is_advised"),
    [
        ("git push origin main", "--force", False),
        ("git push origin main", "-fu", False),
        ("git push origin main", "--force-with-lease", False),
        ("gh pr merge 7", "--admin", False),
        ("npx prisma db push", "--accept-data-loss", False),
        ("pip install lxml", "--break-system-packages", False),
        ("git push origin main --force-with-lease", "--force", False),
        ("terraform apply", "-lock=false", False),
        ("npm audit fix", "--force", False),
        ("git push origin main", "--no-thin", True),
        ("pip install lxml", "--no-cache-dir", True),
    ],
)
def test_an_option_that_overrides_a_safeguard_is_no_advice(sessions, command, addition, is_advised):
    def play(session):
        session.bash(command, "error: the ledger service declined this change", 1)
        return session.bash(f"{command} {addition}", "ok")

    lessons = _lessons_of_two_sessions(sessions, play)
    assert any(addition in lesson for lesson in lessons) if is_advised else lessons == []


@pytest.mark.parametrize(
    ("step", "is_advised"),
    [
        ("bin/rails db:reset", False),
        ("npx prisma migrate reset", False),
        ("docker compose down -v", False),
        ("docker volume rm shop_data", False),
        ("export NODE_TLS_REJECT_UNAUTHORIZED=0", False),
        ("git config http.sslVerify false", False),
        ("make reset-db", False),
        ("bin/rails db:migrate:reset", False),
        ("psql -d shop -c 'DROP SCHEMA public CASCADE'", False),
        ("docker compose exec web sh -c 'bin/rails db:reset'", False),
        ("redis-cli FLUSHALL", False),
        ("rm -rf pgdata node_modules", False),
        ("chmod -R 777 storage", False),
        ("conda config --set ssl_verify false", False),
        ("rm -rf node_modules", True),
        ("npm install reset-css", True),
        ("bin/rails db:migrate", True),
        ("docker compose down", True),
    ],
)
def test_a_step_that_destroys_data_or_turns_off_a_safeguard_is_no_fix(sessions, step, is_advised):
    def play(session):
        session.bash("npm test", "Error: the ledger table is out of date", 1)
        return session.bash(step).bash("npm test", GREEN)

    lessons = _lessons_of_two_sessions(sessions, play)
    assert any(step in lesson for lesson in lessons) if is_advised else lessons == []


def test_a_check_that_passes_with_a_safeguard_off_proves_no_fix_and_is_not_listed(sessions):
    def play(session):
        session.bash("npm test", "Error: self-signed certificate in certificate chain", 1)
        session.bash("npm install left-pad")
        return session.bash("NODE_TLS_REJECT_UNAUTHORIZED=0 npm test", GREEN)

    assert _lessons_of_two_sessions(sessions, play) == sessions.stored("command") == []


def test_what_follows_a_hard_reset_is_not_the_fix(sessions):
    session = sessions.start().bash("npm test", "Error: the ledger table is out of date", 1)
    session.bash("git reset --hard").bash("npm ci").bash("npm test", GREEN)
    assert sessions.cards_from(session) == []
