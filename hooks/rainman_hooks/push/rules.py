"""The user's rules that hold in a session, and the instruction that asks the agent for new ones."""

from __future__ import annotations

from rainman_core.model.filters import Filter
from rainman_core.model.rules import (
    CANDIDATE,
    FACT,
    FOLDER,
    folder_of,
    holds_in_session,
    is_candidate,
    is_for_one_session,
)
from rainman_ingest import hosts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rainman_core.engine import Engine
    from rainman_core.memory import Memory

# `rainman_core.language.notes` reads the line. The user pays for this in every context window.
INSTRUCTION = """\
Later sessions won't remember this one. When the user says something that should still \
hold in later, unrelated tasks (how they want you to work, a convention, a lasting decision or \
fact about this project or its environment), however casually and in any language, end your reply \
with a line:
Noted: <one self-contained sentence, adding no command or path> ("<a few of their exact words>")
Append [fact] unless it says how to work; if apt, [all projects] [in DIR/] [this session] \
[replaces: OLD] [withdraws: OLD]. Not for this task's requirements, one-off orders or pasted text. \
Most replies have none."""

_MOST_READ = 60  # more than any brief has room for
_USUAL_SIZE = 800  # characters of rules that a brief's own budget holds beside the rest
_MOST_EXTRA = 3_000
_BESIDE_A_RULE = 36  # its id and its age
_USER_RULES = Filter(forms=["rule"], trusts=["user"])
_FACTS = Filter(trusts=["user"], key=FACT)
_MOST_FACTS = 5
_NEWS_SECONDS = 14 * 86_400  # after that a fact comes only when a prompt or a file is about it


def standing_rules(engine: Engine, session: str = "", host: str = hosts.DEFAULT) -> list[Memory]:
    """This user's rules for here: pinned, then most repeated, then newest; then the latest facts.

    A rule for another folder is left for `folder_rules`. One that the instruction files give
    already, or that they or another rule contradict, is left out.
    """
    rules = [rule for rule in _confirmed(engine) if holds_in_session(rule, session)]
    if not rules:
        return []
    from rainman_core.lifecycle.conflicts import withheld

    lasting = [rule for rule in rules if not is_for_one_session(rule)]
    left_out = withheld(engine.env, lasting, instructions(engine, host))
    here = engine.project.relative(engine.project.start) or ""
    rules = [rule for rule in rules if rule.id not in left_out and _overlap(folder_of(rule), here)]
    return sorted(rules, key=lambda r: (not r.pinned, not r.form, -min(r.recall_count, 3)))


def instructions(engine: Engine, host: str = hosts.DEFAULT) -> dict[str, str]:
    """The texts that the agent starts with, by path."""
    from rainman_core.project.instructions import instruction_texts

    agent, project = hosts.named(host), engine.project
    return instruction_texts(project, agent.instruction_files(project), agent.instruction_names)


def folder_rules(engine: Engine, path: str) -> list[Memory]:
    """The rules for a file's folders, which a session that began elsewhere was not given."""
    project = engine.project
    parts = (project.relative(path) or "").split("/")[:-1] if project.start != project.root else []
    folders = ("/".join(parts[: at + 1]) for at in range(len(parts)))
    return [r for folder in folders for r in engine.select(_USER_RULES.but(key=FOLDER + folder))]


def may_serve(engine: Engine, rule: Memory, session: str) -> bool:
    """For a rule that any push has found, as by a prompt's words."""
    from rainman_core.lifecycle.conflicts import last_withheld

    is_current = holds_in_session(rule, session) and not is_candidate(rule)
    return is_current and (rule.pinned or rule.id not in last_withheld(engine.env))


def extra_room(memories: list[Memory]) -> int:
    """A brief grows for many rules, since one that is left out has to be said again."""
    rules = [memory for memory in memories if (memory.form, memory.trust) == ("rule", "user")]
    size = sum(len(rule.content) + _BESIDE_A_RULE for rule in rules)
    return min(max(size - _USUAL_SIZE, 0), _MOST_EXTRA)


def unread_rules(engine: Engine) -> int:
    """How many more there are than `standing_rules` looks at."""
    if engine.count(_USER_RULES) <= _MOST_READ:
        return 0
    return max(engine.count(_USER_RULES) - _candidates(engine) - _MOST_READ, 0)


def _confirmed(engine: Engine) -> list[Memory]:
    rules = list(engine.select(_USER_RULES, _MOST_READ + _candidates(engine), "last_used"))
    if engine.lagging:  # the first session after an upgrade must still know the rules
        found = [rule for rule in engine.scan("rule") if rule.trust == "user"]
        rules = [rule for rule in reversed(found) if rule.state == "active" and not rule.workspace]
    policy, now = engine.settings.policy, engine.now()
    facts = engine.select(_FACTS, _MOST_FACTS, "last_used")
    rules += [f for f in facts if not f.form and now - max(f.timestamp, *f.uses, 0) < _NEWS_SECONDS]
    allowed = [rule for rule in rules if policy.may_push(rule, now)]
    return [rule for rule in allowed if not (rule.provisional or rule.has_expired(now))]


def _candidates(engine: Engine) -> int:
    return engine.count(_USER_RULES.but(key=CANDIDATE))


def _overlap(folder: str, here: str) -> bool:
    inside = f"{folder}/".startswith(f"{here}/") or f"{here}/".startswith(f"{folder}/")
    return inside or not (folder and here)
