"""Every command in the manual's `sh` blocks is run, in a throw-away home, or is named here."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import click
import pytest

from rainman.cli.app import app
from rainman_core.memory import Memory
from support.manual import PAGES, ROOT, blocks, prose
from support.projects import git
from support.transcript import Transcript

# Their options are still checked. Where a test runs the same thing, it is named.
NOT_RUN = {
    r"claude plugin ": "needs the Claude Code CLI: tests/e2e/test_installing.py",
    r"~/.local/share/rainman/bin/rainman ": "needs the plugin: tests/e2e/test_installing.py",
    r"scripts/rainman demo": "installs an environment: tests/hooks/test_process.py runs the demo",
    r"scripts/test": "would run this test again",
    r"(pip|uv tool) (un)?install ": "changes the machine's Python, over the network",
    r"python (tests/support/servers.py python )?-m eval\.": "slow, and most need outside data",
    r"rainman semantic enable": "downloads a model: tests/search/test_semantic.py",
    r"rainman doctor": "takes seconds: tests/setup/test_doctor.py",
    r"rainman remote add .*--passphrase": "age takes seconds: tests/sync/test_encryption.py",
    r"(pass show .*)?rainman erase": "needs a secret on stdin: tests/core/test_erasing_text.py",
    r"rainman graph": "runs until Ctrl-C: tests/viewer/test_server.py",
    r"rainman serve": "runs until Ctrl-C: tests/mcp_server/test_http.py",
    r"rainman ingest --watch": "runs until Ctrl-C: tests/repository/test_files.py",
}
# Other people's programs, which the examples only pipe from or into.
STAND_INS = """
npm() { echo 'npm error Missing script: "test"'; }
aider() { cat "$2"; }
command -v jq >/dev/null || jq() { cat; }
rainman() { "$PYTHON" -I -m rainman "$@"; }
"""


def commands_in(block):
    lines = block.replace("\\\n", " ").splitlines()
    return [command for line in lines if (command := re.sub(r"(^|\s+)#.*", "", line))]


def all_commands():
    return [each for page in PAGES for block in blocks(page, "sh") for each in commands_in(block)]


def is_run(command):
    return not any(re.match(start, command) for start in NOT_RUN)


def named_memories():
    """The ids that the examples use."""
    inferred = {"category": "convention", "trust": "user", "provisional": True}
    return [
        Memory("Staging listens on port 5432", id="3fa9c2a71d0b", **inferred),
        Memory("Refunds go through the ledger", id="7c1e05b8e6f2", **inferred),
        Memory("The login test needs a warm cache", id="b2d4917f03ac", workspace="flaky-login"),
    ]


def run_in_bash(command):
    if sys.platform == "win32" or not shutil.which("bash"):
        pytest.skip("this page's pipelines need bash")
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", STAND_INS + command],
        env=os.environ | {"PYTHON": sys.executable},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    return done.returncode, done.stderr


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "sh")], ids=lambda page: page.name
)
def test_the_commands_of_each_page_work_in_their_order(page, cli, engine, repo, monkeypatch):
    monkeypatch.setenv("RAINMAN_SYNC_PASSPHRASE", "typed at the prompt")
    (repo / "laptop").mkdir()
    for path in ("a.jsonl", "laptop/b.jsonl"):
        Transcript(repo).user("Always use pnpm here.").write(repo / path)
    git(repo, "commit", "-q", "--allow-empty", "-m", "Keep money in cents, since floats drift")
    for block in blocks(page, "sh"):
        engine.put(memory for memory in named_memories() if memory.id[:4] in block)
        for command in filter(is_run, commands_in(block)):
            if command.startswith("rainman ") and not re.search(r"[|&<>$;]", command):
                done = cli(*shlex.split(command)[1:])
                code, errors = done.code, done.err
            else:
                code, errors = run_in_bash(command)
            assert code == 0, f"{command}\n{errors}"


def test_no_excuse_outlives_its_command_or_its_test():
    commands = all_commands()
    for start, reason in NOT_RUN.items():
        assert any(re.match(start, command) for command in commands), start
        assert all((ROOT / path).is_file() for path in re.findall(r"tests/\S+", reason)), reason


def test_commands_that_are_only_mentioned_exist_with_their_options():
    spans = [span for page in PAGES for span in re.findall(r"`([^`]+)`", prose(page))]
    for mention in (" ".join(text.split()) for text in [*spans, *all_commands()]):
        unquoted = re.sub(r'"[^"]*"', "", mention).partition("|")[0]
        flags = set(re.findall(r"(?<= )--?[a-zA-Z][\w-]*", unquoted))
        if script := re.match(r"(?:python -m )?eval\.(\w+)", mention):
            source = (ROOT / "eval" / f"{script[1]}.py").read_text(encoding="utf-8")
            for shared in re.findall(r"from eval\.support\.(\w+) import", source):
                for path in (ROOT / "eval" / "support").glob(f"{shared}.py"):  # not packages
                    source += path.read_text(encoding="utf-8")
            assert not [flag for flag in flags - {"-m"} if f'"{flag}"' not in source], mention
        elif re.match(r"rainman [a-z]", mention):
            assert flags <= options_of(mention.split()[1:]), mention


def options_of(words):
    command = app.get_command(click.Context(app), words[0])
    assert command, f"there is no command {words[0]}"
    if isinstance(command, click.Group) and words[1:]:
        command = command.commands.get(words[1], command)
    return {"--help", *(name for each in command.params for name in each.opts)}


def test_the_python_examples_work(repo, monkeypatch, capsys):
    monkeypatch.chdir(repo)
    for block in (block for page in PAGES for block in blocks(page, "python")):
        exec(block, {})
    assert "We chose Postgres" in capsys.readouterr().out
