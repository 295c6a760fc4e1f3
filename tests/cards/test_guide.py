"""The start-up brief is a short guide to working here."""

import json

from rainman_core.memory import Memory
from support.troubles import GREEN


def work(sessions, *commands, times=2):
    for _ in range(times):
        session = sessions.start()
        for command in commands:
            session.bash(command, GREEN)
        sessions.learn(session)


def test_commands_that_worked_in_two_sessions_come_with_their_folder(sessions):
    work(sessions, "cd api && uv run pytest -v | tail -5", "npm run lint", "./deploy.sh", times=1)
    assert sessions.brief() == ""
    work(sessions, "cd api && uv run pytest", "npm run lint", "./deploy.sh", "make build", times=1)
    brief = sessions.brief()
    assert "Tests: `uv run pytest` in api/" in brief and "Lint: `npm run lint`" in brief
    assert "deploy" not in brief and "make" not in brief


def test_what_was_picked_for_one_occasion_is_left_out_of_a_command(sessions):
    work(sessions, "DB=test pytest tests/test_a.py tests/test_b.py -k total")
    assert "`DB=test pytest <file> -k <name>`" in sessions.brief()


def test_what_the_instruction_files_say_or_anyone_would_guess_is_left_out(sessions, repo):
    work(sessions, "npm run lint", "uv run pytest", "cargo build")
    (repo / "AGENTS.md").write_text("Lint with `npm run lint`, and test with `pytest`.\n")
    brief = sessions.brief()
    assert "uv run pytest" in brief and "lint" not in brief and "cargo" not in brief


def test_a_tool_that_the_instruction_files_name_needs_no_line_for_its_options(sessions, repo):
    work(sessions, "conda run -n shop ruff check a.py", "go test ./cart/... -run TestTotal")
    work(sessions, "go build -tags embed ./...")
    (repo / "CLAUDE.md").write_text("We use the conda environment `shop`. Style: `ruff check`.")
    brief = sessions.brief()
    assert "-tags embed" in brief and "ruff" not in brief and "go test" not in brief


def test_a_command_whose_script_is_gone_is_dropped(sessions):
    work(sessions, "npm run lint")
    sessions.learn(sessions.start().bash("npm run lint", 'npm error Missing script: "lint"', 1))
    assert sessions.brief() == ""


def test_decisions_incidents_and_history_wait_unless_they_are_pinned(sessions, engine):
    for form in ("", "decision", "cause", "dead_end", "thread", "recurrence", "card"):
        junk = Memory(f"An old {form} on carts", form=form, category="decision", recall_count=9)
        engine.add(junk)
    assert sessions.brief() == ""
    engine.add(Memory("Staging resets on Sundays", trust="user", pinned=True))
    assert "Staging resets on Sundays" in sessions.brief()


def test_the_context_command_gives_the_same_with_the_rules_first(sessions, cli):
    work(sessions, "npm run lint")
    cli("add", "-c", "decision", "We chose Postgres")
    cli("add", "-c", "convention", "Never edit generated/")
    assert (
        cli("context", "--format", "plain").out == "Never edit generated/\nLint: `npm run lint`\n"
    )
    listed = [hit["content"] for hit in json.loads(cli("context", "--format", "json").out)]
    assert listed[0] == "Never edit generated/" and "We chose Postgres" in listed


def test_everyday_words_in_the_instruction_files_name_no_command_or_folder(sessions, repo):
    work(sessions, "make lint", "cd api && go test ./...")
    (repo / "CLAUDE.md").write_text("Please make small, rapid commits. CI will lint them.")
    assert "`make lint`" in sessions.brief() and "in api/" in sessions.brief()
    (repo / "CLAUDE.md").write_text("The server is in api/.\n```\nmake lint\n```")
    assert sessions.brief() == ""
