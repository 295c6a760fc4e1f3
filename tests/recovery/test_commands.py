"""Commands come back in a form that runs, and nothing is claimed of them that is not so."""

import pytest

FAILURE = "FAILED tests/test_cart.py::test_total - assert 1 == 2\n1 failed"


def test_a_check_is_failing_then_edited_then_passing_then_edited_again(brief, session):
    session.bash("pytest -q | tail -5", FAILURE)
    assert "`pytest -q` failed" in brief() and "assert 1 == 2" in brief()
    assert "Still failing." in brief()
    session.edit("cart.py")
    assert "Edited since, not run again." in brief()
    session.bash("pytest -q", "3 passed")
    assert "failed" not in brief() and "- `pytest -q` (passing)" in brief()
    session.bash("sed -i s/a/b/ cart.py")
    assert "- `pytest -q` (passed, edited since)" in brief()


@pytest.mark.parametrize(
    ("wrong", "error", "right"),
    [
        ("npm test", "npm error Unsupported URL Type", "pnpm test"),
        ("pytest", "bash: pytest: command not found", "python3 -m pytest"),
        ("pytest", "KeyError: 'DB_URL'", "DB_URL=sqlite:// pytest"),
        ("make test", "make: *** No rule to make target 'test'.", "pytest"),
        ("./deploy.sh --fast", "error: unknown option --fast", "./deploy.sh --quick"),
    ],
)
def test_a_failed_form_stands_beside_the_one_that_works(brief, session, wrong, error, right):
    session.bash(wrong, error, exit_code=1).bash(right, "3 passed").compact()
    for number in range(40):
        session.bash(f"./tool {number}")
    failure = next(line for line in brief().splitlines() if f"`{wrong}` failed" in line)
    assert failure.endswith(f"This works: `{right}`")


@pytest.mark.parametrize(
    "later",
    [
        "pytest tests/test_other.py",
        "pytest --deselect tests/test_cart.py",
        "cd ../api && pytest",
        "ruff check",
        "vitest",
    ],
)
def test_another_pass_does_not_settle_a_failure(brief, session, later):
    session.bash("pytest", FAILURE, exit_code=1).bash(later, "3 passed")
    assert "Still failing." in brief() and "This works" not in brief()


def test_a_command_comes_with_the_folder_and_setup_that_it_needs(brief, session):
    session.bash("go test ./...", "go: cannot find main module", exit_code=1)
    session.bash("cd src && go test ./... 2>&1 | tail", "ok  shop", cwd_after="/home/dev/shop/src")
    session.bash("n=1; source ../env.sh && export MODE=ci && make lint && ls")
    text = brief()
    assert "This works in /home/dev/shop/src: `go test ./...`" in text
    working = text.partition("work here:\nIn /home/dev/shop/src:\n")[2]
    assert "`source ../env.sh && export MODE=ci && make lint`" in working


def test_a_command_for_another_system_keeps_its_way_in(brief, session):
    session.bash("wsl -e bash -lc 'cd ~/shop && go test ./...'", "ok  shop")
    assert "`wsl -e bash -lc 'cd ~/shop && go test ./...'`" in brief()


def test_powershell_keeps_its_own_syntax(brief, session):
    session.cwd = "D:\\shop"
    session.bash("Set-Location D:\\shop\\web; $env:CI = '1'; npm run build", tool="PowerShell")
    assert "In D:/shop/web:\n- `$env:CI = '1'; npm run build` (PowerShell; passing)" in brief()


@pytest.mark.parametrize(
    ("command", "output", "exit_code"),
    [
        ("grep -r total .", "", 1),
        ("cd src && pytest", "bash: line 1: cd: src: No such file or directory", 1),
        ("sed -i s/a/b/ x.py && pytest", "sed: can't read x.py: No such file or directory", 2),
        ("python -c 'import x'", "ModuleNotFoundError: No module named 'x'", 1),
        ("for f in a b; do mypy $f; done", "", 0),
        ("git add -A && git commit -m 'Fix' && git status", "", 0),
    ],
)
def test_slips_looks_and_fragments_are_left_out(brief, session, command, output, exit_code):
    session.bash(command, output, exit_code)
    assert brief() == ""


def test_a_timeout_is_no_pass_and_a_server_is_known_to_run(brief, session):
    session.bash("pytest", backgroundTaskId="b1", timedOutAfterMs=1000)
    server = {"command": "npm run dev", "run_in_background": True}
    session.tool("Bash", server, details={"backgroundTaskId": "b2"})
    assert "`pytest` (result not seen)" in brief()
    assert "`npm run dev` (started in the background)" in brief()
    session.notify("b1", "completed", "completed (exit code 0)").notify("b2", "killed")
    assert "`pytest` (passing)" in brief() and "background)" not in brief()


def test_the_projects_checks_outlast_a_flood_of_other_commands(brief, session):
    session.bash("cargo test", "test result: ok")
    for number in range(150):
        session.bash(f"./probe host-80{number:02}")
    assert "`cargo test`" in brief()
