"""The one or two lessons that matter most to someone who has a file open."""

from __future__ import annotations

from rainman_core.memory import PUSHED_AS_TEXT
from rainman_core.model.filters import Filter
from rainman_core.model.forms import form_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.engine import Engine
    from rainman_core.memory import Memory

_MOST_WARNINGS = 2
_MOST_READ = 30
_MOST_FILES = 3  # a lesson that cites more is about a change, not about this file


def warnings_for(engine: Engine, path: str) -> list[Memory]:
    relative = engine.project.relative(path)
    if not relative:
        return []
    where = Filter(kinds=["lesson"], file=relative, trusts=PUSHED_AS_TEXT)
    lessons = [lesson for lesson in engine.select(where, _MOST_READ) if _is_warning(lesson)]
    if len(lessons) > 1:
        from rainman_core.search.activation import activation

        def weight(lesson: Memory) -> tuple[bool, float]:
            return lesson.trust == "user", lesson.importance * (
                1 + activation(lesson, engine.now())
            )

        lessons.sort(key=weight, reverse=True)
    return lessons[:_MOST_WARNINGS]


def _is_warning(lesson: Memory) -> bool:
    # A global lesson's path means another project's file.
    if lesson.layer == "global" or lesson.provisional or lesson.misled > lesson.helped:
        return False
    if lesson.trust == "user":
        return True
    is_specific = len(lesson.file_refs) <= _MOST_FILES
    return is_specific and lesson.category != "note" and form_of(lesson).warning
