"""The files in outputs/ hold what the real tools printed for four states of a tiny program."""

import json
from pathlib import Path

import pytest

from rainman_core.shell.errors import find_errors, pasted_errors
from rainman_core.shell.fingerprint import fingerprint
from rainman_core.shell.verdict import has_failed, judge

OUTPUTS = Path(__file__).with_name("outputs")
TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 1\n'
ERROR_LINES = {
    "cargo-test": "no rate for EUR",
    "cargo-types": "lib.rs: [E0308]: mismatched types expected `u32`, found `&str`",
    "cargo": "lib.rs: [E0425]: cannot find value `price` in this scope",
    "dotnet": "Cart.cs: CS0103: The name 'price' does not exist in the current context",
    "eslint": "cart.js: 'price' is not defined no-undef",
    "gcc-link": "undefined reference to `price'",
    "gcc": "cart.c: ‘price’ undeclared (first use in this function)",
    "git-push": "[rejected] main -> main (non-fast-forward)",
    "git": "Unable to create '/home/dev/shop/.git/index.lock': File exists.",
    "go-build": "cart.go: undefined: price",
    "go-panic": "panic: assignment to entry in nil map",
    "go-test": "TestTotal: total = 4, want 3",
    "gradle-task": "Task 'lint' not found in root project 'shop'. Some candidates are: 'init'.",
    "gradle": "Cart.java: cannot find symbol symbol: variable rate",
    "jest-assert": "cart › adds up: expect(received).toBe(expected) // Object.is "
    "equality Expected: 3 Received: 4",
    "jest-import": "Cannot find module 'left-padd'",
    "jest": "TypeError: Cannot read properties of undefined (reading 'length')",
    "maven": "Cart.java: cannot find symbol symbol: variable rate",
    "mypy": 'cart.py: Incompatible return value type (got "str", expected "int") [return-value]',
    "node": "Error: Cannot find module 'left-padd'",
    "npm-script": "mochaa: not found",
    "npm": 'Missing script: "test"',
    "pytest-assert": "test_total: assert 4 == 3",
    "pytest-import": "ModuleNotFoundError: No module named 'tomlkat'",
    "pytest": "KeyError: 'currency'",
    "python": "FileNotFoundError: [Errno 2] No such file or directory: '/home/dev/shop/rates.csv'",
    "ruff": "cart.py: F821 Undefined name `total`",
    "tsc-pretty": "cart.ts: TS2322: Type 'string' is not assignable to type 'number'.",
    "tsc": "cart.ts: TS2322: Type 'string' is not assignable to type 'number'.",
    "unittest": "test_total: AssertionError: 4 != 3",
    "vitest": "reports an error: AssertionError: expected 4 to be 3 // Object.is equality",
}


def recorded(tool, state):
    run = json.loads((OUTPUTS / f"{tool}.json").read_text(encoding="utf-8"))[state]
    return run["command"], "\n".join(run["output"]), run["exit"] != 0


def fingerprints(output):
    return [error.fingerprint for error in find_errors(output)]


@pytest.mark.parametrize("tool", ERROR_LINES)
def test_the_real_error_line_is_found(tool):
    verdict = judge(*recorded(tool, "failing"))
    assert [error.text for error in verdict.errors] == [ERROR_LINES[tool]]


@pytest.mark.parametrize("tool", ERROR_LINES)
def test_a_fingerprint_survives_a_move_and_tells_errors_apart(tool):
    first, moved, other = (recorded(tool, state)[1] for state in ("failing", "moved", "different"))
    assert fingerprints(first) == fingerprints(moved.replace("\n", "\r\n")) != fingerprints(other)


@pytest.mark.parametrize("tool", ERROR_LINES)
def test_the_output_tells_what_a_pipe_hides(tool):
    for state, status in (("failing", "failed"), ("passing", "passed")):
        command, output, _ = recorded(tool, state)
        assert judge(f"{command} 2>&1 | tail -99", output).status == status
        assert has_failed(f"{command} 2>&1 | tail -99", output) == (status == "failed")


@pytest.mark.parametrize(
    ("command", "output", "is_error", "status"),
    [
        ("pytest", "ValueError: logged on the way\n3 passed in 1s", False, "passed"),
        ("pytest -s | tail", "ValueError: logged on the way\n3 passed in 1s", False, "passed"),
        ("cat ci.log | tail", "KeyError: 'x'\n1 failed in 1s", False, "passed"),
        ("make; grep -h Error app.log", "KeyError: 'x'", False, "unknown"),
        ("python app.py 2>&1 | tail -1", "KeyError: 'x'", False, "failed"),
        ("pytest || true", "1 failed, 2 passed in 1s", False, "failed"),
        ('./deploy.sh; echo "exit=$?"', "exit=3", False, "failed"),
        ("pytest | head -2", "collected 9 items", False, "unknown"),
        ("pytest", "Exit code 143\nCommand timed out after 2m 0s", True, "unknown"),
        ("timeout 5 pytest", "Exit code 124", True, "unknown"),
        ("pytest", "Command running in background with ID: b1", False, "unknown"),
    ],
)
def test_a_result_is_judged_by_more_than_its_status(command, output, is_error, status):
    assert judge(command, output, is_error).status == status
    assert has_failed(command, output, is_error) == (status == "failed")


def test_a_run_that_did_not_finish_is_no_success():
    assert judge("pytest", "", finished=False).status == "unknown"


def test_of_several_checks_the_one_that_failed_is_named():
    assert judge("mypy . && pytest", recorded("mypy", "failing")[1], True).run.name == "mypy"
    assert judge("mypy . && pytest", recorded("pytest", "failing")[1], True).run.name == "pytest"


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("Loading 3 plugins\nzap: could not open the vault\nBye", "zap: could not open the vault"),
        ("lib/cart.rb:3:5: C: Missing magic comment", "cart.rb: C: Missing magic comment"),
        ("warning: cannot read cache\n[ERROR] port 80 is taken", "port 80 is taken"),
        ("e2e.sh: line 4: DB_URL: unbound variable", "DB_URL: unbound variable"),
        (f"{TRACEBACK}raise Error(x)\nshop.NoStock: sold out", "shop.NoStock: sold out"),
        (f"{TRACEBACK}assert rows\n^^^^\nAssertionError", "assert rows"),
        ("npm error 404 Not Found - zap\nnpm error 404 Note that", "404 Not Found - zap"),
        ("A > b() FAILED\n  x.AssertionError at A.java:9", "A > b(): x.AssertionError"),
        ("a.go:3:1: error is not wrapped (wrapcheck)", "a.go: error is not wrapped (wrapcheck)"),
        ("[warn] a.js\n[warn] Code style issues found in 2 files.", "Code style issues found"),
        (
            "Rejects invalid input\n"
            + "step\n" * 4
            + "no such page\n"
            + "step\n" * 40
            + "no such key",
            "no such key",
        ),
        ("❌ Bad input\n" + "✓ passes\n" * 40 + "❌ The index is stale", "The index is stale"),
        ("error: logged\nerror: sold out\n(fail) cart > adds [1ms]\n1 fail", "sold out"),
        ("error: logged\n0 fail\n[ERROR] port 80 is taken", "port 80 is taken"),
        ("bash: line 1: jq: command not found", "jq: command not found"),
        ("zap : The term 'zap' is not recognized as a cmdlet", "'zap' is not recognized"),
        ('E     File "a.py", line 1\nE       x =\nE   SyntaxError: bad', "SyntaxError: bad"),
    ],
)
def test_other_tools_get_a_sound_guess(output, expected):
    assert [error.text for error in find_errors(output)] == [expected]


def test_a_list_of_routes_is_no_failed_test():
    output = "○ (Static) prerendered\n●  (SSG) prerendered as HTML\nƒ (Dynamic) rendered on demand"
    assert judge("pnpm build | tail", output).status != "failed"


def test_output_that_only_says_it_failed_names_no_error():
    assert find_errors('Exit code 1\n3 failed\nerror: script "test" exited with code 1') == []
    assert find_errors("Found 1 error.\nSuccess: no issues found\nSummary: 0 error(s)") == []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("cannot open /home/a/shop/db.ini", r"cannot open C:\Users\b\shop\db.ini"),
        ("cannot open '/home/Zoë O/my app/db.ini'", "cannot open 'conf/db.ini'"),
        ("bad <Cart object at 0x7f3a12>", "bad <Cart object at 0x10ab9f0>"),
        ("2026-01-02T03:04:05Z gave up after 1.5s", "2026-11-12T13:14:15Z gave up after 20s"),
        ("bad token in a.js:3:9 at line 3", "bad token in a.js:30:1 at line 30"),
        ("\x1b[31mno commit 3f2a9c1d\x1b[0m", "no commit 77ab01ee"),
        ("reset by 127.0.0.1:51234", "reset by 127.0.0.1:40001"),
    ],
)
def test_a_fingerprint_ignores_what_varies(first, second):
    assert fingerprint(first) == fingerprint(second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("refused by localhost:5432", "refused by localhost:6379"),
        ("HTTP status 404", "HTTP status 500"),
        ("expected ';'", "expected ')'"),
        ("cannot open /etc/a.ini", "cannot open /etc/b.ini"),
        ("No module named 'a'", "No module named 'a.b'"),
        ("unsupported operand for +: 'str'", "unsupported operand for /: 'str'"),
    ],
)
def test_a_fingerprint_keeps_what_matters(first, second):
    assert fingerprint(first) != fingerprint(second)


@pytest.mark.parametrize(
    "prompt",
    [
        "CI says:\n```\nTraceback:\n  File \"a.py\"\nKeyError: 'currency'\n```",
        "> E   KeyError: 'currency'\nany idea?",
        "why do I get `KeyError: 'currency'` here?",
        "checkout dies with KeyError: 'currency'",
    ],
)
def test_a_pasted_error_is_the_same_as_a_printed_one(prompt):
    printed = fingerprints(recorded("pytest", "failing")[1])
    assert [error.fingerprint for error in pasted_errors(prompt)] == printed


@pytest.mark.parametrize(
    "prompt",
    ["Add error handling: it cannot fail", "Raise a ValueError when empty", "Error handling: todo"],
)
def test_talk_of_errors_is_no_pasted_error(prompt):
    assert pasted_errors(prompt) == []


def test_a_path_that_git_refuses_is_blamed_on_the_run_that_named_it():
    error = "fatal: pathspec 'src/a.py' did not match any files"
    verdict = judge("git add src/a.py && git commit -m x && git push", error, is_error=True)
    assert verdict.run.name == "git add"
