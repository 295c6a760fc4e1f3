"""What the user is told of a push or a guard's stop: one line, with the way to object."""

from __future__ import annotations

from rainman_core.model import conversation
from rainman_core.model.cards import card_of
from rainman_core.project.describe import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from rainman_core.lifecycle.guards import Guard
    from rainman_core.memory import Memory
    from rainman_core.project.project import Project
    from rainman_ingest.hosts import HookEvent

ANNOUNCED = ("prompt", "error")
_QUOTED_CHARS = 80
_MOST_WORDS = 6
_LONGEST_NAME = 16  # of a program or a subcommand: a longer word may be a key
_READ_CHARS = 4_000
_PUNCTUATION = ".,;:!?()[]\"'`*“”"


def push_line(hook: HookEvent, memories: Sequence[Memory]) -> str:
    if not memories:
        return "Rainman handed the agent an earlier session's task."
    first, *others = memories
    more = f" and {len(others)} more" if others else ""
    way = "/rainman:wrong" if hook.has_commands else "rainman archive"
    text = one_line(conversation.point(first) or _advice(first), _QUOTED_CHARS)
    return f"Rainman recalled “{text}”{more}. If wrong: {way} {first.id}"


def stop_line(hook: HookEvent, guard: Guard) -> str:
    way = "/rainman:guard off" if hook.has_commands else "rainman guard --off"
    rule = one_line(guard.rule.content, _QUOTED_CHARS)
    return f"Rainman stopped a call that breaks “{rule}”. If wrong: {way} {guard.rule.id}"


def _advice(memory: Memory) -> str:
    card = card_of(memory)
    return f"Fix: {card.fix}" if card and card.fix and not memory.history else memory.content


def cause_of(hook: HookEvent, project: Project, memories: Sequence[Memory]) -> str:
    """The command, the file or the matched words.

    A hook cannot afford redaction, so the words are those that the stored text holds too.
    """
    stored = " ".join(f"{memory.title} {memory.content}" for memory in memories)
    if hook.shell:
        return f"`{start}` failed" if (start := _command(hook.command, hook.shell, stored)) else ""
    if hook.path:
        return f"{project.relative(hook.path)} was read or changed"
    from rainman_core.text.subject_terms import subject_terms

    asked = subject_terms(hook.prompt[:_READ_CHARS])
    words = dict.fromkeys(word.strip(_PUNCTUATION) for word in stored[:_READ_CHARS].split())
    matched: list[str] = []
    for word in words:
        if len(matched) < _MOST_WORDS and (shared := asked & subject_terms(word)):
            matched.append(one_line(word, 40))
            asked -= shared
    return f"the prompt matched: {', '.join(matched)}" if matched else ""


def _command(command: str, shell: str, stored: str) -> str:
    from rainman_core.shell.runs import parse_main

    run = parse_main(command, shell)
    if run is None:
        return ""
    names = [name for name in (run.program, run.subcommand) if len(name) <= _LONGEST_NAME]
    shown = [w if w in names or w in stored else "…" for w in [run.program, *run.arguments]]
    return one_line(" ".join(w for at, w in enumerate(shown) if shown[at - 1 : at] != [w]), 80)
