"""What waits for the user's yes or no: proposals, unconfirmed rules and runbooks, team rules."""

from __future__ import annotations

from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any

from rainman_core.engine import Engine
from rainman_core.lifecycle.authority import require_user
from rainman_core.lifecycle.corrections import settle
from rainman_core.lifecycle.editing import change, restore, set_aside
from rainman_core.lifecycle.linking import supersede
from rainman_core.lifecycle.sharing import leave_global, share
from rainman_core.memory import Memory, derive_id
from rainman_core.model import marks
from rainman_core.model.filters import ACTIVE, Filter
from rainman_core.store.uses import add_use
from rainman_core.system.errors import InvalidInput, NotFound

_QUESTIONS = {
    "supersede": "Is this replaced by the newer memory?",
    "merge": "Is this the same as the other memory?",
    "global": "This was met in several projects. Does it hold in all?",
    "provisional-rule": "This may be meant to last. Make it a standing rule?",
    "team-rule": "This rule was shared with you. Follow it as your own?",
    "runbook": "This runbook is a draft. Are its steps right?",
    "quarantined": "rainman-memory held this back. Let it in?",
}
_MOST_INFERRED = 7
# The fields that an answer can change.
_ANSWERED = (
    "state",
    "trust",
    "provisional",
    "pinned",
    "form",
    "category",
    "keys",
    "links",
    "tags",
    "file_refs",
    "uses",
    "recall_count",
)
_SUBJECTS = {marks.OUTDATED: "supersede", marks.CHALLENGED: "supersede"}


@dataclass(frozen=True)
class Item:
    """`subject` is a key of _QUESTIONS. `other` is the memory that would take this one's place."""

    subject: str
    memory: Memory
    other: Memory | None = None

    @property
    def is_proposal(self) -> bool:
        return self.subject in ("supersede", "merge", "global")

    @property
    def id(self) -> str:
        other = self.other.id if self.other else ""
        return derive_id("proposal", self.memory.id, other) if self.is_proposal else self.memory.id

    @property
    def question(self) -> str:
        return _QUESTIONS[self.subject]

    @property
    def wording(self) -> str:
        """Comes back with an answer, which then holds for these words only."""
        return derive_id(
            self.subject, self.memory.content, self.other.content if self.other else ""
        )

    def to_dict(self) -> dict[str, Any]:
        about = {"id": self.id, "subject": self.subject, "question": self.question}
        other = self.other.to_dict() if self.other else None
        return about | {"memory": self.memory.to_dict(), "other": other}


def pending(engine: Engine) -> list[Item]:
    """Proposals first. Of the inferred rules, only the likeliest: more follow as these go."""
    items = _all_pending(engine)
    inferred = [item for item in items if item.subject == "provisional-rule"]
    unlikely = {item.id for item in inferred[_MOST_INFERRED:]}
    return [item for item in items if item.id not in unlikely]


def _all_pending(engine: Engine) -> list[Item]:
    items = []
    for memory in engine.select(Filter(key=marks.AWAITS_REVIEW, states=("active", "archived"))):
        if memory.state == "active":
            items += _proposals(engine, memory)
        elif memory.metadata.get("quarantined") and not marks.has(memory, marks.REJECTED):
            items.append(Item("quarantined", memory))
    for memory in engine.select(Filter(forms=["rule", "runbook"])):
        if memory.form == "runbook":
            items += [Item("runbook", memory)] if memory.provisional else []
        elif memory.trust == "team":
            items.append(Item("team-rule", memory))
        elif memory.provisional:
            items.append(Item("provisional-rule", memory))
    return sorted(items, key=_rank)


def _rank(item: Item) -> tuple[int, float]:
    likelihood = item.memory.importance if item.subject == "provisional-rule" else 0
    return list(_QUESTIONS).index(item.subject), -likelihood


def _proposals(engine: Engine, memory: Memory) -> list[Item]:
    proposed = marks.proposals(memory)
    current = engine.store.find_many([other for _, other in proposed if other], ACTIVE)
    return [
        Item(_SUBJECTS.get(name, name), memory, current.get(other))
        for name, other in proposed
        if other in current or name == marks.GLOBAL
    ]


def find(engine: Engine, given: str) -> Item:
    """By an item's id, or by a memory's if one item concerns it. A unique start is enough."""

    def starts(name: str) -> bool:
        return bool(wanted) and name.lower().startswith(wanted)

    wanted, items = given.strip().lower(), _all_pending(engine)
    found = [item for item in items if item.id.lower() == wanted]
    found = found or [item for item in items if starts(item.id)]
    found = found or [
        item
        for item in items
        if any(each and starts(each.id) for each in (item.memory, item.other))
    ]
    if not found:
        raise NotFound(f"nothing that awaits review has the id {given[:80]!r}")
    if found[1:]:
        ids = ", ".join(item.id for item in found[:5])
        raise NotFound(f"{given[:80]!r} could mean more than one item: {ids}")
    return found[0]


def approve(engine: Engine, item: Item, *, by: str) -> None:
    """Approval is of the text in `item`, and fails if that has changed since it was shown."""
    require_user(by, "approve", f"review approve {item.id}")
    for shown in filter(None, (item.memory, item.other)):
        now = engine.get(shown.id)
        if (now.content, now.state) != (shown.content, shown.state):
            raise InvalidInput(f"{shown.id} has changed since it was shown; review it again")
    if item.other:
        if item.subject == "merge":
            change(engine, item.other.id, partial(_absorb, item.memory))
        elif item.memory.form == "rule" and item.memory.trust == "user":
            # Or the user would be left with no standing rule on the subject.
            change(engine, item.other.id, partial(_confirm, engine.now()))
        supersede(engine, item.other, item.memory)
    elif item.subject == "global":
        share(engine, item.memory.id, "global", by=by)
        engine.update(item.memory.id, partial(_decline, marks.GLOBAL))
    else:
        confirmed = change(engine, item.memory.id, partial(_confirm, engine.now()))
        if item.subject == "provisional-rule":
            settle(engine, confirmed, confirmed.timestamp, stated=True)


def reject(engine: Engine, item: Item, *, by: str) -> None:
    """A proposal is not made again; a rule or a runbook is archived, for this user alone."""
    require_user(by, "reject", f"review reject {item.id}")
    if item.other:
        change(engine, item.other.id, partial(_decline, item.memory.id))
        change(engine, item.memory.id, partial(_decline, item.other.id))
    elif item.subject == "global":
        change(engine, item.memory.id, partial(_decline, marks.GLOBAL))
    else:
        change(engine, item.memory.id, set_aside)


def take_back(engine: Engine, item: Item, *, by: str) -> None:
    """Undo the answer to `item`, which holds its memories as they were before that."""

    def reset(before: Memory, memory: Memory) -> None:
        vars(memory).update((name, deepcopy(getattr(before, name))) for name in _ANSWERED)
        if "quarantined" in before.metadata:
            memory.metadata["quarantined"] = before.metadata["quarantined"]

    require_user(by, "take back an answer", "review")
    if item.subject == "global":
        leave_global(engine, item.memory)
    before = list(filter(None, (item.memory, item.other)))
    if changed := [each.id for each in before if engine.get(each.id).content != each.content]:
        raise InvalidInput(f"{changed[0]} has been edited since you answered")
    if item.subject == "provisional-rule":  # approved, it may have ended or challenged others
        rule = engine.get(item.memory.id)
        for other, kind in rule.links.items():
            if kind == "supersedes" != item.memory.links.get(other) and engine.find(other):
                restore(engine, other, by=by)
                change(engine, other, partial(_reopen, rule))
        for name in marks.PROPOSALS:
            for doubted in list(engine.select(Filter(key=marks.key(name, rule.id)))):
                change(engine, doubted.id, partial(_reopen, rule))
    for each in before:
        change(engine, each.id, partial(reset, each))


def _reopen(rule: Memory, memory: Memory) -> None:
    marks.remove(memory, marks.DECLINED, *marks.PROPOSALS, other=rule.id)
    memory.pinned |= rule.pinned and memory.id in rule.links  # the pin had passed to the rule


def _confirm(now: float, memory: Memory) -> None:
    memory.metadata.pop("quarantined", None)
    memory.trust, memory.provisional, memory.state = "user", False, "active"
    add_use(memory, now)
    marks.remove(memory)


def _absorb(old: Memory, memory: Memory) -> None:
    memory.tags += old.tags
    memory.file_refs += old.file_refs
    memory.keys += [key for key in old.keys if not key.startswith(marks.PREFIX)]
    for at in (old.timestamp, *old.uses):
        add_use(memory, at)
    if old.trust == "user" and not old.provisional:  # the user says that the two are the same
        memory.trust, memory.provisional = "user", False
    if old.form == "rule":
        memory.form, memory.category = old.form, old.category


def _decline(other: str, memory: Memory) -> None:
    marks.remove(memory, *marks.PROPOSALS, other="" if other == marks.GLOBAL else other)
    marks.add(memory, marks.DECLINED, other)
