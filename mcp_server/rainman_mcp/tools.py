"""The tools. Their arguments and first lines are those of rainman-memory's."""

from __future__ import annotations

import json
from functools import partial

from rainman_core import service
from rainman_core.engine import Engine
from rainman_core.forget.forget import would_change
from rainman_core.forget.permission import check_agent_may_erase
from rainman_core.forget.quotations import KEEP_ALL
from rainman_core.lifecycle import overview, scratch
from rainman_core.lifecycle.account import account_of
from rainman_core.lifecycle.account_text import week_lines
from rainman_core.memory import CATEGORIES, LAYERS, Memory, sessions_of
from rainman_core.model.filters import Filter
from rainman_core.project.describe import one_line
from rainman_core.project.validation import MAX_ITEMS
from rainman_core.system.errors import InvalidInput
from rainman_core.system.programs import runnable
from rainman_ingest.hosts import own_session, sign
from rainman_mcp import revising
from rainman_mcp.listing import listing
from rainman_mcp.tool import FLAG, MAX_LIMIT, NUMBER, TEXT, TEXTS, Call, Reply, Tool

MAX_QUERY = 500
MAX_ERROR = 1_000
NO_PROJECT = (
    "no project is open, so only the global layer is available; the user can name one with "
    "RAINMAN_PROJECT, or over HTTP with ?project=PATH"
)
_CATEGORY = TEXT | {"enum": list(CATEGORIES)}

_RELAY_SECONDS = 300


def recall(call: Call) -> Reply:
    engine = call.engine
    query, error = call.text("query")[:MAX_QUERY], call.text("error")[:MAX_ERROR]
    named = engine.find(query.strip())
    track = call.access != "read-only"
    if named and engine.settings.policy.may_serve(named, engine.now()):
        engine.record_use([named.id] if track else [])
        return listing(engine, [named], "Found 1 memories:", "")
    category = call.text("category").strip().lower()
    where = Filter(
        categories=[category] if category in CATEGORIES else [],
        states=[] if call.flag("archived") else ["active"],
    )
    files = [engine.project.relative(path) or path for path in call.texts("files")[:MAX_ITEMS]]
    hits = service.recall(
        engine,
        query,
        call.limit(5),
        where,
        error=error,
        files=files,
        session=own_session(),
        track=track,
        all_projects=call.flag("all_projects"),
    )
    return listing(engine, hits, f"Found {len(hits)} memories:", "No memories found.")


def remember(call: Call) -> Reply:
    layer = call.choice("layer", LAYERS) or ("global" if call.flag("global") else "local")
    if call.flag("global") and layer != "global":
        raise InvalidInput(f"global and layer {layer} name different layers")
    if layer != "global" and not call.has_project:
        raise InvalidInput(f"nothing was saved: {NO_PROJECT}")
    category = call.text("category").strip().lower() or "note"
    notices = [] if category in CATEGORIES else ["the category is unknown, so it became note"]
    name = call.text("workspace")
    if name and layer != "local":
        raise InvalidInput("a scratch note stays in the local layer")
    add = (
        partial(scratch.add, call.engine, name) if name else partial(service.remember, call.engine)
    )
    if check := call.text("guard"):
        if name:
            raise InvalidInput("a scratch note cannot carry a guard")
        add = partial(service.remember_guarded, call.engine, check=check, by="agent")
    given = Memory(
        call.text("content"),
        category="note" if notices else category,
        tags=call.texts("tags"),
        file_refs=call.texts("file_refs") or call.texts("files"),
        layer=layer,
        source="mcp",
        trust="agent",
    )
    sign(given, call.host)
    saved = add(given)
    memory = saved.memory
    notices += map(runnable, dict.fromkeys(saved.notices))
    # The hook has just saved the text of the user's /rainman:remember, as the user's own.
    is_relayed = (
        memory.source == "command" and call.engine.now() - memory.timestamp < _RELAY_SECONDS
    )
    if not (saved.created or is_relayed):
        notices.append("this was already known, so the older memory was refreshed")
    lines = [f"Remembered [{memory.category}]: {one_line(memory.content, 100)}"]
    lines += [f"ID: {memory.id}", *(f"Note: {notice}" for notice in notices)]
    data = {"id": memory.id, "category": memory.category, "layer": memory.layer}
    return Reply("\n".join(lines), data | {"created": saved.created, "notices": notices})


def context(call: Call) -> Reply:
    hits = call.engine.context(call.limit(10))
    return listing(call.engine, hits, "Current context:", "No memories yet.")


def links(call: Call) -> Reply:
    reference = call.text("ref")[:MAX_QUERY]
    memories = overview.linked_to(call.engine, reference, MAX_LIMIT)
    shown = f"linked to '{one_line(reference, 200)}'"
    return listing(call.engine, memories, f"Memories {shown}:", f"No memories {shown}")


def status(call: Call) -> Reply:
    found, account = overview.status(call.engine), account_of(call.engine)
    data = {name: found[name] for name in ("total", "by_layer", "by_kind", "by_category", "paused")}
    data["top_tags"] = [one_line(tag, 50) for tag in found["top_tags"]]
    data["project"] = found["project"] if call.has_project else None
    problems = found["problems"][:5] + ([] if call.has_project else [NO_PROJECT])
    data["problems"] = [one_line(problem, 300) for problem in problems]
    lines = [
        f"Total memories: {data['total']}",
        f"By layer: {json.dumps(data['by_layer'])}",
        f"By category: {json.dumps(data['by_category'])}",
        *([f"Top tags: {', '.join(data['top_tags'])}"] if data["top_tags"] else []),
        f"Project: {data['project'] or 'none'}" + (" (paused)" if data["paused"] else ""),
        *(f"Problem: {problem}" for problem in data["problems"]),
        f"The user's rules: {len(account.rules)}. Awaiting their review: {len(account.waiting)}.",
        f"Last 7 days: {' '.join(week_lines(account.week))}",
    ]
    return Reply("\n".join(lines), data)


def forget(call: Call) -> Reply:
    call.require_write()
    engine, memory = call.engine, call.engine.get(call.text("id"))
    if call.access != "full":
        check_agent_may_erase(engine, memory)
    # The replies leave the text out: they would put it in the transcript once more.
    if call.arguments.get("keep") is None and (others := _bystanders(engine, memory)):
        named = ", ".join(f"{each.id} ({each.form or each.kind})" for each in others[:MAX_LIMIT])
        text = (
            f"Nothing was erased yet. Other memories ({len(others)}) quote it and would change: "
            f"{named}. Ask the user, then call again with keep: the ids to leave as they are, "
            f'[] for none or ["{KEEP_ALL}"] for all.'
        )
        return Reply(text, {"result": text, "would_change": [o.id for o in others[:MAX_LIMIT]]})
    keep = [each if each == KEEP_ALL else engine.get(each).id for each in call.texts("keep")]
    forgotten = service.forget(engine, memory.id, keep)
    changed, copies = forgotten.changed[:MAX_LIMIT], forgotten.beyond_reach[:10]
    lines = [f"Forgot {memory.id}", f"Copies may remain in: {'; '.join(copies)}"]
    lines += [f"Its quotations were erased from: {', '.join(changed)}"] if changed else []
    data = {"forgot": memory.id, "changed": changed, "copies_may_remain_in": copies}
    return Reply("\n".join(lines), data)


def _bystanders(engine: Engine, memory: Memory) -> list[Memory]:
    """All that would change, unless that is only the account of the session that taught it."""
    others, own = would_change(engine, memory), set(sessions_of(memory))
    is_its_source = all(o.kind == "episode" and own.intersection(sessions_of(o)) for o in others)
    return [] if is_its_source else others


TOOLS = [
    Tool(
        recall,
        "reads",
        "Search this project's memory: rules, decisions, fixes, dead ends, past sessions, commits. "
        "Use specific words, a time (yesterday), or an id to read one memory whole.",
        {
            "query": TEXT,
            "limit": NUMBER | {"default": 5},
            "category": _CATEGORY,
            "files": TEXTS | {"description": "Files being worked on"},
            "error": TEXT | {"description": "The error as printed"},
            "archived": FLAG,
            "all_projects": FLAG | {"description": "Only if the user asks"},
        },
        required=["query"],
        always_loaded=True,
    ),
    Tool(
        remember,
        "adds",
        "Save one fact that a later session needs and the code does not show: a decision and its "
        "reason, a root cause, a failed approach. Make it clear on its own.",
        {
            "content": TEXT,
            "category": _CATEGORY,
            "tags": TEXTS,
            "file_refs": TEXTS,
            "global": FLAG | {"description": "Holds in every project"},
            "layer": TEXT
            | {"enum": list(LAYERS), "description": "Default local; project is shared through git"},
            "workspace": TEXT | {"description": "Makes it a scratch note there"},
            "guard": TEXT
            | {"description": "For a ban, what to stop: `git push --force`, `edit dist/`"},
        },
        required=["content"],
        always_loaded=True,
    ),
    Tool(context, "reads", "List the strongest lessons, with no query.", {"limit": NUMBER}),
    Tool(
        links,
        "reads",
        "List the memories about a file, tag or phrase, or linked to an id.",
        {"ref": TEXT},
        required=["ref"],
    ),
    Tool(status, "reads", "Count the memories and report problems."),
    Tool(
        forget,
        "destroys",
        "Erase a memory for good. Only when the user asks.",
        {"id": TEXT, "keep": TEXTS},
        required=["id"],
    ),
    *revising.TOOLS,
]
