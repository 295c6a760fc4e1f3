"""The everyday commands, as a person or a script meets them."""

import json
import pkgutil
import re
import subprocess
import sys

import pytest

from rainman import __version__
from rainman.cli import commands
from rainman_core.memory import Memory
from support.projects import git, run_rainman


def added(cli, *arguments):
    return re.search(r"^  id: (\S+)$", cli("add", *arguments).out, re.M)[1]


def test_add_recall_show_and_forget(cli, repo):
    memory_id = added(
        cli, "-c", "Decision", "-t", "db", "-f", "db.py", "We chose Postgres for JSONB"
    )
    assert memory_id in cli("recall", "why", "postgres").out
    assert cli("recall", "postgres", "-F", "plain").out == "We chose Postgres for JSONB\n"
    assert cli("recall", "postgres", "-F", "md").out.startswith("- **[decision]** We chose")
    assert "trust:      user" in cli("show", memory_id[:5]).out
    assert memory_id in cli("links", "DB.py").out and memory_id in cli("context").out
    assert "Total memories: 1" in cli("status").out
    assert git(repo, "status", "--porcelain") == ""
    assert "transcripts" in cli("forget", memory_id).err
    assert cli("recall", "postgres").out == "No memories found.\n"


def test_json_has_scores_and_is_an_empty_array_for_no_hit(cli):
    added(cli, "Thumbnails are cached in Redis")
    [hit] = json.loads(cli("recall", "-", "-F", "json", "--no-track", stdin=b"redis").out)
    assert hit["score"] > 0 and hit["explain"] and hit["linked_ids"] == []
    assert json.loads(cli("show", hit["id"], "-F", "json").out)["recall_count"] == 0
    nothing = cli("recall", "zebra", "-F", "json")
    assert (nothing.code, json.loads(nothing.out)) == (0, [])


@pytest.mark.parametrize("command", [["list"], ["context"], ["links", "x"], ["status"], ["log"]])
def test_every_reading_command_takes_json(cli, command):
    assert json.loads(cli(*command, "--format", "json").out) is not None


def test_after_init_a_person_shares_and_an_agent_does_not(cli, monkeypatch):
    cli("init")
    mine = json.loads(cli("add", "Money is whole cents", "-F", "json").out)
    monkeypatch.setenv("CLAUDE_CODE_CHILD_SESSION", "1")
    agents = json.loads(cli("add", "The cart rounds each line", "-F", "json").out)
    assert [(m["layer"], m["trust"]) for m in (mine, agents)] == [
        ("project", "user"),
        ("local", "agent"),
    ]


def test_filters_narrow_a_listing(cli, engine):
    old = Memory("An old failure", id="old", category="failure", tags=["DB"], timestamp=1e9)
    engine.put([old, Memory("A newer note", id="new", file_refs=["a.py"], layer="global")])
    for flags, wanted in [
        (["-c", "failure"], "old"),
        (["-t", "db"], "old"),
        (["--before", "2010-01-01"], "old"),
        (["--since", "2010-01-01"], "new"),
        (["-f", "./a.py"], "new"),
        (["--layer", "global"], "new"),
    ]:
        assert [m["id"] for m in json.loads(cli("list", "-F", "json", *flags).out)] == [wanted]


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["add", "hi"], 1, "at least 5 characters"),
        (["add", "-c", "nope", "Some text"], 2, "'nope' is not one of"),
        (["recall", "x", "-n", "0"], 2, "--limit"),
        (["list", "--since", "soon"], 2, "such as 30d"),
        (["show", "nothing"], 1, "no memory has the id"),
        (["import", "missing.json"], 2, "No such file"),
        (["frobnicate"], 2, "No such command"),
    ],
)
def test_bad_input_gets_one_clear_line(cli, arguments, code, cause):
    done = cli(*arguments)
    assert (done.code, done.out, done.err.count("\n")) == (code, "", 1) and cause in done.err


def test_a_cut_is_reported(cli):
    assert "cut from 6,000 to 5,000" in cli("add", "-", stdin=b"a word" * 1000).err


def test_the_help_fits_a_screen_and_names_every_command(cli):
    shown = cli("--help").out
    assert shown.count("\n") <= 24 and max(map(len, shown.splitlines())) < 80
    assert "...\n" not in shown, "a description was cut short"
    modules = {module.name for module in pkgutil.iter_modules(commands.__path__)}
    assert modules <= set(re.findall(r"\w+", shown.replace("-", "_")))


def test_version(cli):
    assert cli("--version").out == f"rainman {__version__}\n"


def test_a_pipe_gets_utf8_and_no_colour_and_may_close_early(engine, repo):
    engine.put(Memory(f"Café 菜单 number {n} " * 20, id=f"m{n}") for n in range(1500))
    shown = run_rainman(repo, "recall", "café", env={"PYTHONIOENCODING": "cp1252"}).stdout
    assert "菜单" in shown and "\x1b" not in shown
    command = [sys.executable, "-m", "rainman", "export"]
    process = subprocess.Popen(command, cwd=repo, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    process.stdout.readline()
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_on_a_terminal_list_and_status_lead_with_lessons(cli, engine, monkeypatch):
    engine.put([Memory("Money is in cents", category="convention", timestamp=1_000)])
    engine.put(Memory(f"Section {n}", kind="reference", timestamp=2_000 + n) for n in range(60))
    piped = cli("list").out
    assert "Money" not in piped and "\nTotal memories: 61\n" in cli("status").out
    monkeypatch.setattr("rainman.cli.output.is_terminal", lambda stream: True)
    rows = cli("list").out.splitlines()[1:]
    assert "Money" in rows[0] and "Section 59" in rows[1] and len(rows) == 50
    assert cli("list", "-F", "plain").out.startswith("Section 59")
    status = cli("status").out
    places = [status.index(part) for part in ("Rules in force", "Money", "60 references")]
    assert places == sorted(places)


def test_a_terminal_list_tells_a_possible_rule_from_one_in_force(cli, engine, monkeypatch):
    rule = {"category": "convention", "form": "rule", "trust": "user"}
    engine.put([Memory("Use tabs", id="a1", provisional=True, **rule), Memory("Use uv", **rule)])
    monkeypatch.setattr("rainman.cli.output.is_terminal", lambda stream: True)
    assert re.findall(r"\(awaits review\) (\w+ \w+)", cli("list").out) == ["Use tabs"]
    cli("review", "approve", "a1")
    assert "awaits review" not in cli("list").out
