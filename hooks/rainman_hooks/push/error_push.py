"""When an error returns: how it was fixed before, and what did not work."""

from __future__ import annotations

from rainman_core.model.cards import card_of
from rainman_core.model.filters import Filter
from rainman_core.shell.errors import find_errors, pasted_errors
from rainman_core.shell.matching import is_quoted_in, is_same_error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.engine import Engine
    from rainman_core.memory import Memory
    from rainman_core.shell.errors import ErrorLine

_LESSONS = Filter(kinds=["lesson"])
_PER_ERROR = 5
_SEARCHED_ERRORS = 2
_DISCREDITED = 3  # how many more failures than successes silence a fix


def known_fixes(engine: Engine, text: str, command: str = "") -> list[Memory]:
    """What is known of the errors in a failed command's output, best first.

    Without a `command`, `text` is a prompt.
    """
    errors = find_errors(text) if command else pasted_errors(text)
    if not errors or (command and _only_looks(command)):
        return []
    found: dict[str, Memory] = {}
    for place, error in enumerate(errors):
        memories = list(engine.select(_LESSONS.but(key=error.key), _PER_ERROR))
        if place < _SEARCHED_ERRORS:
            memories += _near_matches(engine, error, pasted=not command)
        for memory in sorted(filter(_has_advice, memories), key=_merit, reverse=True):
            found.setdefault(memory.id, memory)
    return list(found.values())


def _only_looks(command: str) -> bool:
    """Error text that `cat` or `grep` printed has not just happened."""
    from rainman_core.shell.runs import parse

    runs = parse(command)
    return bool(runs) and all(run.role == "look" for run in runs)


def _near_matches(engine: Engine, error: ErrorLine, pasted: bool) -> list[Memory]:
    """Notes that quote the error, and cards for one that was cut short or pasted in part."""
    hits = engine.recall(error.text, _PER_ERROR, _LESSONS, track=False, forgiving=False)
    memories = [hit.memory for hit in hits]
    if error.test:
        memories += engine.select(_LESSONS.but(key=f"test:{error.test}"), _PER_ERROR)
    return [
        memory
        for memory in memories
        if (
            is_same_error(error, card, pasted)
            if (card := card_of(memory))
            else is_quoted_in(error, memory.content)
        )
    ]


def _has_advice(memory: Memory) -> bool:
    if memory.misled - memory.helped >= _DISCREDITED:
        return False
    card = card_of(memory)
    if card and not memory.history:
        return card.has_advice
    return memory.form != "thread" and not (memory.provisional and memory.form == "cause")


def _merit(memory: Memory) -> tuple[int, bool, bool, float]:
    record = memory.helped - memory.misled
    return record, memory.trust == "user", not memory.provisional, memory.timestamp
