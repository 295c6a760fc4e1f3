"""A reason or a constraint that a file does not show, when the part that it concerns is touched."""

from __future__ import annotations

import os

from rainman_core.memory import PUSHED_AS_TEXT
from rainman_core.model.filters import Filter
from rainman_core.model.forms import form_of
from rainman_core.system import files
from rainman_core.system.patterns import pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.engine import Engine
    from rainman_core.memory import Memory
    from rainman_ingest.hosts import HookEvent

_MOST_WARNINGS = 2
_MOST_READ = 30
_MOST_FILES = 3  # a lesson that cites more is about a change, not about this file
_LINES_ABOVE_AN_EDIT = 30  # where the name of the function around it may stand
_MOST_LINES_IN_VIEW = 200  # to read more is to survey a file, and touches no part of it
_SHOWN_SHARE = 0.85
_FEWEST_TERMS = 4
_CODE_NAME = pattern(
    r"`([A-Za-z_][\w.]{2,80})(?:\(\))?`|\b([A-Za-z_]\w{1,80})\(\)"
    r"|\b([A-Za-z]{1,40}_\w{1,60}|[A-Za-z][a-z]{1,40}[A-Z]\w{1,60})\b"
)


def warnings_for(engine: Engine, path: str, use: HookEvent) -> list[Memory]:
    relative = engine.project.relative(path)
    if not relative:
        return []
    where = Filter(kinds=["lesson"], file=relative, trusts=PUSHED_AS_TEXT)
    lessons = [lesson for lesson in engine.select(where, _MOST_READ) if _is_warning(lesson)]
    if not lessons:
        return []
    text = files.read_if_small(os.path.join(engine.project.root, relative))
    touched = _touched(text, use)
    lessons = [m for m in lessons if _concerns(m, text, touched) and not _is_shown(m, text)]
    lessons.sort(key=lambda lesson: (lesson.trust == "user", lesson.importance), reverse=True)
    return lessons[:_MOST_WARNINGS]


def _is_warning(lesson: Memory) -> bool:
    # A global lesson's path means another project's file.
    if lesson.layer == "global" or lesson.provisional or lesson.misled > lesson.helped:
        return False
    is_specific = len(lesson.file_refs) <= _MOST_FILES and lesson.category != "note"
    return form_of(lesson).warning and (is_specific or lesson.trust == "user")


def _touched(text: str, use: HookEvent) -> str:
    written = use.written
    if use.line_count:
        lines = text.split("\n")[use.first_line :][: use.line_count]
        return "\n".join(lines) if len(lines) <= _MOST_LINES_IN_VIEW else ""
    above, found, _ = text.partition(written.strip() or "\0")
    nearest = above.split("\n")[-_LINES_ABOVE_AN_EDIT:] if found else []
    # What the edit stands in begins at the last line without indentation.
    tops = [at for at, line in enumerate(nearest) if line[:1].isalpha()]
    return "\n".join([*nearest[tops[-1] if tops else 0 :], written])


def _concerns(lesson: Memory, text: str, touched: str) -> bool:
    """A lesson that names nothing in the file is about all of it."""
    own = " ".join(lesson.file_refs)
    names = {"".join(found).rpartition(".")[2] for found in _CODE_NAME.findall(lesson.content)}
    names = {name for name in names if name in text and name not in own}
    return not names or any(name in touched for name in names)


def _is_shown(lesson: Memory, text: str) -> bool:
    """A comment there says the same."""
    from rainman_core.text.terms import terms

    own = set(terms(lesson.content))
    lines = [set(terms(line)) & own for line in text.split("\n")[:3_000]]
    passages = (set().union(*lines[at : at + 3]) for at in range(len(lines)) if lines[at])
    return len(own) >= _FEWEST_TERMS and any(len(p) >= _SHOWN_SHARE * len(own) for p in passages)
