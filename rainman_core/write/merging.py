"""What becomes of a stored memory when its duplicate, or a new version of it, arrives."""

from __future__ import annotations

from rainman_core.memory import Memory
from rainman_core.model import marks
from rainman_core.store.uses import add_use

# Earned after a memory was first stored, so that writing it again from its source keeps them.
_EARNED = ("uses", "recall_count", "helped", "misled")


def refresh(new: Memory, old: Memory) -> None:
    """Let `old` stand for its duplicate, which is then not stored."""
    add_use(old, new.timestamp)
    # Or by repeating the user's words an agent could confirm them, revive them or make them a rule.
    if new.trust != "user" and (old.trust == "user" or old.metadata.get("quarantined")):
        old.state = "active" if _only_faded(old) else old.state
        return
    old.tags += new.tags
    old.file_refs += new.file_refs
    old.keys += new.keys
    old.links = old.links | {to: kind for to, kind in new.links.items() if to != old.id}
    old.provisional = old.provisional and (new.provisional or new.trust == "agent" != old.trust)
    old.form = old.form or new.form
    old.expires = new.expires
    old.pinned |= new.pinned
    if new.category != "note" and old.category == "note":
        old.category, old.importance = new.category, new.importance
    # Only the user can overrule a correction or a rejection, or vouch for a text.
    if marks.has(old, marks.REJECTED) and (new.provisional or new.trust != "user"):
        return
    if old.state == "archived" or new.trust == "user":
        old.state = "active"
        marks.remove(old, marks.REJECTED)
    if new.trust == "user":
        old.trust = new.trust


def _only_faded(memory: Memory) -> bool:
    is_set_aside = marks.has(memory, marks.REJECTED) or memory.metadata.get("quarantined")
    return memory.state == "archived" and not (memory.form == "rule" or is_set_aside)


def inherit(new: Memory, old: Memory, now: float) -> None:
    """What a memory keeps when it is written again from its source."""
    for field in _EARNED:
        setattr(new, field, getattr(old, field) or getattr(new, field))
    new.links = old.links | new.links
    new.history = max(old.history, new.history, key=len)
    is_same_text = new.content == old.content
    # The user vouched for a text, and not for whatever else may arrive under its id.
    new.pinned |= old.pinned and (is_same_text or new.kind == "reference")
    if is_same_text and new.trust == "team":
        _keep_decisions(new, old)
    earlier = [new.content, *(revision.get("content") for revision in new.history)]
    if old.trust == "user" and old.content not in earlier:
        new.history = [*new.history, {"content": old.content, "at": now}]


def _keep_decisions(new: Memory, old: Memory) -> None:
    """An old export, or someone else's, does not undo what this user has decided since."""
    new.trust = old.trust
    if old.trust == "user":
        new.provisional, new.form, new.category = old.provisional, old.form, old.category
    if old.state != "active" and not old.metadata.get("quarantined"):
        new.state = old.state
    new.keys += [key for key in old.keys if key.startswith(marks.PREFIX) and key not in new.keys]
