"""The process that a hook leaves behind for a moment, to do what the agent should not wait for."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from rainman_core import service
from rainman_core.engine import Engine
from rainman_core.memory import Memory
from rainman_core.system import faults
from rainman_hooks.recovery import delivery


def _learn(engine: Engine, payload: dict[str, Any]) -> None:
    from rainman_hooks.worker.learning import learn_after_hook

    learn_after_hook(engine, payload)


def _remember(engine: Engine, payload: dict[str, Any]) -> None:
    """The agent saves the command's text too, but only a hook knows that the user typed it."""
    from rainman_core.language.rules import rule_strength
    from rainman_ingest.hosts.claude_code.relayed import agent_sent

    if agent_sent(payload.get("transcript_path"), payload["prompt"]):
        return
    text = payload["prompt"].split(None, 1)[1]
    category = "convention" if rule_strength(text) else "note"
    service.remember(engine, Memory(text, category=category, trust="user", source="command"))


def _chores(engine: Engine, payload: dict[str, Any]) -> None:
    from rainman_hooks.worker.maintenance import AT_SESSION_END, AT_SESSION_START

    starting = payload["hook_event_name"] == "SessionStart"
    for chore in AT_SESSION_START if starting else AT_SESSION_END:
        _attempt(chore.__name__, partial(chore, engine))


JOBS = {"learn": _learn, "remember": _remember, "chores": _chores, "brief": delivery.prepare}


def run(job: dict[str, Any]) -> None:
    engine = Engine(job["folder"])
    _attempt("index", lambda: engine.reading(lambda: None))
    for name in job["jobs"]:
        _attempt(name, partial(JOBS[name], engine, job["payload"]))
    engine.close()


def _attempt(name: str, work: Callable[[], object]) -> None:
    try:
        work()
    except Exception as error:
        faults.log(f"background:{name}", error)


if __name__ == "__main__":
    _attempt("start", lambda: run(json.loads(sys.stdin.buffer.read())))
