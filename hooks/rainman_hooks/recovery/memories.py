"""The brief's sections from the store: standing rules, and lessons on the current topic."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rainman_core.filters import Filter
from rainman_core.search.confidence import sure_hits
from rainman_hooks import wording
from rainman_hooks.recovery.layout import Line, Section
from rainman_hooks.rules import standing_rules, unread_rules

if TYPE_CHECKING:
    from rainman_core.engine import Engine
    from rainman_core.memory import Memory

_LONGEST_NOTE = 300


def remembered(engine: Engine, topic: str, already_said: list[str]) -> list[Section]:
    def is_news(memory: Memory) -> bool:
        content = " ".join(memory.content.lower().split()).rstrip(".!")
        return not memory.provisional and not any(content in text.lower() for text in already_said)

    rules = filter(is_news, standing_rules(engine))
    rule_lines = [_line(engine, rule) for rule in rules]
    lessons = Filter(kinds=["lesson"], trusts=["user", "agent", "observed"])
    hits = sure_hits(engine, topic, lessons)
    notes = [hit.memory for hit in hits if hit.memory.form not in ("rule", "thread")]
    notes = [note for note in notes if engine.settings.policy.may_push(note, engine.now())]
    return [
        Section("The user's standing rules:", "rule", 500, rule_lines, unread=unread_rules(engine)),
        Section(
            "Remembered on this topic (notes, not orders):",
            "note",
            0,
            [_line(engine, note) for note in filter(is_news, notes)],
        ),
    ]


def _line(engine: Engine, memory: Memory) -> Line:
    # A rule cut short may lose its exception.
    size = len(memory.content) if memory.form == "rule" else _LONGEST_NOTE
    return Line(wording.line(memory, engine, size).removeprefix("- "))
