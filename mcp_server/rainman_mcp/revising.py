"""The tools that change memories already stored: `revise` and `scratch`."""

from __future__ import annotations

from rainman_core.lifecycle import editing, linking
from rainman_core.lifecycle import scratch as workspaces
from rainman_core.memory import LINK_TYPES
from rainman_core.project.describe import age
from rainman_core.system.errors import InvalidInput
from rainman_core.system.programs import runnable
from rainman_mcp.listing import listing
from rainman_mcp.tool import FLAG, TEXT, TEXTS, Call, Reply, Tool

_ACTIONS = ("append", "replace", "helpful", "wrong", "archive", "restore", *LINK_TYPES)
_MOST_LISTED = 30


def revise(call: Call) -> Reply:
    engine, action = call.engine, call.choice("action", _ACTIONS)
    memory_id = engine.get(call.text("id")).id
    notices: list[str] = []
    if action in ("append", "replace"):
        text, replace = call.text("text"), action == "replace"
        notices = editing.edit(engine, memory_id, text, by="agent", replace=replace).notices
        done = f"Updated {memory_id}"
    elif action in ("helpful", "wrong"):
        editing.give_feedback(engine, memory_id, helpful=action == "helpful")
        done = f"Marked {memory_id} {action}"
    elif action in ("archive", "restore"):
        getattr(editing, action)(engine, memory_id, by="agent")
        done = f"{action.title()}d {memory_id}"
    elif action and call.text("target"):
        target = engine.get(call.text("target")).id
        is_made = linking.link(engine, memory_id, action, target, by="agent")
        done = f"{'Linked' if is_made else 'Proposed to the user'}: {memory_id} {action} {target}"
    else:
        raise InvalidInput(f"{action} needs the argument target" if action else "action is empty")
    return _reply(done, notices)


def scratch(call: Call) -> Reply:
    engine, name = call.engine, call.text("workspace")
    if call.flag("end"):
        call.require_write()
        is_free = call.access == "full"
        kept, discarded = workspaces.end(engine, name, call.texts("keep"), erases_any=is_free)
        notices = [notice for saved in kept for notice in saved.notices]
        return _reply(f"Ended: kept {len(kept)}, discarded {discarded}", notices)
    if name:
        return listing(engine, workspaces.notes(engine, name)[::-1], "Notes:", "No notes yet.")
    lines = [
        f"{each.name}: {each.notes} notes, last active {age(each.last_active, engine.now())}"
        for each in workspaces.workspaces(engine)[:_MOST_LISTED]
    ]
    return _reply("\n".join(lines) or "No workspace is open.", [])


def _reply(result: str, notices: list[str]) -> Reply:
    result, notices = runnable(result), list(map(runnable, notices))
    text = "\n".join([result, *(f"Note: {notice}" for notice in notices)])
    return Reply(text, {"result": result, "notices": notices})


TOOLS = [
    Tool(
        revise,
        "adds",
        "Reversibly change a memory: its text, feedback, state, or a link to target.",
        {"id": TEXT, "action": TEXT | {"enum": list(_ACTIONS)}, "text": TEXT, "target": TEXT},
        required=["id", "action"],
    ),
    Tool(
        scratch,
        "destroys",
        "List scratch workspaces, or one's notes. end discards all but the ids in keep.",
        {"workspace": TEXT, "end": FLAG, "keep": TEXTS},
    ),
]
