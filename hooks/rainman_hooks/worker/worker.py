"""The process that a hook leaves behind for a moment, to do what the agent should not wait for."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial

from rainman_core import service
from rainman_core.engine import Engine
from rainman_core.lifecycle import guards
from rainman_core.memory import Memory
from rainman_core.system import faults, metrics
from rainman_hooks.call import Call
from rainman_hooks.recovery import delivery
from rainman_hooks.worker import Message

_LONGEST_RULE = 600  # a longer text is a note, which comes when it is relevant


def _learn(call: Call) -> None:
    from rainman_hooks.worker.learning import learn_after_hook

    learn_after_hook(call.engine, call.hook)


def _remember(call: Call) -> None:
    """The agent saves the command's text too, but only a hook knows that the user typed it."""
    from rainman_core.lifecycle.scoping import apply_scope, stated_scope
    from rainman_ingest.hosts.transcripts import transcripts_of

    hook = call.hook
    if transcripts_of(hook.host).agent_sent(hook.transcript, hook.prompt):
        return
    text = hook.prompt.split(None, 1)[1]
    engine, memory = call.engine, Memory(text, trust="user", source="command")
    if len(text) <= _LONGEST_RULE:
        memory.category, memory.metadata["quote"] = "convention", text
        here = engine.project.relative(engine.project.start) or ""
        apply_scope(engine, memory, stated_scope(engine.project, text, text, here), hook.session_id)
    service.remember(engine, memory)


def _maintain(call: Call) -> None:
    from rainman_hooks.worker.maintenance import AT_SESSION_END, AT_SESSION_START

    for task in AT_SESSION_START if call.hook.kind == "session_start" else AT_SESSION_END:
        _attempt(task.__name__, partial(task, call.engine))


JOBS = {"learn": _learn, "remember": _remember, "maintenance": _maintain, "brief": delivery.prepare}


def run(message: Message) -> None:
    engine = Engine(message.folder)
    _attempt("index", lambda: engine.reading(lambda: None))
    for name in message.jobs:
        _attempt(name, partial(JOBS[name], Call(engine, message.hook)))
    if message.jobs and not message.hook.is_scripted:
        _attempt("guards", partial(guards.offer_one, engine))
    engine.close()
    metrics.export()


def _attempt(name: str, work: Callable[[], object]) -> None:
    try:
        work()
    except Exception as error:
        faults.log(f"background:{name}", error)


if __name__ == "__main__":
    _attempt("start", lambda: run(Message.decode(sys.stdin.buffer.read())))
