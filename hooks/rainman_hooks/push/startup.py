"""The start-up brief: a short guide to working here, from evidence across sessions."""

from __future__ import annotations

import os

from rainman_core.model import marks
from rainman_core.model.filters import Filter
from rainman_core.model.forms import COMMAND, seen_in
from rainman_core.system import files
from rainman_core.system.untyped import as_dict, as_text
from rainman_hooks.push.rules import standing_rules
from rainman_ingest import hosts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from rainman_core.engine import Engine
    from rainman_core.memory import Memory

_MOST_PINNED = 30
_MOST_READ = 60
_MOST_OTHERS_RULES = 3
_MOST_MISTAKES = 4
_MOST_COMMANDS = 5
# The share of recent sessions in which a thing must have come up. Nothing is known yet of this
# session's task, so what is rarer would be noise: a rare mistake is answered when it is made.
_WITH_REMEDY, _WITHOUT_REMEDY, _COMMAND = 0.1, 0.3, 0.3
_ALREADY_FAILS = 0.15  # it spares the agent a search for what it has broken
_SELF_EXPLAINING = 0.25  # the error would say as much, so only a frequent one is worth a warning
_LATEST = 5  # sessions; a lint rule that none of them met may have been changed
_SESSIONS_TO_TELL = 12
_AS_MUCH = 0.75  # of the sessions that ran a task's most used command
_TASKS = ("test", "types", "lint", "build")
# What any agent would try first, in the root of a repository in that language.
_OBVIOUS = ("go", "cargo", "dotnet", "swift", "zig", "mix", "terraform")
_PLAIN_FAULTS = ("The shell here", "There is no `")
_PLAIN_WORDS = ("run", "npx", "bunx", "--noEmit")


def startup_memories(
    engine: Engine, instructions: Iterable[str] = (), host: str = hosts.DEFAULT
) -> list[Memory]:
    """`instructions` are the texts that the agent starts with, which need not be repeated."""
    chosen = [*standing_rules(engine, host=host), *engine.select(Filter(pinned=True), _MOST_PINNED)]
    chosen = [*sorted(chosen, key=lambda memory: not memory.pinned), *_others_rules(engine)]
    shares = _shares(engine)
    if not shares:
        return chosen
    said = " ".join(" ".join(instructions).split())
    mistakes = [
        lesson
        for lesson, share in shares.items()
        if lesson.form == "mistake" and share >= _least_share(lesson) and not _is_said(lesson, said)
    ]
    chosen += _distinct(mistakes)[:_MOST_MISTAKES]
    commands = _best_commands(
        {m: share for m, share in shares.items() if m.form == "command" and share >= _COMMAND}, said
    )
    # The agent reads the root's manifest anyway, so its plain scripts are no reason to speak.
    is_filler = not chosen and all(_is_listed(each, engine.project.root) for each in commands)
    return [] if is_filler else chosen + commands


def _least_share(mistake: Memory) -> float:
    if mistake.category != "solution":
        return _ALREADY_FAILS if "already fails" in mistake.content else _WITHOUT_REMEDY
    return _SELF_EXPLAINING if mistake.content.startswith(_PLAIN_FAULTS) else _WITH_REMEDY


def _others_rules(engine: Engine) -> list[Memory]:
    """What a teammate or an agent saved as a convention. These are quoted, and bind nobody."""
    saved = engine.select(Filter(forms=["rule"], trusts=["team", "agent"]), _MOST_READ)
    sure = [rule for rule in saved if not (rule.provisional or marks.others(rule, marks.OUTDATED))]
    return sure[:_MOST_OTHERS_RULES]


def _shares(engine: Engine) -> dict[Memory, float]:
    """In what share of the recent sessions each mistake and command came up, the highest first."""
    where = Filter(forms=["mistake", "command"], trusts=["observed", "user"])
    lessons = [m for m in engine.select(where, _MOST_READ, "last_used") if m.misled <= m.helped]
    if not lessons:
        return {}
    from rainman_core.project.identity import is_for_this_machine
    from rainman_core.project.recent_sessions import recent_sessions

    recent = {wide: recent_sessions(engine.env, everywhere=wide) for wide in (False, True)}
    latest = {wide: sorted(each, key=each.__getitem__)[-_LATEST:] for wide, each in recent.items()}
    shares = {}
    for lesson in lessons:
        wide, is_of_code = lesson.layer == "global", _is_of_code(lesson)
        met = recent[wide].keys() & seen_in(lesson)
        is_outdated = is_of_code and met.isdisjoint(latest[wide])
        if met and not is_outdated and is_for_this_machine(lesson, engine.dirs.data):
            # In a young project two sessions are a large share, which says little of a lint rule.
            shares[lesson] = len(met) / max(len(recent[wide]), _SESSIONS_TO_TELL * is_of_code)
    return dict(sorted(shares.items(), key=lambda pair: (pair[0].category != "solution", -pair[1])))


def _is_of_code(lesson: Memory) -> bool:
    is_of_code = any(key.startswith(("rule:", "failing:")) for key in lesson.keys)
    return is_of_code and lesson.category != "solution"


def _distinct(mistakes: list[Memory]) -> list[Memory]:
    """One for each piece of advice, and one for each error."""
    kept: list[Memory] = []
    taken: set[str] = set()
    for mistake in mistakes:
        advice, _, error = mistake.content.partition(": ")
        names = {error.rpartition(": ")[2] or advice, *mistake.keys[:1]}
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


def _best_commands(shares: dict[Memory, float], said: str) -> list[Memory]:
    """The most used for each task in each folder, and any other that is used about as much."""
    most: dict[tuple[str, str], float] = {}
    best = [
        lesson
        for lesson, share in shares.items()
        if (task := _part(lesson, "task")) in _TASKS
        and share >= _AS_MUCH * most.setdefault((task, _part(lesson, "folder")), share)
    ]
    news = [lesson for lesson in best if not _is_known(lesson, said)][:_MOST_COMMANDS]
    return sorted(news, key=lambda lesson: _TASKS.index(_part(lesson, "task")))


def _is_known(command: Memory, said: str) -> bool:
    text, folder = _part(command, "text"), _part(command, "folder")
    words = _telling_words(text)
    is_obvious = 0 < len(words) <= 3 and words[0] in _OBVIOUS
    if words == ["tsc"] or (is_obvious and (not folder or f"{folder}/" in said)):
        return True
    start = _telling_words(_part(command, "start"))
    named = _telling_words(said.replace("`", " "))
    return f" {' '.join(start)}" in f" {' '.join(named)}" and folder in said


def _is_listed(command: Memory, root: str) -> bool:
    """A script of the root's package.json, run as it stands."""
    words = _telling_words(_part(command, "text"))
    if len(words) != 2 or _part(command, "folder"):
        return False
    return f'"{words[1]}":' in files.read_if_small(os.path.join(root, "package.json"))


def _telling_words(text: str) -> list[str]:
    return [word for word in text.split() if word not in _PLAIN_WORDS]


def _part(command: Memory, name: str) -> str:
    return as_text(as_dict(command.metadata.get(COMMAND)).get(name))
