"""Rainman in real shells: completion, pipes and process substitution."""

import os
import shutil
import subprocess
import sysconfig

import pytest

from rainman_core.memory import Memory
from rainman_core.shell.errors import errors_in_query
from support.projects import run_rainman

# Each loads the script and prints what it offers after `rainman forget `.
COMPLETE = {
    "bash": """eval "$(rainman completion bash)"
        COMP_WORDS=(rainman forget ""); COMP_CWORD=2
        _rainman_completion rainman; echo "${COMPREPLY[@]}" """,
    "zsh": """compdef() { :; }; _describe() { print -l -- "${(@P)3}"; }
        eval "$(rainman completion zsh)"
        words=(rainman forget ""); CURRENT=3; _rainman_completion""",
    "fish": "rainman completion fish | source; complete -C 'rainman forget '",
}


def in_shell(shell, folder, script):
    if not shutil.which(shell) or os.name == "nt":
        pytest.skip(f"{shell} is not installed")
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    done = subprocess.run(
        [shell, "-c", script],
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        encoding="utf-8",
    )
    return done.stdout


@pytest.mark.parametrize("shell", COMPLETE)
def test_completion_offers_ids_and_none_that_a_shell_would_run(shell, engine, repo):
    engine.put([Memory("Money, in cents: always", id="abc123"), Memory("Odd id", id="$(whoami)")])
    offered = in_shell(shell, repo, COMPLETE[shell])
    assert "abc123" in offered and "whoami" not in offered


def test_context_can_be_read_through_process_substitution(repo):
    script = (
        "echo 'Money is in cents' | rainman add - >/dev/null; cat <(rainman context --format md)"
    )
    assert in_shell("bash", repo, script).startswith("- **[note]** Money is in cents")


def test_a_piped_log_finds_the_fix_for_its_error_and_nothing_for_its_other_words(engine, repo):
    error = "ModuleNotFoundError: No module named 'yaml'"
    topics = ["webpack chunk", "docker layer", "cache warmup", "schema check", "asset hash"]
    engine.put(Memory(f"Running the {topic} step finished in parallel") for topic in topics)
    engine.put(
        [Memory("Install the dev extra first", keys=[each.key for each in errors_in_query(error)])]
    )
    noise = "".join(f"running the {topic} step: finished\n" for topic in topics) * 200
    log = f"{noise}Traceback (most recent call last):\n\x1b[31m{error}\x1b[0m\n{noise}"
    done = run_rainman(repo, "recall", "-", "--format", "plain", stdin=log)
    assert done.stdout == "Install the dev extra first\n"
