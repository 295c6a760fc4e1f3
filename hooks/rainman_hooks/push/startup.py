"""The start-up brief: a short guide to working here, from evidence across sessions."""

from __future__ import annotations

from rainman_core.model import marks
from rainman_core.model.filters import Filter
from rainman_core.model.forms import seen_in
from rainman_core.model.mistakes import HIDDEN, LINT, PLAIN, QUIRK, is_of_one_rule, sort_of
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
_MOST_ASIDES = 1
# The share of recent sessions in which a mistake must have been made to be worth a brief. Nothing
# is known yet of this session's task, and a rarer one is answered when it is made.
_LEAST_SHARE = {QUIRK: 0.0, HIDDEN: 0.05, PLAIN: 0.25, LINT: 0.25}
_AS_AN_ASIDE = 0.1  # for one with a remedy, in a brief that is given anyway
_LATEST = 8  # sessions; what none of them met in the code may have been changed
_SESSIONS_TO_TELL = 15


def startup_memories(
    engine: Engine, instructions: Iterable[str] = (), host: str = hosts.DEFAULT
) -> list[Memory]:
    """`instructions` are the texts that the agent starts with, which need not be repeated."""
    chosen = [*standing_rules(engine, host=host), *engine.select(Filter(pinned=True), _MOST_PINNED)]
    chosen = [*sorted(chosen, key=lambda memory: not memory.pinned), *_others_rules(engine)]
    shares = _shares(engine)
    if not shares:
        return chosen
    from rainman_hooks.push.commands import best_commands, is_in_manifest

    said = " ".join(" ".join(instructions).split())
    mistakes = _distinct([m for m in shares if m.form == "mistake" and not _is_said(m, said)])
    warnings = [m for m in mistakes if shares[m] >= _least_share(m, said)][:_MOST_MISTAKES]
    rarer = [m for m in mistakes if m not in warnings and m.category == "solution"]
    asides = [mistake for mistake in rarer if shares[mistake] >= _AS_AN_ASIDE]
    commands = best_commands({m: share for m, share in shares.items() if m.form == "command"}, said)
    # The agent reads the manifest anyway, so its plain scripts are no reason to speak.
    is_news = any(not is_in_manifest(each, engine.project.root, said) for each in commands)
    if not (chosen or warnings or is_news):
        return []
    return chosen + (warnings + asides[:_MOST_ASIDES])[:_MOST_MISTAKES] + commands


def _least_share(mistake: Memory, said: str) -> float:
    """A wrong form that the instruction files themselves give will surely be tried."""
    is_prescribed = any(f"{form}`" in said for form in _forms(mistake)[1:2])
    return _LEAST_SHARE[HIDDEN if is_prescribed else sort_of(mistake)]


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
    from rainman_core.project.recent_sessions import latest, recent_sessions

    recent = {wide: recent_sessions(engine.env, everywhere=wide) for wide in (False, True)}
    newest = {wide: latest(each, _LATEST) for wide, each in recent.items()}
    shares = {}
    for lesson in lessons:
        wide, is_of_code = lesson.layer == "global", _is_of_code(lesson)
        met = recent[wide].keys() & seen_in(lesson)
        is_outdated = is_of_code and met.isdisjoint(newest[wide])
        if met and not is_outdated and is_for_this_machine(lesson, engine.dirs.data):
            # In a young project two sessions are a large share, which says little of a lint rule.
            shares[lesson] = len(met) / max(len(recent[wide]), _SESSIONS_TO_TELL * is_of_code)
    return dict(sorted(shares.items(), key=lambda pair: (sort_of(pair[0]) == PLAIN, -pair[1])))


def _is_of_code(lesson: Memory) -> bool:
    is_of_code = any(key.startswith(("lint", "rule:", "failing:")) for key in lesson.keys)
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
        elif is_of_one_rule(mistake):
            names.add("lint")  # release 0.2.0 kept one for each rule, and they now share that key
        if taken.isdisjoint(names):
            kept.append(mistake)
        taken |= names
    return kept


def _is_said(mistake: Memory, said: str) -> bool:
    """Both the wrong form and the right one: the right one alone has not kept it from recurring."""
    from rainman_core.shell.quirks import GLOB

    if mistake.content == GLOB:
        return "zsh" in said and ("glob" in said or "no matches found" in said)
    named = _forms(mistake)
    return len(named) > 1 and all(f"`{each}`" in said or f"`{each} " in said for each in named)


def _forms(mistake: Memory) -> list[str]:
    """The commands that its advice names: the right one, then the wrong one."""
    return mistake.content.partition(": ")[0].split("`")[1::2]
