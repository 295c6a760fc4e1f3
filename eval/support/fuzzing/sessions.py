"""Sessions, step by step and then damaged: as transcripts, and as the payloads of hooks."""

import io
import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from eval.support.fuzzing.draw import (
    COMMANDS,
    OUTPUTS,
    PATHS,
    PRIVATE,
    PROMPTS,
    REPLIES,
    SECRET,
    Draw,
)
from eval.support.fuzzing.stores import empty_project
from rainman_core.model.filters import Filter
from rainman_hooks.call import BUDGETS
from rainman_hooks.main import handle
from rainman_ingest import serialization
from rainman_ingest.hosts.claude_code.reader import Cursor, Reader
from rainman_ingest.transcripts.learner import learn_session

sys.path.insert(0, str(Path(__file__).parents[3] / "tests"))
from support import learning
from support.transcript import Transcript

_MOST_STEPS = 30
_EVENTS = (
    *("UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "Stop", "SessionStart"),
    *("PreCompact", "PostCompact", "SubagentStart", "SubagentStop", "SessionEnd"),
)


def transcript_events(data: bytes) -> None:
    """Stopping at any byte, saving the cursor as JSON and going on gives the same events."""
    draw = Draw(data)
    where = draw.below(256)
    whole = _transcript(draw, "/shop")
    cursor = Cursor()
    first = _events(whole[: len(whole) * where // 255], cursor)
    rest = _events(whole, serialization.load(Cursor, json.loads(json.dumps(asdict(cursor)))))
    assert first + rest == _events(whole, Cursor())


def transcript(data: bytes) -> None:
    """Through the extractors and the brief: no fault, no leak, and nothing learned twice."""
    with empty_project() as engine:
        path = Path(engine.project.root).with_name("s1.jsonl")
        path.write_bytes(_transcript(Draw(data), engine.project.root))
        compacted = {"source": "compact", "session_id": "s1", "transcript_path": str(path)}
        _check_reply(handle(engine, {"hook_event_name": "SessionStart"} | compacted))
        for fault in learn_session(engine, path, ended=True).faults:
            raise fault
        _check_reply(handle(engine, {"hook_event_name": "SessionStart"} | compacted))
        assert not learning.learn(engine, path, ended=True, from_start=True).created
        assert PRIVATE not in json.dumps([m.to_dict() for m in engine.select(Filter(states=()))])


def payloads(data: bytes) -> None:
    draw = Draw(data)
    with empty_project() as engine:
        settings = {"ingest.background": False, "sleep.background": False}
        Path(engine.project.shared_dir, "config.json").write_text(json.dumps(settings))
        for _ in range(8):
            payload = _payload(draw, engine.project.root)
            if draw.below(2):
                draw.damage(payload)
            _check_reply(handle(engine, payload | {"hook_event_name": draw.pick(_EVENTS)}))
            if not draw.more():
                break


def _check_reply(reply: str) -> None:
    assert SECRET[4:] not in reply and PRIVATE not in reply
    if reply.startswith("{") and (output := json.loads(reply).get("hookSpecificOutput")):
        context = output["additionalContext"]
        assert len(context) <= max(BUDGETS.values())
        assert context.count("<rainman>") == context.count("</rainman>") == 1
        assert "<system-reminder" not in context


def _events(data: bytes, cursor: Cursor) -> list[object]:
    """Without the ends of turns, which a reader that runs out of lines may tell of sooner."""
    batches = Reader(io.BytesIO(data), cursor).batches()
    found = [event for batch in batches for event in batch]
    return [(e.uuid, type(e)) for e in found if type(e).__name__ != "TurnEnd"]


def _payload(draw: Draw, root: str) -> dict[str, Any]:
    arguments = {"command": draw.text(COMMANDS), "file_path": f"{root}/{draw.pick(PATHS)}"}
    output = draw.text(OUTPUTS)
    return {
        "session_id": "s1",
        "agent_id": draw.pick(("", "a1")),
        "cwd": root,
        "transcript_path": "",
        "source": draw.pick(("startup", "compact", "resume")),
        "prompt": draw.text(PROMPTS),
        "tool_name": draw.pick(("Bash", "Edit", "Read", "PowerShell")),
        "tool_input": arguments,
        "tool_response": {"stdout": output},
        "error": f"Exit code 1\n{output}",
        "last_assistant_message": draw.text(REPLIES),
    }


def _transcript(draw: Draw, root: str) -> bytes:
    session = Transcript(cwd=root, session_id="s1")
    steps = (
        lambda: session.user(draw.text(PROMPTS)),
        lambda: session.reply(draw.text(REPLIES)),
        lambda: session.bash(draw.text(COMMANDS), draw.text(OUTPUTS), exit_code=1),
        lambda: session.bash(draw.text(COMMANDS), draw.text(OUTPUTS)),
        lambda: session.edit(draw.pick(PATHS), draw.noise(), draw.noise()),
        lambda: session.bash(COMMANDS[0], OUTPUTS[1], exit_code=1).edit(PATHS[0]),
        lambda: session.bash(COMMANDS[0], OUTPUTS[0]),
        lambda: session.say(draw.text(REPLIES)),
        lambda: session.mid_turn(draw.text(PROMPTS)),
        lambda: session.refuse(draw.text(COMMANDS), draw.text(PROMPTS)),
        lambda: session.ask(draw.text(REPLIES), {"Redis": draw.noise(), "SQLite": ""}, "Redis"),
        lambda: session.plan(draw.text(REPLIES), draw.pick(PATHS)),
        lambda: session.todos({draw.text(PROMPTS): "pending", draw.noise(): "completed"}),
        lambda: session.subagent(draw.noise(), draw.text(REPLIES)),
        lambda: session.bash(draw.text(COMMANDS), backgroundTaskId="b1"),
        lambda: session.notify("b1", draw.pick(("completed", "failed")), "exit code 1"),
        lambda: session.record("queue-operation", operation=draw.pick(("enqueue", "remove"))),
        session.interrupt,
        session.compact,
        *[lambda: draw.damage(draw.pick(session.records[-2:] or [{}]))] * 5,
    )
    torn = draw.below(16) == 15
    for _ in range(_MOST_STEPS):
        if draw.more():
            draw.pick(steps)()
    whole: bytes = session.to_bytes()
    return Draw(whole[-8:]).tear(whole) if torn and PRIVATE.encode() not in whole else whole


SEEDS = {transcript_events: (), transcript: (), payloads: ()}
