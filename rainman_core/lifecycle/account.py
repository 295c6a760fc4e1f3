"""The account that `status`, the first import and the viewer give. It counts only what was seen."""

from __future__ import annotations

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

from rainman_core.engine import Engine
from rainman_core.lifecycle import guards, review
from rainman_core.lifecycle.conflicts import last_withheld
from rainman_core.memory import Memory, sessions_of
from rainman_core.model.filters import Filter
from rainman_core.model.forms import seen_in
from rainman_core.model.rules import is_for_one_session
from rainman_core.project.activity import CUED, REPLIES, session_logs
from rainman_core.project.identity import is_for_this_machine

WEEK = 7 * 86_400
_CHARS_PER_TOKEN = 4
_MOST_READ = 200
_MOST_LISTED = 10


@dataclass(frozen=True)
class Week:
    sessions: int
    pushes: dict[str, int]  # by reason
    stopped: int  # calls that a guard refused
    asked: int  # and those that the agent then tried again
    helped: int  # pushed fixes that the agent followed, after which the error went away
    failed: int  # or stayed
    wrong: int  # memories that the user called wrong
    characters: int  # all that the hooks gave the agent
    tokens: int  # estimated from the characters
    recalled: dict[str, int]  # how often each id was pushed at a cue, the most first


@dataclass(frozen=True)
class Account:
    rules: list[Memory]
    guards: dict[str, guards.Guard]  # on or proposed, by their rule's id
    withheld: set[str]  # the rules that an instruction file or another rule covers or overrides
    waiting: list[review.Item]
    week: Week
    recalled: list[Memory]
    commands: list[Memory]
    mistakes: list[Memory]
    lessons: list[Memory]  # the newest of the rest

    def to_dict(self) -> dict[str, Any]:
        week = asdict(self.week)
        for name in ("pushes", "recalled"):
            key = "why" if name == "pushes" else "id"
            week[name] = [{key: each, "count": count} for each, count in week[name].items()]
        lists = {"rules": self.rules, "commands": self.commands, "mistakes": self.mistakes}
        return {
            **{name: [_brief(each) for each in memories] for name, memories in lists.items()},
            "guards": [id for id, guard in self.guards.items() if guard.is_on],
            "awaiting_review": len(self.waiting),
            "week": week,
        }


def _brief(memory: Memory) -> dict[str, Any]:
    return {"id": memory.id, "content": memory.content, "sessions": times_met(memory)}


def times_met(memory: Memory) -> int:
    """In how many sessions it was said, or seen to happen."""
    return len(seen_in(memory) | set(sessions_of(memory)))


def account_of(engine: Engine) -> Account:
    def most_met(form: str, *trusts: str) -> list[Memory]:
        found = engine.select(served.but(forms=[form], trusts=trusts), _MOST_READ, "last_used")
        here = [memory for memory in found if is_for_this_machine(memory, engine.dirs.data)]
        current = [memory for memory in here if not (memory.provisional or memory.has_expired(now))]
        return sorted(current, key=lambda memory: (not memory.pinned, -times_met(memory)))

    def gather() -> Account:
        rules = [rule for rule in most_met("rule", "user") if not is_for_one_session(rule)]
        recalled = engine.find_many(list(week.recalled)[:_MOST_LISTED])
        others = filter(_is_other, engine.select(served, _MOST_READ))
        return Account(
            rules=rules,
            guards={guard.rule.id: guard for guard in guards.listed(engine)},
            withheld=last_withheld(engine.env) - {rule.id for rule in rules if rule.pinned},
            waiting=review.pending(engine),
            week=week,
            recalled=[recalled[id] for id in week.recalled if id in recalled],
            commands=most_met("command"),
            mistakes=most_met("mistake"),
            lessons=[each for each in others if each.id not in recalled][:_MOST_LISTED],
        )

    now, week = engine.now(), _last_week(engine)
    served = engine.settings.policy.narrow(Filter(kinds=["lesson"]), now)
    return engine.reading(gather)


def _is_other(lesson: Memory) -> bool:
    """Whether no other part of the account lists it."""
    is_listed = lesson.form == "rule" and lesson.trust in ("user", "team")
    return not (is_listed or lesson.provisional or lesson.form in ("command", "mistake"))


def _last_week(engine: Engine) -> Week:
    since = engine.now() - WEEK
    logs = [
        [e for e in log.entries() if e.get("at", 0) > since] for log in session_logs(engine.env)
    ]
    entries = [entry for log in logs for entry in log]
    pushes = [e for e in entries if e.get("event") == "push" and e.get("why") not in REPLIES]
    # A transcript that is read again reports the same outcome again.
    outcomes = {(e["push"], *e["ids"]): e["why"] for e in entries if e.get("event") == "outcome"}
    results = Counter(outcomes.values())
    stops = Counter(entry.get("why") for entry in entries if entry.get("event") == "guard")
    cued = Counter(id for push in pushes if push.get("why") in CUED for id in push.get("ids", ()))
    characters = sum(entry.get("chars", 0) for entry in entries)
    return Week(
        sessions=sum(map(bool, logs)),
        pushes=dict(Counter(str(push.get("why")) for push in pushes).most_common()),
        stopped=stops["denied"],
        asked=stops["asked"],
        helped=results["helped"],
        failed=results["failed"],
        wrong=len({id for e in entries if e.get("event") == "wrong" for id in e["ids"]}),
        characters=characters,
        tokens=round(characters / _CHARS_PER_TOKEN),
        recalled=dict(cued.most_common()),
    )
