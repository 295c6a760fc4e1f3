"""Merging two changes that were made without knowledge of each other.

Only the device that syncs later merges, and it sends the result. So the rules need not be
symmetric, and they use no clock.

An edit takes back an approval made at the same time, and `forget` beats an edit. After a move and
an edit at the same time, both layers keep their version.
"""

from __future__ import annotations

from typing import Any

from rainman_core.project.traces import MARK
from rainman_core.project.validation import MAX_CONTENT
from rainman_core.store.team_journal import KEPT_VERSIONS, VERSIONS, joined_history
from rainman_core.store.uses import KEPT_USES
from rainman_core.sync.changes import Change, differs, has_content

Record = dict[str, Any]

# Said of one exact text: an approval must not pass to words that the user has never seen.
_WITH_THE_TEXT = ("content", "trust", "provisional", "sentiment", "author")
_APPROVED = ("trust", "provisional", "category", "form")
_SETS = ("tags", "file_refs", "keys")
_COUNTS = ("recall_count", "helped", "misled")
# What a person sets. The rest changes by use and in sleep, and must not undo a move.
_EDITED = ("content", "category", "tags", "file_refs", "trust", "pinned")


def merge(base: bytes, mine: Change, theirs: Change, now: float) -> Change:
    """`base` is the fingerprint of the version that both started from; empty if it is unknown."""
    if theirs.forgets:
        return theirs
    if mine.forgets:
        return mine
    if "drop" in (mine.op, theirs.op):  # an edit outlives a mere removal
        removal, other = (theirs, mine) if theirs.op == "drop" else (mine, theirs)
        is_edit = other.op == "put" and any(differs(n, other.fingerprint(), base) for n in _EDITED)
        return other if is_edit else removal
    if mine.op == "note" and mine.body.get("text") != theirs.body.get("text"):
        return mine if theirs.body else theirs
    prints = mine.fingerprint(), theirs.fingerprint()
    merged: Record = {}
    for name in {**theirs.body, **mine.body}:
        value = theirs.body.get(name)
        if differs(name, prints[0], base):
            both = differs(name, prints[1], base)
            value = _joined(name, mine.body.get(name), value) if both else mine.body.get(name)
        if value is not None:
            merged[name] = value
    if mine.op == "put":
        edited = [differs("content", each, base) for each in prints]
        _settle_text(merged, mine.body, theirs.body, edited, now)
        if all(edited):
            _join_additions(merged, base, mine.body, theirs.body, now)
        if not base and mine.body["content"] == theirs.body["content"]:
            _keep_decisions(merged, mine.body, theirs.body)
    return mine._replace(body=merged)


def lost_an_edit(base: bytes, mine: Change, theirs: Change, result: Change) -> bool:
    """Whether both reworded it, and a line that one of them wrote is no longer in the text."""
    if {mine.op, theirs.op, result.op} != {"put"}:
        return False
    texts = [str(change.body["content"]) for change in (mine, theirs)]
    if any(has_content(base, text) for text in texts) or MARK in result.body["content"]:
        return False
    if not base and any(_outranks(a.body, b.body) for a, b in ((mine, theirs), (theirs, mine))):
        return False  # with no common past to go by, one may only be a stale copy
    kept = set(result.body["content"].split("\n"))
    return not all(kept.issuperset(text.split("\n")) for text in texts)


def _joined(name: str, mine: Any, theirs: Any) -> Any:
    """A field that both have changed."""
    if mine is None or theirs is None:
        return theirs if mine is None else mine
    if name in _SETS or name == VERSIONS:
        return list(dict.fromkeys([*theirs, *mine]))[-KEPT_VERSIONS:]
    if name == "uses":
        return sorted({*theirs, *mine})[-KEPT_USES:]
    if name in _COUNTS:
        return max(mine, theirs)
    if name in ("links", "metadata"):
        return theirs | mine
    if name == "history":
        return [*theirs, *(revision for revision in mine if revision not in theirs)]
    return mine


def _settle_text(
    merged: Record, mine: Record, theirs: Record, edited: list[bool], now: float
) -> None:
    if mine["content"] == theirs["content"]:
        return
    theirs_wins = edited[1] and (not edited[0] or _outranks(theirs, mine))
    winner, loser = (theirs, mine) if theirs_wins else (mine, theirs)
    for name in _WITH_THE_TEXT:
        merged.pop(name, None)
    merged |= {name: winner[name] for name in _WITH_THE_TEXT if name in winner}
    if winner.get("trust") != "user" and not winner.get("pinned"):
        merged.pop("pinned", None)
    if all(edited):
        merged["history"] = joined_history(loser, winner, now)


def _join_additions(merged: Record, base: bytes, mine: Record, theirs: Record, now: float) -> None:
    """Where both only added lines to the text that they started from, all the lines stay."""
    past = [revision.get("content") for revision in mine.get("history", ())]
    start = next((f"{text}\n" for text in past if has_content(base, text)), None)
    if not (start and mine["content"].startswith(start) and theirs["content"].startswith(start)):
        return
    present = set(theirs["content"].split("\n"))
    added = [line for line in mine["content"][len(start) :].split("\n") if line not in present]
    content = "\n".join([theirs["content"], *added])
    if len(content) > MAX_CONTENT:
        return
    merged["history"] = joined_history(merged, {"content": content}, now)
    merged["content"] = content
    if mine.get("trust") != theirs.get("trust"):  # as if the agent's line had been added last
        merged["trust"] = "agent"
        merged.pop("pinned", None)
    if mine.get("provisional") or theirs.get("provisional"):
        merged["provisional"] = True


def _keep_decisions(merged: Record, mine: Record, theirs: Record) -> None:
    """With no common past to go by, a stale copy must not undo an approval or a retirement."""
    if mine.get("state") == "active":
        merged["state"] = theirs.get("state", "active")
    approved = [record for record in (mine, theirs) if record.get("trust") == "user"]
    if len(approved) == 1:
        for name in _APPROVED:
            merged.pop(name, None)
        merged |= {name: approved[0][name] for name in _APPROVED if name in approved[0]}


def _outranks(one: Record, other: Record) -> bool:
    """A text beats one that it has already replaced, and the user's beats an agent's."""

    def rank(record: Record, rival: Record) -> tuple[bool, bool]:
        earlier = [revision.get("content") for revision in record.get("history", ())]
        return rival["content"] in earlier, record.get("trust") == "user"

    return rank(one, other) > rank(other, one)
