"""A session's visits to the repositories inside its folder, each of which is a project too."""

from __future__ import annotations

import json

from rainman_core.engine import Engine
from rainman_core.project import nesting
from rainman_core.project.identity import find_project_id
from rainman_core.project.pause import is_paused
from rainman_core.system import files
from rainman_hooks.call import VISITS, Call
from rainman_ingest.hosts import HookEvent

_MOST_VISITED = 8


def visit(call: Call) -> None:
    """Let the repository that is being worked in speak, and those that were worked in learn."""
    kind = call.hook.kind
    if kind == "tool_use":
        if root := _entered(call):
            _speak(call, root)
    elif kind == "prompt" and not call.hook.prompt.startswith("/"):
        for root in call.visited()[-1:]:
            _speak(call, root)
    elif kind in ("stop", "session_end") and call.settings["learn"] and call.has_transcript():
        from rainman_hooks.worker.spawn import start_worker

        for root in call.visited()[-_MOST_VISITED:]:
            if guest := _guest(call, root):
                guest.learn()
                start_worker(guest)


def _entered(call: Call) -> str:
    engine, hook = call.engine, call.hook
    inner = nesting.inner_repository(engine.project, hook.path or hook.cwd)
    # Reading a dependency's source must not make a project of it.
    if not inner or not (
        hook.written or inner.shares_memories() or find_project_id(inner, engine.dirs.data)
    ):
        return ""
    if call.visited()[-1:] != [inner.root]:
        engine.state_dir()
        files.append_line(call.log.path(VISITS), json.dumps({"root": inner.root}))
    return inner.root


def _guest(call: Call, root: str) -> Call | None:
    hook = HookEvent(**vars(call.hook))
    hook.visiting_from = call.engine.project.root
    guest = Call(Engine(root, clock=call.engine.now, blocking=False), hook, call.deadline)
    guest.log = call.log  # one context, in which nothing is said twice
    return guest if guest.settings["enabled"] and not is_paused(guest.engine.env) else None


def _speak(call: Call, root: str) -> None:
    from rainman_hooks.events import prompt, session_start, tool_use
    from rainman_hooks.worker.spawn import start_worker

    guest = _guest(call, root)
    if guest is None:
        return
    place = call.engine.project.relative(root) or root
    if guest.may_push("startup") and _is_new_in_this_context(call, root):
        guest.engine.reading(lambda: session_start.give_brief(guest))
        call.pass_on(guest, place)
    (tool_use if call.hook.kind == "tool_use" else prompt).handle(guest)
    call.pass_on(guest, place)
    guest.jobs.clear()  # it learns when the turn ends
    if guest.needs_worker():
        start_worker(guest)
    guest.engine.close()


def _is_new_in_this_context(call: Call, root: str) -> bool:
    path = call.log.path(".briefed")
    entry = {"root": root, "agent": call.agent, "window": call.log.window(call.agent)[1]}
    return entry not in files.read_json_lines(path) and bool(
        files.append_line(path, json.dumps(entry))
    )
