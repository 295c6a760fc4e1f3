"""What has gone wrong for users of other memory tools, played through the hooks."""

import time

import pytest

from rainman_core.engine import Engine
from rainman_core.memory import Memory
from rainman_core.model.filters import Filter
from rainman_core.system.lock import locked
from rainman_hooks import main
from rainman_hooks.recovery import brief as recovery
from rainman_hooks.worker import spawn
from rainman_ingest.hosts import lines
from rainman_ingest.hosts.claude_code import KINDS
from support.hooks import Reply, fire, payload_for
from support.projects import git
from support.transcript import Transcript
from support.troubles import GREEN, red

RULE = "Always use pnpm in this repository"


@pytest.fixture(autouse=True)
def no_hurry(monkeypatch):
    monkeypatch.setattr(recovery, "_READING_SECONDS", 600)


def test_a_hold_on_the_work_survives_compaction_in_its_own_session_alone(engine, tmp_path):
    hold = "revise the plan and show me before editing"
    ours = {"transcript_path": str(Transcript().user(hold).write(tmp_path / "s1.jsonl"))}
    other = Transcript().user("Add a footer").write(tmp_path / "s2.jsonl")
    fire(engine, "PreCompact", **ours)
    assert f'- "{hold}"' in fire(engine, "SessionStart", source="compact", **ours).context
    for source in ("startup", "compact"):
        given = fire(
            engine, "SessionStart", session="s2", source=source, transcript_path=str(other)
        )
        assert "plan" not in given.context


def test_no_hook_waits_for_a_writer(engine, repo, monkeypatch):
    """One that did would fail on the lock here, and be stopped at its deadline in a process."""
    engine.add(Memory(RULE, category="convention", trust="user"))
    monkeypatch.setattr(spawn, "start_worker", lambda call: None)
    monkeypatch.setattr(main, "_log_fault", lambda where, error: pytest.fail(repr(error)))
    fields = {"prompt": RULE, "tool_name": "Bash", "tool_input": {"command": "pytest"}}
    layer, said = engine.store.local_layer(), {}
    with locked(layer.journal.path), layer.index.database:
        for event in KINDS:
            for source in ("startup", "compact"):
                payload = payload_for(repo, event, event, source=source, error=red(), **fields)
                reply = Reply(main.handle(Engine(repo, blocking=False), payload))
                said[event] = said.get(event, "") + reply.context
    assert said["SessionStart"].count(RULE) == 2 and RULE in said["SubagentStart"]


def test_precompact_with_a_good_transcript_answers_in_plain_text(engine, tmp_path):
    path = Transcript().user("Fix the cart").bash("pytest", red(), 1).write(tmp_path / "s1.jsonl")
    printed = fire(engine, "PreCompact", transcript_path=str(path)).printed
    assert printed and not any(word in printed for word in ("{", "block", "hookSpecificOutput"))


def test_a_session_in_twenty_folders_leaves_nothing_in_the_repository(engine, repo, tmp_path):
    session, paths = Transcript(repo).user(RULE), [f"part{n}/a.py" for n in range(20)]
    for path in paths:
        (repo / path).parent.mkdir()
        (repo / path).write_text("def total(): ...\n")
        session.read(path).edit(path)
    common = {"transcript_path": str(session.reply("Done.").write(tmp_path / "s1.jsonl"))}
    before = set(repo.rglob("*")) - {repo / ".git" / "rainman-id"}
    fire(engine, "SessionStart", source="startup", **common)
    for path in paths:
        edit = {"tool_name": "Edit", "tool_input": {"file_path": str(repo / path)}}
        fire(engine, "PostToolUse", cwd=str((repo / path).parent), **edit, **common)
    fire(engine, "SessionEnd", **common)
    assert RULE in [memory.content for memory in engine.select()]
    assert set(repo.rglob("*")) - before == {repo / ".git" / "rainman-id"}
    listed = git(repo, "status", "--porcelain", "--ignored", "--untracked-files=all")
    assert sorted(listed.splitlines()) == sorted(f"?? {path}" for path in paths)
    git(repo, "fsck", "--strict")


def test_a_result_given_as_an_object_is_learned_from(engine, clock):
    for command, output in [("pytest | tail", red()), ("pip install money", ""), ("pytest", GREEN)]:
        clock.advance(seconds=1)
        response = {"stdout": output, "stderr": "", "interrupted": False, "isImage": False}
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": command}
        fire(engine, "PostToolUse", tool_response=response, **call)
    fire(engine, "SessionEnd")
    [card] = engine.select(Filter(forms=["card"]))
    assert "KeyError: 'currency'" in card.content and "pip install money" in card.content


def test_a_huge_line_and_an_unfinished_one_cost_no_turn_and_are_read_once(
    engine, tmp_path, monkeypatch
):
    session, path = Transcript(start=time.time()), tmp_path / "s1.jsonl"
    session.user("Show the log").tool("Grep", {}, "line\n" * 1_700_000).reply("Long.")
    read = len(session.user(f"{RULE}.").reply("Sure.").to_bytes())
    whole = session.user("Never edit vendor/.").reply("Fine.").to_bytes()
    path.write_bytes(whole[: read + 50])
    fire(engine, "Stop", transcript_path=str(path))
    assert [memory.content for memory in engine.select()] == [f"{RULE}."]

    parsed, parse = set(), lines._parse
    monkeypatch.setattr(lines, "_parse", lambda line: parsed.add(line) or parse(line))
    path.write_bytes(whole)
    fire(engine, "Stop", transcript_path=str(path))
    assert parsed == set(whole[read:].splitlines(keepends=True))
    assert [(m.content, m.recall_count) for m in engine.select()] == [
        ("Never edit vendor/.", 0),
        (f"{RULE}.", 0),
    ]
