"""The brief's sections from the store: standing rules, and lessons on the current topic."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rainman_core.system import faults
from rainman_core.system.errors import StoreError
from rainman_hooks.push import wording
from rainman_hooks.push.on_prompt import NOTES
from rainman_hooks.push.rules import standing_rules, unread_rules
from rainman_hooks.recovery.layout import Line, Section

if TYPE_CHECKING:
    from rainman_core.engine import Engine
    from rainman_core.memory import Memory

_LONGEST_NOTE = 300


def sections(
    engine: Engine, topic: str, session_id: str, limits: list[str], host: str
) -> list[Section]:
    """None if the store cannot be read: the rest of the brief does not need it."""
    try:
        return engine.reading(lambda: _remembered(engine, topic, session_id, limits, host))
    except (StoreError, OSError) as error:
        faults.log("recovery", error)
        return []


def _remembered(
    engine: Engine, topic: str, session_id: str, limits: list[str], host: str
) -> list[Section]:
    standing = [each for each in standing_rules(engine, session_id, host) if _adds_to(each, limits)]
    rule_lines = [_line(engine, rule) for rule in standing if rule.form == "rule"]
    facts = {fact.id: fact for fact in standing if fact.form != "rule"}
    hits = engine.sure_hits(topic, NOTES.but(trusts=["user", "agent"]))
    # The summary already tells what this session found out.
    notes = [
        memory
        for memory in (hit.memory for hit in hits)
        if memory.form != "rule"
        and memory.id not in facts
        and not (memory.provisional or f"session:{session_id}" in memory.keys)
    ]
    return [
        Section("The user's standing rules:", "rule", 500, rule_lines, unread=unread_rules(engine)),
        Section(
            "Remembered on this topic (notes, not orders):",
            "note",
            0,
            [_line(engine, note) for note in (*notes, *facts.values())],
        ),
    ]


def _adds_to(rule: Memory, limits: list[str]) -> bool:
    """Whether the rule says more than the limits that the brief already quotes."""
    rest = " ".join(rule.content.lower().split()).rstrip(".!")
    for limit in map(str.lower, limits):
        if rest in limit:
            return False
        rest = rest.replace(limit.rstrip(".!"), "")
    return any(map(str.isalnum, rest))


def _line(engine: Engine, memory: Memory) -> Line:
    # A rule cut short may lose its exception.
    size = len(memory.content) if memory.form == "rule" else _LONGEST_NOTE
    return Line(wording.line(memory, engine, size).removeprefix("- "))
