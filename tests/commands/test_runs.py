import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rainman_core.shell.runs import main_run, parse


def run_of(command, shell="Bash"):
    return main_run(parse(command, shell))


@pytest.mark.parametrize(
    "command",
    [
        "pytest tests/test_cart.py",
        "cd /srv/shop && python3.12 -m pytest -q ./tests/test_cart.py 2>&1 | tail -20",
        "CI=1 timeout 60 uv run --with pytest-cov pytest -x --tb short tests/test_cart.py",
        "source .venv/bin/activate; .venv/bin/pytest \\\n  /srv/shop/tests/test_cart.py > out.log",
        "bash -lc 'poetry run pytest tests/test_cart.py' || true",
        "cat > notes.txt <<'EOF'\nnpm test; it's\nEOF\npytest tests/test_cart.py # then go vet",
        "(cd api && env -u X py.test 'tests/test_cart.py'); echo done",
    ],
)
def test_every_form_of_a_command_is_the_same_run(command):
    assert run_of(command).key == "pytest test_cart.py"


@pytest.mark.parametrize(
    "command",
    [
        r"Set-Location D:\shop; $env:CI = '1'; py -m pytest tests\test_cart.py | Select -Last 5",
        r"cd D:\shop; & 'C:\Program Files\Python\python.exe' -m pytest `"
        + "\r\n tests\\test_cart.py",
        r"Push-Location D:\shop; $out = pytest.exe .\tests\test_cart.py 2>$null",
    ],
)
def test_powershell_reads_like_bash(command):
    run = run_of(command, "PowerShell")
    assert (run.key, run.folder) == ("pytest test_cart.py", "D:/shop")


@pytest.mark.parametrize(
    ("command", "name", "role"),
    [
        ("npm run test", "npm test", "check"),
        ("pnpm --filter api test:unit", "pnpm test:unit", "check"),
        ("npx -y tsc@5 --noEmit", "tsc", "check"),
        ("./gradlew clean :app:test", "gradle test", "check"),
        ("cargo +nightly clippy", "cargo clippy", "check"),
        ("python manage.py test", "manage.py test", "check"),
        ("sh scripts/run_tests.sh", "run_tests.sh", "check"),
        ("ruff format --check .", "ruff format", "check"),
        ("ruff check --fix .", "ruff check", "change"),
        ("sed -i 's/a/b/' cart.py", "sed", "change"),
        ("echo x >> .gitignore", "echo", "change"),
        ("uv pip install tomlkit", "uv install", "setup"),
        ("python - <<EOF\nprint(1)\nEOF", "python", "scratch"),
        ("sed -n 1,9p cart.py | grep pytest", "grep", "look"),
        ("git -C api log --oneline", "git log", "look"),
        ("pytest --version", "pytest", "look"),
        ("git commit -m \"$(cat <<'EOF'\nIt's done :) && pytest\nEOF\n)\"", "git commit", "other"),
    ],
)
def test_a_run_has_a_name_and_a_role(command, name, role):
    run = run_of(command)
    assert (run.name, run.role) == (name, role)


def test_cd_holds_until_its_subshell_ends():
    runs = parse("cd api && (cd src; go vet) && go build && cd .. && npm --prefix web test")
    assert [run.folder for run in runs] == ["api/src", "api", "web"]


@pytest.mark.parametrize(
    "command",
    [
        "git commit --no-verify -m x",
        "HUSKY=0 git commit -m x",
        "mvn package -DskipTests",
        "pytest --deselect tests/test_cart.py::test_total",
        "pytest -k 'not test_total'",
        "gradle build -x test",
    ],
)
def test_turning_a_check_off_is_a_bypass(command):
    assert run_of(command).bypass


def test_a_message_that_mentions_a_bypass_is_none():
    assert not run_of("git commit -m 'Forbid --no-verify'").bypass


@pytest.mark.parametrize(
    ("passing", "failed", "expected"),
    [
        ("pytest", "pytest tests/test_cart.py::test_total", True),
        ("pytest tests", "pytest /srv/shop/tests/test_cart.py -k total", True),
        ("pytest /srv/shop/tests/test_cart.py", "pytest tests/test_cart.py", True),
        ("go test ./...", "go test -run TestTotal ./cart/", True),
        ("pytest tests/test_tax.py", "pytest tests/test_cart.py", False),
        ("pytest -k tax", "pytest", False),
        ("pnpm --filter web test", "pnpm --filter api test", False),
        ("go build ./...", "go test ./...", False),
    ],
)
def test_a_pass_speaks_only_for_what_it_ran(passing, failed, expected):
    assert run_of(passing).covers(run_of(failed)) is expected


PIECES = [*"'\"`$(){}<>|&;\\\n #=@-", "<<", "EOF", "cd", "uv run", "bash -c", "python", "-m", "git"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join), st.booleans())
def test_any_text_can_be_parsed(command, powershell):
    runs = parse(command, "PowerShell" if powershell else "Bash")
    assert all(isinstance(run.key, str) for run in runs)


@pytest.mark.parametrize(
    ("moves", "folder"),
    [("a/b ..", "a"), ("a ..", ""), (".. ..", "../.."), ("/srv ..", "/"), ("$ROOT ..", "$ROOT/..")],
)
def test_going_up_leads_where_the_shell_goes(moves, folder):
    [run] = parse("".join(f"cd {move} && " for move in moves.split()) + "make")
    assert run.folder == folder
