"""The start-up brief: a short guide to working here, from evidence across sessions."""

from __future__ import annotations

from rainman_core.model import marks
from rainman_core.model.filters import Filter
from rainman_core.model.forms import COMMAND, session_count
from rainman_core.project.identity import is_for_this_machine
from rainman_core.system.untyped import as_dict, as_text
from rainman_hooks.push.rules import standing_rules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from rainman_core.engine import Engine
    from rainman_core.memory import Memory

_MOST_PINNED = 30
_MOST_READ = 60
_MOST_OTHERS_RULES = 3
_MOST_MISTAKES = 5
_MOST_COMMANDS = 6
_TASKS = ("test", "types", "lint", "build")
# How long before the project's latest session a mistake may last have been seen. One that has a
# remedy stays longest, since a warning that works keeps it from being seen again.
_DAYS = {"mistake": 180, "step": 90, "rule": 60, "failing": 14}
_COMMAND_DAYS = 45
_AS_MUCH, _OFTEN = 0.75, 0.2  # shares of the sessions in which the most used command was run
# What any agent would try first, in the root of a repository in that language.
_OBVIOUS_PROGRAMS = ("go", "cargo", "dotnet", "swift", "zig", "mix", "terraform")


def startup_memories(engine: Engine, instructions: Iterable[str] = ()) -> list[Memory]:
    """`instructions` are the texts that the agent starts with, which need not be repeated."""
    said = " ".join(" ".join(instructions).split())
    rules = standing_rules(engine)
    pinned = list(engine.select(Filter(pinned=True), _MOST_PINNED))
    commands, mistakes = _recent(engine, "command"), _recent(engine, "mistake")
    latest = max(
        (_last_seen(each) for each in commands + mistakes if each.layer == "local"), default=0
    )
    mistakes = [each for each in mistakes if _is_current(each, latest) and not _is_said(each, said)]
    mistakes = _distinct(sorted(mistakes, key=_cost, reverse=True))[:_MOST_MISTAKES]
    commands = [each for each in commands if latest - _last_seen(each) <= _COMMAND_DAYS * 86_400]
    chosen = sorted([*rules, *pinned], key=lambda memory: not memory.pinned)
    return [*chosen, *_others_rules(engine), *mistakes, *_best_commands(commands, said)]


def _others_rules(engine: Engine) -> list[Memory]:
    """What a teammate or an agent saved as a convention. These are quoted, and bind nobody."""
    saved = engine.select(Filter(forms=["rule"], trusts=["team", "agent"]), _MOST_READ)
    sure = [rule for rule in saved if not (rule.provisional or marks.others(rule, marks.OUTDATED))]
    return sure[:_MOST_OTHERS_RULES]


def _recent(engine: Engine, form: str) -> list[Memory]:
    found = engine.select(
        Filter(forms=[form], trusts=["observed", "user"]), _MOST_READ, "last_used"
    )
    return [
        lesson
        for lesson in found
        if lesson.misled <= lesson.helped and is_for_this_machine(lesson, engine.dirs.data)
    ]


def _last_seen(lesson: Memory) -> float:
    return lesson.last_recalled or lesson.timestamp


def _sort_of(mistake: Memory) -> str:
    return next(
        (key.partition(":")[0] for key in mistake.keys if key.partition(":")[0] in _DAYS), "rule"
    )


def _is_current(mistake: Memory, latest: float) -> bool:
    return latest - _last_seen(mistake) <= _DAYS[_sort_of(mistake)] * 86_400


def _cost(mistake: Memory) -> tuple[float, float]:
    return session_count(mistake) * (2 if mistake.category == "solution" else 1), _last_seen(
        mistake
    )


def _distinct(mistakes: list[Memory]) -> list[Memory]:
    """One for each piece of advice, and one for each error."""
    kept: list[Memory] = []
    taken: set[str] = set()
    for mistake in mistakes:
        advice, _, error = mistake.content.partition(": ")
        names = {error.rpartition(": ")[2] or advice, mistake.keys[0] if mistake.keys else advice}
        if mistake.category == "solution":
            names.add(advice.partition(". ")[0])
        if taken.isdisjoint(names):
            kept.append(mistake)
        taken |= names
    return kept


def _is_said(mistake: Memory, said: str) -> bool:
    """Both the wrong form and the right one: the right one alone has not kept it from recurring."""
    named = mistake.content.partition(": ")[0].split("`")[1::2]
    return len(named) > 1 and all(f"`{each}" in said for each in named)


def _best_commands(commands: list[Memory], said: str) -> list[Memory]:
    """The most used for each task in each folder, and any other program that is used as much."""
    best: list[Memory] = []
    for lesson in sorted(commands, key=session_count, reverse=True):
        if _parts(lesson)[0] in _TASKS and not any(_yields_to(lesson, each) for each in best):
            best.append(lesson)
    news = [lesson for lesson in best if not _is_known(lesson, said)][:_MOST_COMMANDS]
    return sorted(news, key=lambda lesson: _TASKS.index(_parts(lesson)[0]))


def _yields_to(command: Memory, more_used: Memory) -> bool:
    (task, text, folder), (other_task, other_text, other_folder) = map(_parts, (command, more_used))
    share = session_count(command) / (session_count(more_used) or 1)
    if task != other_task:
        return False
    if folder == other_folder:
        return share < _AS_MUCH or text.split()[-1:] == other_text.split()[-1:] != ["<file>"]
    # Hosts do not always record the shell's folder, so the rarer of the two is in doubt.
    return share < _OFTEN or (text == other_text and not (folder and other_folder))


def _is_known(command: Memory, said: str) -> bool:
    _, text, folder = _parts(command)
    start = as_text(as_dict(command.metadata.get(COMMAND)).get("start")) or text
    words = text.split()
    is_obvious = not folder and words[:1] and words[0] in _OBVIOUS_PROGRAMS and len(words) <= 3
    is_said = (
        f" {start.replace(' run ', ' ')}" in f" {said.replace('`', ' ').replace(' run ', ' ')}"
    )
    return bool(is_obvious) or (is_said and folder in said)


def _parts(command: Memory) -> tuple[str, str, str]:
    noted = as_dict(command.metadata.get(COMMAND))
    return as_text(noted.get("task")), as_text(noted.get("text")), as_text(noted.get("folder"))
