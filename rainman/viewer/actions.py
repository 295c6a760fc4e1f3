"""What the page can change. Each is the command's own call, with the command's own authority."""

from __future__ import annotations

from collections.abc import Callable

from rainman.caller import check_may_erase
from rainman.viewer.asked import Asked
from rainman.viewer.details import named
from rainman.viewer.listing import Json
from rainman.viewer.relatives import by_conversation, subject_of
from rainman_core import service
from rainman_core.engine import Engine
from rainman_core.forget.forget import would_change
from rainman_core.lifecycle import editing, guards, review, sharing
from rainman_core.lifecycle.authority import require_user
from rainman_core.memory import Memory, derive_id
from rainman_core.project.describe import one_line
from rainman_core.system.errors import InvalidInput, NotFound

_SHOWN_CHARS = 160
_MOST_FORGOTTEN = 500  # each rewrites the journal
_MOST_NAMED = 6
_answered: dict[str, review.Item] = {}  # as they were before the answer


def edit(engine: Engine, asked: Asked) -> Json:
    memory = named(engine, asked)
    if memory.content != asked.text("shown"):
        raise InvalidInput("it was changed while you were editing; copy your text, then cancel")
    saved = editing.edit(
        engine,
        memory.id,
        asked.text("content"),
        by=asked.by,
        replace=True,
        category=asked.text("category"),
        tags=asked.texts("tags"),
    )
    return _done(memory.id, saved.notices)


def pin(engine: Engine, asked: Asked) -> Json:
    memory = editing.pin(engine, named(engine, asked).id, by=asked.by, pinned=asked.flag("pinned"))
    return _done(memory.id)


def guard(engine: Engine, asked: Asked) -> Json:
    rule = named(engine, asked)
    require_user(asked.by, "turn a guard on", f"guard {rule.id}")
    if rule.content != asked.text("shown"):
        raise InvalidInput("the rule has changed since it was shown; read it again")
    guards.set_guard(engine, rule.id, guards.validated(engine, asked.text("check")), by=asked.by)
    return _done(rule.id)


def unguard(engine: Engine, asked: Asked) -> Json:
    rule = named(engine, asked)
    guards.turn_off(engine, rule.id, by=asked.by)
    return _done(rule.id)


def share(engine: Engine, asked: Asked) -> Json:
    saved = sharing.share(engine, named(engine, asked).id, asked.text("layer"), by=asked.by)
    return _done(saved.memory.id, saved.notices)


def unshare(engine: Engine, asked: Asked) -> Json:
    saved = sharing.unshare(engine, named(engine, asked).id, by=asked.by)
    return _done(saved.memory.id, saved.notices)


def archive(engine: Engine, asked: Asked) -> Json:
    """Answers with the ids that it changed, which are those that an undo restores."""
    active = [memory for memory in _chosen(engine, asked) if memory.state == "active"]
    guarded = {guard.rule.id for guard in guards.active(engine)} & {memory.id for memory in active}
    notices = ["its guard is off, and stays off if you restore it"] if guarded else []
    ids = [editing.archive(engine, memory.id, by=asked.by).id for memory in active]
    return _done("", notices) | {"ids": ids}


def restore(engine: Engine, asked: Asked) -> Json:
    ids = [editing.restore(engine, memory.id, by=asked.by).id for memory in _chosen(engine, asked)]
    return _done("") | {"ids": ids}


def forgetting(engine: Engine, asked: Asked) -> Json:
    """What `forget` would erase, and the other memories that it would change."""

    def line(group: list[Memory]) -> str:
        if not group[1:]:
            return one_line(group[0].content, _SHOWN_CHARS)
        return f"{len(group)} passages of: {one_line(subject_of(group[0]), _SHOWN_CHARS)}"

    doomed = _chosen(engine, asked)
    if len(doomed) > _MOST_FORGOTTEN:
        raise InvalidInput(
            f"at most {_MOST_FORGOTTEN} can be forgotten at once; archive takes more"
        )
    ids = {memory.id for memory in doomed}
    others = {o.id: o for memory in doomed for o in would_change(engine, memory) if o.id not in ids}
    return {
        "count": len(doomed),
        "doomed": list(map(line, by_conversation(doomed))),
        "others": [{"id": other.id, "text": line([other])} for other in others.values()],
        "shown": _wording(doomed),
    }


def forget(engine: Engine, asked: Asked) -> Json:
    doomed = _chosen(engine, asked)
    for memory in doomed:
        check_may_erase(engine, memory)
    if _wording(doomed) != asked.text("shown"):
        raise InvalidInput("nothing was erased, since it has changed after it was shown")
    _answered.clear()  # they may hold the text, and an undo would write it back
    beyond: list[str] = []
    changed: list[str] = []
    for memory in doomed:
        if engine.find(memory.id):  # a copy goes with its original
            forgotten = service.forget(engine, memory.id, asked.texts("keep"))
            beyond += forgotten.beyond_reach
            changed += forgotten.changed
    gone = [memory.id for memory in doomed]
    beyond = [place for place in dict.fromkeys(beyond) if not any(id in place for id in gone)]
    notices = [f"copies may remain in {'; '.join(beyond[:_MOST_NAMED])}"]
    if changed := [id for id in dict.fromkeys(changed) if id not in gone]:
        more = " and others" if changed[_MOST_NAMED:] else ""
        notices.insert(0, f"quotations were erased from {', '.join(changed[:_MOST_NAMED])}{more}")
    return _done("", notices)


def _chosen(engine: Engine, asked: Asked) -> list[Memory]:
    found = engine.find_many(asked.texts("ids"))
    if not found:
        raise NotFound("this memory is gone")
    return [found[id] for id in dict.fromkeys(asked.texts("ids")) if id in found]


def _wording(memories: list[Memory]) -> str:
    return derive_id(*(part for memory in memories for part in (memory.id, memory.content)))


def decide(engine: Engine, asked: Asked) -> Json:
    item = review.find(engine, asked.text("id"))
    if item.wording != asked.text("shown"):
        raise InvalidInput("it has changed since it was shown; review it again")
    (review.approve if asked.flag("approve") else review.reject)(engine, item, by=asked.by)
    _answered[item.id] = item
    return _done(item.memory.id)


def undecide(engine: Engine, asked: Asked) -> Json:
    item = _answered.get(asked.text("id"))
    if item is None:
        raise InvalidInput("that answer was not given here, or is undone already")
    review.take_back(engine, item, by=asked.by)
    del _answered[item.id]
    return _done(item.memory.id)


def _done(memory_id: str, notices: list[str] | None = None) -> Json:
    return {"id": memory_id, "notices": notices or []}


ACTIONS: dict[str, Callable[[Engine, Asked], Json]] = {
    action.__name__: action
    for action in (
        *(edit, pin, guard, unguard, share, unshare),
        *(archive, restore, forget, decide, undecide),
    )
}
