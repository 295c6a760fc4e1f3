"""What the page can change. Each is the command's own call, with the command's own authority."""

from __future__ import annotations

from collections.abc import Callable

from rainman.caller import check_may_erase
from rainman.viewer.asked import Asked
from rainman.viewer.details import named
from rainman.viewer.listing import Json
from rainman_core import service
from rainman_core.engine import Engine
from rainman_core.forget.forget import would_change
from rainman_core.lifecycle import editing, guards, review, sharing
from rainman_core.lifecycle.authority import require_user
from rainman_core.project.describe import one_line
from rainman_core.system.errors import InvalidInput

_SHOWN_CHARS = 160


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


def archive(engine: Engine, asked: Asked) -> Json:
    return _done(editing.archive(engine, named(engine, asked).id, by=asked.by).id)


def restore(engine: Engine, asked: Asked) -> Json:
    return _done(editing.restore(engine, named(engine, asked).id, by=asked.by).id)


def forget(engine: Engine, asked: Asked) -> Json:
    memory = named(engine, asked)
    check_may_erase(engine, memory)
    forgotten = service.forget(engine, memory.id, asked.texts("keep"))
    notices = [f"copies may remain in {'; '.join(forgotten.beyond_reach)}"]
    if forgotten.changed:
        notices.insert(0, f"its quotations were erased from {', '.join(forgotten.changed)}")
    return _done("", notices)


def quoting(engine: Engine, asked: Asked) -> list[Json]:
    """The other memories that `forget` would change."""
    others = would_change(engine, named(engine, asked))
    return [{"id": other.id, "text": one_line(other.content, _SHOWN_CHARS)} for other in others]


def decide(engine: Engine, asked: Asked) -> Json:
    item = review.find(engine, asked.text("id"))
    if item.wording != asked.text("shown"):
        raise InvalidInput("it has changed since it was shown; review it again")
    (review.approve if asked.flag("approve") else review.reject)(engine, item, by=asked.by)
    return _done(item.memory.id)


def _done(memory_id: str, notices: list[str] | None = None) -> Json:
    return {"id": memory_id, "notices": notices or []}


ACTIONS: dict[str, Callable[[Engine, Asked], Json]] = {
    action.__name__: action
    for action in (edit, pin, guard, unguard, share, archive, restore, forget, decide)
}
