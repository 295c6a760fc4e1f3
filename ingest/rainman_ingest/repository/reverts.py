"""A revert marks what it undid as a dead end, until it is reverted in turn."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import partial

from rainman_core.engine import Engine
from rainman_core.memory import Memory
from rainman_core.system.patterns import pattern
from rainman_ingest.repository import messages
from rainman_ingest.repository.git import Git
from rainman_ingest.repository.log import Commit

_TAG = "dead-end"
_MARK = pattern(r"^Dead end, reverted in \w+: ")
_MAX_TARGETS = 20
_SEARCHED_SECONDS = 180 * 86_400


def undone_by(git: Git, revert: Commit) -> list[str]:
    """The commits that `revert` undoes: for a merge, those that it brought in."""
    listing = ("rev-list", "--no-merges", "--ignore-missing", f"--max-count={_MAX_TARGETS}")
    named = filter(None, map(git.commit, messages.reverted_shas(revert)[:_MAX_TARGETS]))
    # A clone may hold the named commit without its being in this history, after a rebase.
    ours = (name for name in named if not git.text("rev-list", "-1", name, f"^{revert.sha}", "--"))
    found = [sha for name in ours for sha in git.text(*listing, name, f"^{name}^1", "--").split()]
    subject = messages.reverted_subject(revert)
    if found or not subject or not revert.parents:
        return found
    # A squash merge or a rebase left the hash out, or made it wrong.
    since = f"--max-age={max(revert.time - _SEARCHED_SECONDS, 0)}"
    search = ("log", "--format=%H %s", "--fixed-strings", f"--grep={subject}", since)
    for line in git.text(*search, "--no-merges", revert.parents[0], "--").split("\n"):
        sha, _, candidate = line.partition(" ")
        if re.fullmatch(rf"{re.escape(subject)}(?: \(#\d+\))?", candidate):
            return [sha]
    return []


def mark_dead_ends(engine: Engine, reverts: Mapping[str, str]) -> None:
    """`reverts` maps the id of each reverted commit to that of its revert."""
    stored = engine.find_many([*reverts, *reverts.values()])

    def is_dead(memory_id: str) -> bool:
        dead, seen = False, set()
        while memory_id not in seen:
            seen.add(memory_id)
            revert = stored.get(reverts.get(memory_id, ""))
            if revert is None or revert.state != "active":
                break
            dead, memory_id = not dead, revert.id
        return dead

    undoing = set(reverts.values())
    for memory_id in reverts.keys() & stored.keys():
        dead = is_dead(memory_id) and memory_id not in undoing
        if dead != (_TAG in stored[memory_id].tags):
            engine.update(memory_id, partial(_mark, stored[reverts[memory_id]]) if dead else _clear)


def _mark(revert: Memory, memory: Memory) -> None:
    mark = f"Dead end, reverted in {revert.source.removeprefix('git:')}: "
    memory.content, memory.title = mark + memory.content, mark + memory.title
    memory.metadata["category_before_revert"] = memory.category
    memory.category, memory.importance = "failure", 0.0
    memory.tags.append(_TAG)
    memory.links[revert.id] = "related"


def _clear(memory: Memory) -> None:
    memory.content, memory.title = _MARK.sub("", memory.content), _MARK.sub("", memory.title)
    memory.category, memory.importance = memory.metadata.pop("category_before_revert", "note"), 0.0
    memory.tags.remove(_TAG)
