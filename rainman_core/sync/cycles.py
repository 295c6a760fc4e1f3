"""Memories that different devices have superseded by each other, which leaves none current."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial

from rainman_core.engine import Engine
from rainman_core.memory import Memory
from rainman_core.model.filters import EVERYTHING
from rainman_core.sync.changes import Change

Lookup = Callable[[Iterable[str]], dict[str, Memory]]


def break_cycles(engine: Engine, layer: str, changes: Iterable[Change]) -> list[str]:
    """Make the newest of each cycle current again, and say so. Needs the layer's lock."""
    ids = [change.id for change in changes if _is_involved(change)]
    find: Lookup
    if layer == "project":
        find = engine.store.project_layer().as_shared
    else:  # what a user decides about the team's memories travels with their local layer
        layers = ["global"] if layer == "global" else ["local", "project"]
        find = partial(engine.store.find_many, where=EVERYTHING.but(layers=layers))
    notices, cleared = [], set[str]()
    for memory_id in ids:
        while cycle := _cycle_from(memory_id, find, cleared):
            place = max(range(len(cycle)), key=lambda n: (cycle[n].timestamp, cycle[n].id))
            kept, successor = cycle[place], cycle[place - 1]
            kept.state = "active"
            del successor.links[kept.id]
            if layer == "project":
                engine.writer.publish_to_remote([kept, successor])  # a sync writes no file
                engine.store.refresh_after_write()
            else:
                for memory in (kept, successor):
                    engine.writer.holding(
                        memory.layer, partial(engine.writer.save, memory.layer, [memory])
                    )
            cleared.add(kept.id)
            notices.append(
                f"{kept.id} and {successor.id} were superseded by each other. {kept.id} stays"
                f" current; `rainman restore {successor.id}` brings the other back"
            )
    return notices


def _is_involved(change: Change) -> bool:
    links = change.body.get("links", {})
    return change.body.get("state") == "superseded" or "supersedes" in links.values()


def _cycle_from(start: str, find: Lookup, cleared: set[str]) -> list[Memory]:
    """Superseded memories of which each supersedes the next, and the last the first.

    `cleared` holds those that lead to no cycle, so that each is visited once.
    """
    path: dict[str, Memory] = {}
    unvisited = [[start]]
    while unvisited:
        if not unvisited[-1]:
            unvisited.pop()
            cleared.update(path.popitem()[:1] if path else ())
            continue
        memory_id = unvisited[-1].pop()
        if memory_id in path:
            return list(path.values())[list(path).index(memory_id) :]
        memory = None if memory_id in cleared else find([memory_id]).get(memory_id)
        if memory and memory.state == "superseded":
            path[memory_id] = memory
            links = memory.links.items()
            unvisited.append([to for to, kind in links if kind == "supersedes" and to != memory_id])
    return []
