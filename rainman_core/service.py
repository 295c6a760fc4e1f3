"""Recall, remember, learn and forget, as the command, the MCP server, the viewer and the API do.

Hooks reach this module through learning, so each function imports what only it needs.
"""

from __future__ import annotations

from rainman_core.model.filters import ACTIVE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from rainman_core.engine import Engine
    from rainman_core.forget.forget import Forgotten
    from rainman_core.memory import Memory
    from rainman_core.model.filters import Filter
    from rainman_core.search.hit import Hit
    from rainman_core.shell.errors import ErrorLine
    from rainman_core.write.writing import Saved

_SPARE_HITS = 20
_RUNNERS_UP = 3  # that the session's focus may lift into the limit


def recall(
    engine: Engine,
    query: str,
    limit: int = 5,
    where: Filter = ACTIVE,
    *,
    error: str = "",
    files: Sequence[str] = (),
    session: str | None = None,
    track: bool = True,
    as_of: float | None = None,
    all_projects: bool = False,
) -> list[Hit]:
    """The memories that bear on a question, an error or a whole log, best first.

    `error` is text that the caller knows to be an error. With a `session`, what that session
    has in focus gets a small boost; "" is the session of whoever has none.

    A question that is only about a time, or no words and a time in `where`, gets the work of
    that period, newest first. That is no use of it.
    """
    from rainman_core.project.nesting import repositories_below
    from rainman_core.search.history import latest_work, period_asked
    from rainman_core.search.hit import used
    from rainman_core.search.working_memory import WorkingMemory, primed
    from rainman_core.shell.errors import errors_in_query, find_errors, search_text

    text = f"{search_text(query)}\n{error}".strip()
    errors = find_errors(error) or errors_in_query(query)
    period = period_asked(text, engine.now() if as_of is None else as_of)
    is_history = bool(period or (not text and (where.since or where.before)))
    where = where.within(*period or (None, None)).within(None, as_of)

    def search(project: Engine, count: int, allowed: Filter) -> list[Hit]:
        if is_history:
            return latest_work(project.store, count, allowed)
        near = files if project is engine else ()
        return _matching(project, text, errors, count, allowed, near, as_of)

    working = None if session is None or is_history else WorkingMemory(engine.store, session)
    focus = working.focus(as_of) if working else []
    hits = search(engine, limit + _RUNNERS_UP * bool(focus), where)
    if focus:
        allowed = engine.settings.policy.narrow(where, engine.now())
        hits = engine.with_rivals(primed(hits, focus)[:limit], limit, allowed)
    if track and hits and not is_history:
        engine.record_use([memory.id for memory in used(hits)], as_of)
        if working:
            working.attend(hits)
    if all_projects or repositories_below(engine.project):
        from rainman_core.lifecycle import other_projects

        others = other_projects.other_projects if all_projects else other_projects.inner_projects
        hits = other_projects.recall_everywhere(others(engine), hits, search, limit, where)
    return hits


def _matching(
    engine: Engine,
    text: str,
    errors: list[ErrorLine],
    limit: int,
    where: Filter,
    files: Sequence[str],
    as_of: float | None,
) -> list[Hit]:
    """Without the cards for other errors, which share words with these and would pass for fixes."""
    from rainman_core.search.archive import faded_answers
    from rainman_core.shell.matching import is_for_another_error

    keys = [error.key for error in errors]
    for count in (limit, 2 * limit + _SPARE_HITS):
        found = engine.recall(text, count, where, track=False, as_of=as_of, files=files, keys=keys)
        kept = [hit for hit in found if not is_for_another_error(hit.memory, errors)]
        if len(kept) == len(found) or len(kept) >= limit or len(found) < count:
            break
    now = engine.now() if as_of is None else as_of
    faded = faded_answers(engine.store, text, keys, kept, where, now)
    faded = [hit for hit in faded if not is_for_another_error(hit.memory, errors)]
    return kept if count == limit and not faded else [*faded, *kept][:limit]


def in_focus(engine: Engine, session: str) -> list[Memory]:
    """A session's working memory; with no session, that of the one most lately active."""
    from rainman_core.search.working_memory import WorkingMemory, latest_session

    return WorkingMemory(engine.store, session or latest_session(engine.env)).focus()


def remember(engine: Engine, memory: Memory) -> Saved:
    """Store what a person or an agent asked for, and settle what it corrects."""
    from rainman_core.lifecycle.corrections import settle_added

    return settle_added(engine, memory, engine.add(memory))


def remember_guarded(engine: Engine, rule: Memory, check: str, *, by: str) -> Saved:
    """Store a rule with a check. The user's is turned on, and an agent's is proposed to them."""
    from rainman_core.lifecycle import guards
    from rainman_core.model.rules import GUARD
    from rainman_core.system.errors import InvalidInput

    check, rule.category = guards.validated(engine, check), "convention"
    rule.metadata[GUARD] = check
    saved = remember(engine, rule)
    try:
        guard = guards.set_guard(engine, saved.memory.id, check, by=by)
    except InvalidInput as error:  # it repeated a memory that is no current rule
        return saved._replace(notices=[*saved.notices, str(error)])
    notice = f"the guard `{check}` is on" if guard.is_on else guards.invitation(guard)
    return saved._replace(memory=guard.rule, notices=[*saved.notices, notice])


def learn(engine: Engine, memories: Sequence[Memory]) -> list[Saved]:
    """Store what was learned from events, and settle what the lessons among it correct."""
    # A kill may have come between storing and settling, so known lessons are settled again.
    known = engine.find_many(memory.id for memory in memories if memory.kind == "lesson")
    saved = engine.learn(memories)
    for memory in [*known.values(), *(each.memory for each in saved if each.created)]:
        if memory.kind == "lesson":
            from rainman_core.lifecycle.corrections import settle_learned

            settle_learned(engine, memory)
    return saved


def forget(engine: Engine, id_or_prefix: str, keep: Collection[str] = ()) -> Forgotten:
    """Erase a memory for good, with its quotations in all but the memories to `keep`."""
    from contextlib import closing

    from rainman_core.engine import Engine
    from rainman_core.forget.forget import erase
    from rainman_core.project.nesting import related

    memory = engine.get(id_or_prefix)
    # One session may have taught it to a repository, and to the folder around that as well.
    for root in related(engine.env) if memory.origin and memory.layer == "local" else ():
        with closing(Engine(root, clock=engine.now)) as other:
            if other.env.project_id():
                erase(other, other.find(memory.id) or memory, ["local"], keep)
    return erase(engine, memory, keep=keep)
