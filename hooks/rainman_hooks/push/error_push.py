"""When an error returns: the one thing known about it that is most likely to be true."""

from __future__ import annotations

from rainman_core.model.cards import card_of
from rainman_core.model.filters import Filter
from rainman_core.model.forms import WRONG_FORM, form_of
from rainman_core.model.mistakes import HIDDEN, is_of_one_rule, sort_of
from rainman_core.shell.errors import find_errors, pasted_errors
from rainman_core.shell.quirks import GLOB
from rainman_core.system.untyped import as_dict, as_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.engine import Engine
    from rainman_core.memory import Memory
    from rainman_core.shell.errors import ErrorLine

_LESSONS = Filter(kinds=["lesson"])
_PER_ERROR = 5
_SEARCHED_ERRORS = 2
_DISCREDITED = 2  # how many more failures than successes silence a fix


def known_fixes(engine: Engine, text: str, command: str = "") -> list[Memory]:
    """What is known of the errors in a failed command's output, best first.

    Without a `command`, `text` is a prompt.
    """
    errors = find_errors(text) if command else pasted_errors(text)
    if not errors or (command and _only_prints(command, errors[0])):
        return []
    from rainman_core.project.identity import is_for_this_machine
    from rainman_core.shell.matching import is_about, keys_of

    found: dict[str, Memory] = {}
    for place, error in enumerate(errors):
        keys = [*keys_of(error), *([f"test:{error.test}"] if error.test else [])]
        filed = [m for key in keys for m in engine.select(_LESSONS.but(key=key), _PER_ERROR)]
        if place < _SEARCHED_ERRORS:  # notes that quote it, and cards for one pasted in part
            hits = engine.recall(error.text, _PER_ERROR, _LESSONS, track=False, forgiving=False)
            filed += [hit.memory for hit in hits]
        if place:  # behind an error of the agent's own, an old one is beside the point
            filed = [memory for memory in filed if memory.category != "failure"]
        for memory in sorted(filter(_has_advice, filed), key=_merit, reverse=True):
            if is_about(memory, error, not command) and is_for_this_machine(
                memory, engine.dirs.data
            ):
                found.setdefault(memory.id, memory)
    fixes = [m for m in found.values() if not (command and _is_for_another_tool(m, command, text))]
    # A recurring mistake has taken over from the card of its first occurrence.
    if any(memory.form == "mistake" for memory in fixes):
        return [m for m in fixes if not ((card := card_of(m)) and card.instead)]
    return fixes


def _only_prints(command: str, error: ErrorLine) -> bool:
    """Error text that `cat` or `grep` printed has not just happened."""
    from rainman_core.shell.error_kinds import is_wrong_form, is_wrong_place
    from rainman_core.shell.runs import parse

    runs = parse(command)
    is_own = is_wrong_form(error.message) and not is_wrong_place(error.message)
    if is_own and not any(run.program in ("cat", "grep", "tail", "rg") for run in runs[:1]):
        return False
    return bool(runs) and all(run.role == "look" for run in runs)


def _is_for_another_tool(memory: Memory, command: str, output: str) -> bool:
    """Many programs reject an option in the same words."""
    from rainman_core.shell.error_kinds import is_wrong_usage
    from rainman_core.shell.runs import parse, parse_main

    noted = as_dict(memory.metadata.get(WRONG_FORM))
    wrong = parse_main(as_text(noted.get("command")))
    if wrong is None or not is_wrong_usage(as_text(noted.get("message"))):
        return False
    is_named = wrong.program in output.replace(":", " ").split()  # a script may have run it
    return not is_named and all(run.program != wrong.program for run in parse(command))


def _has_advice(memory: Memory) -> bool:
    if memory.misled - memory.helped >= _DISCREDITED or memory.provisional:
        return False
    if memory.form == "mistake":  # to be told only that it has happened before helps nobody
        # A formatter is the first thing that anyone tries, and is worth a word only beforehand.
        is_obvious = memory.content == GLOB or is_of_one_rule(memory)
        is_remedy = memory.category == "solution" and not is_obvious
        is_old_fault = sort_of(memory) == HIDDEN and "already fails" in memory.content
        return is_remedy or is_old_fault
    card = card_of(memory)
    if card and not memory.history:
        return bool(card.fix) and card.is_reliable
    return form_of(memory).on_error


def _merit(memory: Memory) -> tuple[int, bool, bool, float]:
    record = memory.helped - memory.misled
    return record, memory.trust == "user", memory.form == "mistake", memory.timestamp
