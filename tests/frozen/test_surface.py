"""What is public stays: surface.txt records it, and `scripts/surface` records additions."""

import json
import os
import shlex
from pathlib import Path

import pytest

from rainman.doctor.finding import passed
from rainman_mcp.tool import Call
from rainman_mcp.tools import TOOLS
from support import reference
from support.hooks import configure, fire
from support.memories import note, rule
from support.surface import declared, json_fields

RECORD = Path(__file__).with_name("surface.txt")
# One call of everything that prints JSON, in an order that leaves each something to show.
COMMANDS = {
    "add": "'Staging listens on port 5433' -t staging -f pay.py",
    "update": "aaaaaa 'Ask first'",
    "recall": "staging port",
    "links": "pay.py",
    "show": "aaaaaa",
    "pin": "",
    "review": "",
    "guard": "",
    "share": "",
    "scratch show": "flaky",
    "import": "more.jsonl",
    "config": "",
    "consolidate": "--dry-run",
    "sync": "--dry-run",
    **dict.fromkeys(("list", "context", "working", "log", "status", "export", "check"), ""),
    **dict.fromkeys(("scratch", "scratch list", "semantic status", "remote show"), ""),
    **dict.fromkeys(("doctor", "mcp-config"), ""),
}
TOOL_CALLS = {
    "remember": {"content": "Deploys stop on Fridays", "tags": ["ops"]},
    "recall": {"query": "staging port"},
    "context": {},
    "links": {"ref": "pay.py"},
    "status": {},
    "scratch": {"workspace": "flaky"},
    "revise": {"id": "bbbbbb", "action": "helpful"},
    "forget": {"id": "bbbbbb"},
}


@pytest.fixture
def printed(cli, engine, repo, clock, tmp_path, monkeypatch):
    """The fields of each JSON answer, from a store that has a little of everything."""
    clock.now = os.path.getmtime(tmp_path)  # the command reads the real clock
    configure(engine)
    note(engine, "Staging listens on port 5432", id="aaaaaa", pinned=True, file_refs=["pay.py"])
    note(engine, "The cache warms slowly", "agent", id="bbbbbb")
    note(engine, "Only fails when the cache is cold", workspace="flaky")
    rule(engine, "Money is in cents", layer="project", file_refs=["gone.py"])
    rule(engine, "Use pnpm", provisional=True)
    rule(engine, "Never edit vendor/")
    fire(engine, "SubagentStart", agent_id="a1")
    (repo / "more.jsonl").write_text('{"content": "An imported note"}\n')
    assert cli("remote", "add", tmp_path / "remote").code == 0
    # The checks take seconds, and only the shape of a row is wanted here.
    monkeypatch.setattr("rainman.doctor.examination.examine", lambda *_, **__: [("a", passed("b"))])
    lines = set()
    for name, arguments in COMMANDS.items():
        done = cli(*name.split(), *shlex.split(arguments), "--format", "json")
        assert done.code == 0 and json.loads(done.out), f"{name} shows nothing: {done.err}"
        lines.update(json_fields(f"json {name}", json.loads(done.out)))
    tools = {tool.name: tool for tool in TOOLS}
    for name, arguments in TOOL_CALLS.items():
        reply = tools[name](Call(engine, True, arguments))
        lines.update(json_fields(f"mcp result {name}", reply.data))
    return lines


def test_every_json_answer_is_sampled():
    contexts = reference.command_contexts()
    printing = [c for c in contexts if any("--format" in each.opts for each in c.command.params)]
    assert {c.command_path.removeprefix("rainman ") for c in printing} == set(COMMANDS)
    assert {tool.name for tool in TOOLS} == set(TOOL_CALLS)


def test_nothing_public_is_removed_changed_or_added_unrecorded(printed):
    recording = os.environ.get("RECORD_SURFACE")
    for page in reference.PAGES if recording else ():
        page.write_bytes(reference.regenerated(page).encode())
    now, recorded = declared() | printed, set(RECORD.read_text(encoding="utf-8").splitlines())
    if recording:
        recorded = now if recording == "--break" else recorded | now
        RECORD.write_bytes("".join(f"{line}\n" for line in sorted(recorded)).encode())
    lost, new = ("\n".join(sorted(lines)) for lines in (recorded - now, now - recorded))
    assert not lost, f"Users rely on these, which were removed or changed:\n{lost}"
    assert not new, f"These are new. To promise them for good, run scripts/surface:\n{new}"
