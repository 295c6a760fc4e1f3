"""Moving a memory between layers. It is validated again, and its trust never rises."""

from __future__ import annotations

import os
from contextlib import suppress
from copy import deepcopy
from functools import partial

from rainman_core.engine import Engine
from rainman_core.lifecycle.authority import require_user
from rainman_core.memory import LAYERS, Memory, derive_id
from rainman_core.model import marks
from rainman_core.model.cards import CARD
from rainman_core.model.filters import Filter
from rainman_core.model.rules import GUARD
from rainman_core.project.staleness import CITED
from rainman_core.project.validation import Validator
from rainman_core.system.errors import InvalidInput
from rainman_core.write import duplicates
from rainman_core.write.writing import Saved

ADDS_ARE_SHARED = (
    "with .rainman/ in the repository, `rainman add` saves there too, for the team;"
    " `--layer local` keeps a memory to yourself"
)
_PRIVATE_KEYS = (marks.PREFIX, "session:", "branch:")
_PUBLIC_METADATA = (CARD, GUARD, "steps", "names", CITED)


def initialise(engine: Engine) -> str:
    """Create the project layer's folder, and return the global layer's."""
    engine.store.project_layer().files.create()
    return engine.store.global_layer.journal.folder


def share(
    engine: Engine, memory_id: str, layer: str = "project", *, by: str, as_file: bool = True
) -> Saved:
    """Move a memory to `layer`. It is copied if it is the team's, or if it goes to "local".

    The result is not `created` if that layer already held the same. Unless `as_file`, it reaches
    the team by their remote alone.
    """
    if layer not in LAYERS:
        raise InvalidInput(f"unknown layer {layer[:40]!r}; use one of {', '.join(LAYERS)}")
    original = _left_behind(engine, engine.get(memory_id), layer)
    if original.layer == layer:
        return Saved(original, False, [])
    if original.state != "active" or original.workspace:
        state = "a scratch note" if original.workspace else original.state
        raise InvalidInput(f"{original.id} is {state}, and only current memories are shared")
    if layer == "global" and (original.trust == "user" or original.pinned):
        require_user(by, "make their own word hold everywhere", f"share --global {original.id}")
    moves = original.layer != "project" and layer != "local"
    memory = deepcopy(original)
    memory.layer = layer
    marks.remove(memory, marks.GLOBAL)
    if not moves:
        memory.id = derive_id(original.id, original.content, layer)
        memory.pinned = False
        marks.add(memory, marks.DECLINED, original.id)  # a copy is meant to look alike
    elif _holds_another_text(engine, layer, original):
        memory.id = derive_id(original.id, original.content, layer)
    notices = Validator(engine.env).validate(memory)

    if layer == "project" and as_file and not engine.project.shares_memories():
        notices.append(ADDS_ARE_SHARED)

    def transfer() -> Saved:
        duplicate = engine.find(memory.id) if not moves else None
        duplicate = duplicate or (
            None if layer == "local" else duplicates.find_duplicate(engine.store, memory)
        )
        duplicate = None if moves and duplicate and duplicate.id == memory.id else duplicate
        if duplicate is None:
            engine.writer.holding(layer, partial(_write, engine, memory, as_file=as_file))
        elif duplicate.state != "active":
            raise InvalidInput(
                f"the {layer} layer holds it as {duplicate.id}, which is {duplicate.state}"
            )
        if moves:
            leave = partial(_leave, engine, original, duplicate)
            engine.writer.holding(original.layer, leave)
        return Saved(duplicate or memory, duplicate is None, notices)

    return engine.writer.holding("local", transfer)


def unshare(engine: Engine, memory_id: str, *, by: str) -> Saved:
    """Make a team's or a global memory local. The team loses it at the next commit or sync."""

    def transfer() -> Memory:
        memory = engine.get(original.id)
        memory.layer = "local"
        engine.writer.save("local", [memory])
        drop = partial(engine.writer.drop, original.layer, [original.id])
        engine.writer.holding(original.layer, drop)
        return memory

    original = engine.get(memory_id)
    require_user(by, "take a memory from the team or other projects", f"share --undo {original.id}")
    if original.layer == "local":
        raise InvalidInput(f"{original.id} is local already")
    if _holds_another_text(engine, "local", original):
        raise InvalidInput(f"another local memory has the id {original.id}")
    had_file = bool(
        original.layer == "project" and engine.store.project_layer().names_of(original.id)
    )
    memory = engine.writer.holding("local", transfer)
    notices = ["its file is deleted; if you had committed it, commit that too"] * had_file
    with suppress(OSError):  # other files are there
        if had_file:
            os.rmdir(engine.store.project_layer().files.folder)
            os.rmdir(engine.project.shared_dir)
            notices.append("the empty .rainman/ is removed, so `rainman add` saves locally again")
    return Saved(memory, True, notices)


def leave_global(engine: Engine, original: Memory) -> None:
    """Undo `share` to the global layer. `original` is the memory as it was before."""

    def transfer() -> None:
        ids = [original.id, derive_id(original.id, original.content, "global")]
        moved = engine.find_many(ids, Filter(layers=["global"], states=())).values()
        as_global = Memory.from_dict(original.to_stored() | {"layer": "global"})
        is_there = moved or duplicates.find_duplicate(engine.store, as_global)  # or forgotten
        if original.layer == "local" and is_there:
            back = deepcopy(original)
            # `forget` or `erase` may have blanked some of it since.
            for memory in moved:
                back.title, back.history = memory.title, memory.history
                back.metadata = memory.metadata
            Validator(engine.env).validate(back)
            engine.writer.save("local", [back])
        if unchanged := [memory.id for memory in moved if memory.content == original.content]:
            engine.writer.holding("global", partial(engine.writer.drop, "global", unchanged))

    if any(
        memory.content != original.content for memory in engine.find_many([original.id]).values()
    ):
        raise InvalidInput(f"{original.id} has been edited since")
    engine.writer.holding("local", transfer)


def _holds_another_text(engine: Engine, layer: str, memory: Memory) -> bool:
    """As when it was moved on one machine and edited on another. A second move must keep both."""
    there = engine.store.find_many([memory.id], Filter(layers=[layer], states=())).get(memory.id)
    return there is not None and there.content != memory.content


def _left_behind(engine: Engine, memory: Memory, layer: str) -> Memory:
    """A move that was killed has written the new copy, and still has to take out the old."""
    if memory.layer != layer or layer == "local":
        return memory
    own = Filter(layers=[name for name in ("local", "global") if name != layer])
    old = engine.store.find_many([memory.id], own).get(memory.id)
    return old if old and old.content == memory.content else memory


def _write(engine: Engine, memory: Memory, *, as_file: bool) -> None:
    if memory.layer == "project":
        publish = engine.writer.publish if as_file else engine.writer.publish_to_remote
        publish([for_the_team(memory)])
    engine.writer.save(memory.layer, [memory])


def _leave(engine: Engine, original: Memory, duplicate: Memory | None) -> None:
    def inherit(memory: Memory) -> None:
        memory.pinned |= original.pinned
        if original.trust == "user" and memory.content == original.content:
            memory.trust = "user"  # these very words were already theirs

    if duplicate:
        engine.update(duplicate.id, inherit)
        engine.writer.drop(original.layer, [original.id], reason="merged", into=duplicate.id)
    else:
        engine.writer.drop(original.layer, [original.id])


def for_the_team(memory: Memory) -> Memory:
    """Without its earlier texts, and what tells of this user's sessions. Those stay local."""
    public = deepcopy(memory)
    public.history, public.links = [], {}
    public.keys = [key for key in memory.keys if not key.startswith(_PRIVATE_KEYS)]
    public.metadata = {name: v for name, v in memory.metadata.items() if name in _PUBLIC_METADATA}
    return public
