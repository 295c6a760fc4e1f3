"""The start-up brief: the user's rules, what was left open on this branch, and a few lessons."""

from __future__ import annotations

from rainman_core.memory import PUSHED_AS_TEXT
from rainman_core.model import marks
from rainman_core.model.filters import Filter
from rainman_core.model.forms import form_of
from rainman_hooks.push.rules import standing_rules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.engine import Engine
    from rainman_core.memory import Memory

_MOST_PINNED = 30
_THREADS = 2
_THREAD_DAYS = 14
_LESSONS = 3


def startup_memories(engine: Engine) -> list[Memory]:
    branch = engine.project.branch()
    open_here = Filter(
        forms=["thread"],
        key=f"branch:{branch}" if branch else None,
        since=engine.now() - _THREAD_DAYS * 86_400,
    )
    strongest = [hit.memory for hit in engine.context(4 * _LESSONS, Filter(trusts=PUSHED_AS_TEXT))]
    memories = [
        *standing_rules(engine),
        *engine.select(Filter(pinned=True), _MOST_PINNED),
        *engine.select(open_here, _THREADS),
        *[memory for memory in strongest if _is_worth_a_place(memory)][:_LESSONS],
    ]
    return sorted(memories, key=lambda memory: not memory.pinned)


def _is_worth_a_place(lesson: Memory) -> bool:
    if marks.others(lesson, marks.OUTDATED):
        return False
    if lesson.form == "rule":
        return lesson.trust != "user" or lesson.provisional  # the others have their own place
    if lesson.provisional or lesson.misled > lesson.helped or lesson.pinned:
        return False
    return form_of(lesson).at_startup or lesson.recall_count >= 2
