"""Moving a memory between layers. It is validated again, and its trust never rises."""

from __future__ import annotations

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
