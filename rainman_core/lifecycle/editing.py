"""Explicit changes to one memory: its text, its pin, its state and its record of helping."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from rainman_core.engine import Engine
from rainman_core.lifecycle.authority import require_user, tell_user
from rainman_core.memory import IMPORTANCE, Memory
from rainman_core.model import marks
from rainman_core.model.cards import CARD
from rainman_core.model.filters import EVERYTHING
from rainman_core.model.rules import GUARD
from rainman_core.project import activations, staleness
from rainman_core.project.validation import MAX_CONTENT, Validator
from rainman_core.store.uses import add_use
from rainman_core.system.errors import InvalidInput, NotFound
from rainman_core.write.writing import Saved, update_for_team

KEPT_REVISIONS = 50
Change = Callable[[Memory], object]


def change(engine: Engine, memory_id: str, how: Change, *, for_team: bool = False) -> Memory:
    """Change a memory. `for_team` also changes a project memory's file, in the same way."""
    memory = engine.get(memory_id)
    if for_team and memory.layer == "project":
        return update_for_team(engine.writer, memory.id, how)
    changed = engine.update(memory.id, how)
    if changed is None:
        raise NotFound(f"the memory {memory.id} has just been erased")
    return changed


def edit(
    engine: Engine,
    memory_id: str,
    text: str,
    *,
    by: str,
    replace: bool = False,
    category: str | None = None,
    tags: Sequence[str] | None = None,
    file_refs: Sequence[str] | None = None,
) -> Saved:
    """Add a line, or replace the text, and keep the old one. With no text, only relabel it."""

    def revise(memory: Memory) -> None:
        if text:
            content = text if replace else f"{memory.content}\n{text}"
            _reword(memory, content, by, engine.now(), whole=replace)
        if category and category != memory.category:
            _recategorise(memory, category, by)
        memory.tags = list(memory.tags if tags is None else tags)
        memory.file_refs = list(memory.file_refs if file_refs is None else file_refs)
        notices[:] = Validator(engine.env).validate(memory)
        if text or file_refs is not None:
            staleness.record(memory, engine.project)

    text = text.strip()
    notices: list[str] = []
    before = engine.get(memory_id)
    if not text and (replace or (category, tags, file_refs) == (None, None, None)):
        raise InvalidInput("there is no new text")
    if text and not replace and len(before.content) + len(text) >= MAX_CONTENT:
        raise InvalidInput(f"that would pass {MAX_CONTENT:,} characters; replace the text instead")
    memory = change(engine, before.id, revise, for_team=True)
    if before.form == "rule" != memory.form:
        notices.append("it is no longer a rule, and has no guard: only a convention is a rule")
    if memory.trust != before.trust and by != "user":
        notices.append("as an agent changed it, it now has agent trust")
        tell_user(engine, by, "changed", before, "show")
    return Saved(memory, False, notices)


def _reword(memory: Memory, content: str, by: str, now: float, *, whole: bool) -> None:
    if content == memory.content:
        return
    revision = {"content": memory.content, "at": now, "trust": memory.trust, "by": by}
    history = [*memory.history, revision]
    if len(history) > KEPT_REVISIONS:  # an agent's texts go first, or it could wear out the user's
        del history[next((n for n, r in enumerate(history[:-1]) if r.get("trust") == "agent"), 0)]
    memory.history = history
    memory.content, memory.sentiment = content, ""
    add_use(memory, now)
    marks.remove(memory, marks.WRONG, marks.MERGE, marks.OUTDATED, marks.CHALLENGED)
    if whole:
        memory.helped = memory.misled = 0
        memory.metadata.pop(CARD, None)  # its parts would describe the old text
        memory.metadata.pop(GUARD, None)
        if memory.kind == "episode":  # its title quotes the old text
            memory.title = ""
    if by != "user":
        _lower_trust(memory, whole=whole)
    elif whole:  # a line added to someone else's text does not vouch for that text
        memory.trust, memory.provisional = "user", False


def _recategorise(memory: Memory, category: str, by: str) -> None:
    memory.category, memory.importance = category, IMPORTANCE.get(category, 0.0)
    if memory.form == "rule":
        memory.form = ""
    if by != "user":  # or it could turn the user's note into a standing rule
        _lower_trust(memory, whole=False)


def _lower_trust(memory: Memory, *, whole: bool) -> None:
    memory.pinned = False
    if memory.trust in ("user", "team") or (whole and memory.trust == "observed"):
        memory.trust = "agent"


def pin(engine: Engine, memory_id: str, *, by: str, pinned: bool = True) -> Memory:
    def set_pin(memory: Memory) -> None:
        memory.pinned = pinned

    memory = engine.get(memory_id)
    flag = "" if pinned else "--remove "
    require_user(by, "pin or unpin a memory", f"pin {flag}{memory.id}")
    if pinned and (memory.state != "active" or memory.workspace):
        where = "in a scratch workspace" if memory.workspace else f"{memory.state}; restore it"
        raise InvalidInput(f"{memory.id} cannot be pinned: it is {where}")
    return change(engine, memory.id, set_pin)


def archive(engine: Engine, memory_id: str, *, by: str) -> Memory:
    """Out of ordinary recall. A project memory is archived for this user alone."""
    before = engine.get(memory_id)
    if before.state != "active" and not marks.has(before, marks.FADED):
        return before
    tell_user(engine, by, "archived", before, "restore")
    return change(engine, before.id, _set_archived)


def _set_archived(memory: Memory) -> None:
    marks.remove(memory, marks.FADED)
    if memory.state == "active":
        memory.state = "archived"


def set_aside(memory: Memory) -> None:
    """Archived so that meeting it again does not bring it back. Only the user can."""
    memory.state, memory.pinned = "archived", False
    marks.add(memory, marks.REJECTED)


def withdraw(engine: Engine, memory_id: str, *, by: str) -> Memory:
    """The user calls it wrong, and it is served no more. A project memory, for this user alone."""
    memory = engine.get(memory_id)
    require_user(by, "withdraw a memory", f"archive {memory.id}")
    if not marks.has(memory, marks.WRONG):
        give_feedback(engine, memory.id, helpful=False)
    return change(engine, memory.id, set_aside)


def restore(engine: Engine, memory_id: str, *, by: str) -> Memory:
    """Make an archived or superseded memory current again. This counts as a use of it."""

    def revive(memory: Memory) -> None:
        memory.state = "active"
        memory.expires = memory.expires if memory.expires > engine.now() else 0.0
        memory.metadata.pop("quarantined", None)
        add_use(memory, engine.now())
        if marks.has(memory, marks.REJECTED) and marks.has(memory, marks.WRONG):  # withdrawn
            memory.misled = max(memory.misled - 1, 0)
            marks.remove(memory, marks.WRONG)
        marks.remove(memory, marks.REJECTED)
        for successor in successors:
            marks.add(memory, marks.DECLINED, successor.id)

    before = engine.get(memory_id)
    if before.state == "active" and not before.has_expired(engine.now()):
        return before
    linking = engine.select(EVERYTHING.but(links_to=before.id))
    successors = [other for other in linking if other.links[before.id] == "supersedes"]
    was_set_aside = marks.has(before, marks.REJECTED) or before.metadata.get("quarantined")
    is_users_rule = (before.trust, before.form) == ("user", "rule")
    if was_set_aside or is_users_rule or any(other.trust == "user" for other in successors):
        require_user(by, "restore this memory", f"restore {before.id}")
    activations.remove(engine.env, before.id)  # its guard ended with it
    for successor in successors:
        both_shared = before.layer == successor.layer
        change(engine, successor.id, partial(_unlink, before.id), for_team=both_shared)
    for_team = any(successor.layer == "project" for successor in successors)
    return change(engine, before.id, revive, for_team=for_team)


def _unlink(other: str, memory: Memory) -> None:
    memory.links.pop(other, None)


def give_feedback(engine: Engine, memory_id: str, *, helpful: bool) -> Memory:
    """Helpful counts as a use. Wrong lowers its rank, hastens its fading, and is said beside it."""

    def count(memory: Memory) -> None:
        if helpful:
            memory.helped += 1
            add_use(memory, engine.now())
            marks.remove(memory, marks.WRONG)
        else:
            memory.misled += 1
            marks.add(memory, marks.WRONG)

    return change(engine, memory_id, count)
