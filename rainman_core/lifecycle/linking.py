"""Typed links, and the proposal that stands in for one when it is not certain."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from rainman_core.engine import Engine
from rainman_core.lifecycle.editing import change
from rainman_core.memory import LINK_TYPES, Memory
from rainman_core.model import marks
from rainman_core.model.filters import EVERYTHING
from rainman_core.system.errors import InvalidInput


def link(engine: Engine, source_id: str, kind: str, target_id: str, *, by: str) -> bool:
    """Make "source `kind` target" hold. False if that only became a proposal for the user."""
    if kind not in LINK_TYPES:
        raise InvalidInput(f"unknown link type {kind[:40]!r}; use one of {', '.join(LINK_TYPES)}")
    source, target = _pair(engine, source_id, target_id)
    if source.links.get(target.id) == "supersedes" != kind and target.state == "superseded":
        raise InvalidInput(f"{source.id} supersedes {target.id}; restore {target.id} first")
    for_team = source.layer == target.layer == "project" and kind != "related"
    if kind == "supersedes":
        if source.state != "active" or source.workspace:
            state = "a scratch note" if source.workspace else source.state
            raise InvalidInput(f"{source.id} is {state}, so it cannot take another's place")
        if by != "user" and (target.trust in ("user", "team") or target.pinned):
            if not propose(engine, target, doubt_cast_by(source, target, by), source.id):
                raise InvalidInput(f"{target.id} stays: the user has already decided so")
            return False
        supersede(engine, source, target, for_team=for_team)
        return True
    change(engine, source.id, partial(_set_link, target.id, kind), for_team=for_team)
    # Both ends carry a contradiction, so that neither is ever shown without it.
    if kind == "contradicts":
        change(engine, target.id, partial(_set_link, source.id, kind), for_team=for_team)
    elif target.links.get(source.id) == "contradicts":
        change(engine, target.id, partial(_set_link, source.id, ""), for_team=for_team)
    return True


def unlink(engine: Engine, source_id: str, target_id: str) -> None:
    pair = _pair(engine, source_id, target_id)
    linked = [(one, other) for one, other in (pair, pair[::-1]) if other.id in one.links]
    if not linked:
        raise InvalidInput(f"{pair[0].id} and {pair[1].id} are not linked")
    for one, other in linked:
        if one.links[other.id] == "supersedes" and other.state == "superseded":
            raise InvalidInput(f"{one.id} supersedes {other.id}; restore {other.id} to undo that")
    for one, other in linked:
        for_team = one.layer == other.layer and one.links[other.id] != "related"
        change(engine, one.id, partial(_set_link, other.id, ""), for_team=for_team)


def supersede(engine: Engine, new: Memory, old: Memory, *, for_team: bool = False) -> None:
    def retire(memory: Memory) -> None:
        memory.state, memory.pinned = "superseded", False
        memory.links.pop(new.id, None)
        marks.remove(memory, *marks.PROPOSALS)

    def succeed(memory: Memory) -> None:
        memory.links[old.id] = "supersedes"
        memory.pinned |= old.pinned
        # Not an agent's rule, by which it could have any note of the user's made a standing one.
        if (
            old.form == "rule"
            and old.trust != "agent"
            and memory.trust == "user"
            and not memory.form
        ):
            memory.form, memory.category = old.form, old.category  # a corrected rule is a rule
        marks.remove(memory, *marks.PROPOSALS, other=old.id)

    change(engine, new.id, succeed, for_team=for_team)
    change(engine, old.id, retire, for_team=for_team)
    rivals = [
        other for other, kind in old.links.items() if kind == "contradicts" and other != new.id
    ]
    engine.update_many(rivals, partial(_set_link, old.id, ""))


def withdraw_doubts(engine: Engine, gone: Memory, *, for_team: bool) -> None:
    """Take back the warnings that an erased memory had put on others."""

    def clear(memory: Memory) -> None:
        memory.links.pop(gone.id, None)
        marks.remove(memory, marks.OUTDATED, other=gone.id)

    doubted = engine.select(EVERYTHING.but(key=marks.key(marks.OUTDATED, gone.id)))
    rivals = [other for other, kind in gone.links.items() if kind == "contradicts"]
    for other in engine.store.find_many([*rivals, *(memory.id for memory in doubted)]).values():
        with suppress(InvalidInput):  # its category may have been denied since
            is_shared = for_team and other.id in rivals and other.layer == gone.layer
            change(engine, other.id, clear, for_team=is_shared)


def propose(engine: Engine, memory: Memory, proposal: str, other: str = "") -> bool:
    """Put a change before the user. False if they have rejected it before."""
    if marks.has(memory, marks.DECLINED, other or proposal):
        return False
    if not any(other == named for _, named in marks.proposals(memory)):
        engine.update(memory.id, partial(marks.add, name=proposal, other=other))
    return True


def doubt_cast_by(new: Memory, old: Memory, by: str = "user") -> str:
    """Until the user has looked, only their own word puts a warning on their rule."""
    is_theirs = by == new.trust == "user" and not new.provisional
    is_guarded = old.trust == "user" and old.form == "rule" and not old.provisional
    return marks.CHALLENGED if is_guarded and not is_theirs else marks.OUTDATED


def _pair(engine: Engine, source_id: str, target_id: str) -> tuple[Memory, Memory]:
    source, target = engine.get(source_id), engine.get(target_id)
    if source.id == target.id:
        raise InvalidInput("a memory cannot be linked to itself")
    return source, target


def _set_link(other: str, kind: str, memory: Memory) -> None:
    if kind:
        memory.links[other] = kind
    else:
        memory.links.pop(other, None)
