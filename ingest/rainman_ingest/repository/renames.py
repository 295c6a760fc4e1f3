"""Finding where missing files went, and pointing the memories that cite them there."""

from __future__ import annotations

import os
import random
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from rainman_core.engine import Engine
from rainman_core.memory import Memory, derive_id
from rainman_core.model.filters import Filter
from rainman_core.project import staleness
from rainman_core.system.programs import find_program
from rainman_ingest.repository.git import Git
from rainman_ingest.repository.log import read_commits
from rainman_ingest.repository.state import load_state, save_state

_MAX_PATHS = 500
_MAX_CITERS = 50  # of one path at a time; the rest follow in the next run
_MAX_COMMITS = "--max-count=200"
_MAX_HOPS = 5
_MAX_NEW_FILES = 200
_LEAST_LINES = 3
_LEAST_LIKENESS = 0.9  # two small files under one licence header are already much alike
_REMEMBERED_SEARCHES = 20
_CITING = Filter(kinds=["lesson", "episode"], layers=["local", "project"])

State = dict[str, object]


@dataclass
class Fates:
    moves: dict[str, str] = field(default_factory=dict)
    deleted: set[str] = field(default_factory=set)


def trace(git: Git, missing: Iterable[str]) -> Fates:
    """What the index and the history of this branch say became of these files."""
    fates = Fates()
    wanted = [path for path in islice(missing, _MAX_PATHS) if "\n" not in path]
    if not wanted or not git.commit():
        return fates
    staged = git.paths("diff", "--cached", "-z", "-M", "--name-status", "--diff-filter=R")
    steps = dict(zip(staged[1::3], staged[2::3], strict=False))
    asked: set[str] = set()
    for _ in range(_MAX_HOPS):
        ends = {latest_name(path, steps, git.root) for path in wanted} - asked
        ends = {path for path in ends if not _exists(git.root, path)}
        if not ends:
            break
        asked |= ends
        feed = "HEAD\n--\n" + "".join(f"{path}\n" for path in ends)
        removals = ("log", "--format=%H", "--no-renames", "--diff-filter=D", _MAX_COMMITS)
        for commit in read_commits(git, git.text(*removals, "--stdin", feed=feed).split()):
            steps = commit.renames | steps  # newest first, and the newest holds
            fates.deleted.update(commit.deleted)
    names = {path: latest_name(path, steps, git.root) for path in wanted}
    fates.moves = {old: new for old, new in names.items() if _exists(git.root, new)}
    fates.deleted = {old for old, new in names.items() if new in fates.deleted} - set(fates.moves)
    return fates


def latest_name(path: str, steps: Mapping[str, str], root: str) -> str:
    """Follow renames until a file exists. History may rename in a circle."""
    seen = set()
    while path in steps and path not in seen and not _exists(root, path):
        seen.add(path)
        path = steps[path]
    return path


def follow_renames(engine: Engine, memories: Iterable[Memory] | None = None) -> int:
    """Bring these memories, or all lessons and episodes, up to date with this checkout's names.

    Returns how many were moved.
    """
    if not engine.project.common_dir:
        return 0
    root = engine.project.root
    citing: dict[str, list[str]] = {}
    states: dict[str, State] = {}
    for memory in _citing_missing_files(engine) if memories is None else memories:
        for path in staleness.checked_paths(memory):
            if path in citing or not _exists(root, path):
                citing.setdefault(path, []).append(memory.id)
                states[path] = states.get(path) or staleness.cited(memory).get(path, {})
    if not (citing and find_program("git")):
        return 0

    git = Git(root)
    new_files = git.paths("ls-files", "-z", "--others", "--exclude-standard")[:_MAX_NEW_FILES]
    added = git.paths("diff", "--cached", "-z", "--name-only", "--no-renames", "--diff-filter=A")
    new_files += added[:_MAX_NEW_FILES]
    situation = derive_id(git.commit(), repr(citing), *new_files)
    fruitless = load_state(engine, "renames").get("fruitless", [])
    if situation in fruitless:
        return 0
    fates = trace(git, citing)
    aliases = {
        path: name for path in citing if (name := staleness.locate(path, states[path], root))
    }
    moves = aliases | fates.moves
    moves |= _doubles({path: states[path] for path in citing.keys() - moves}, new_files, root)

    moved = {id for path in moves for id in citing[path]}
    engine.update_many(moved, partial(move_citations, moves))
    for path in fates.deleted - moves.keys():
        found = engine.find_many(citing[path]).values()
        unseen = [memory.id for memory in found if path not in staleness.cited(memory)]
        engine.update_many(unseen, partial(_mark_seen, path))
    if not moved:
        save_state(engine, "renames", fruitless=[situation, *fruitless][:_REMEMBERED_SEARCHES])
    return len(moved)


def _citing_missing_files(engine: Engine) -> Iterator[Memory]:
    """This runs at each session start and commit, so it asks the index and loads little."""

    def cited_paths() -> set[str]:
        layers = engine.store.layers_for(_CITING)
        return {path for layer in layers for path in layer.index.count_handles("file", _CITING)}

    root = engine.project.root
    missing = sorted(path for path in engine.reading(cited_paths) if not _exists(root, path))
    if len(missing) > _MAX_PATHS:  # many are gone for good, so each commit tries another sample
        random.Random(Git(root).commit()).shuffle(missing)
    for path in missing[:_MAX_PATHS]:
        yield from engine.select(_CITING.but(file=path), _MAX_CITERS)


def move_citations(moves: Mapping[str, str], memory: Memory) -> None:
    """The old name stays as an alias, for the branches that still use it."""
    states = staleness.cited(memory)
    for old in memory.file_refs:
        if new := moves.get(old):
            state = states.pop(old, {})
            aliases = [name for name in state.get("aliases", []) if name != new]
            states[new] = state | {"aliases": [old, *aliases][:_MAX_HOPS]}
            memory.keys = [f"path:{new}" if key == f"path:{old}" else key for key in memory.keys]
    memory.file_refs = list(dict.fromkeys(moves.get(path, path) for path in memory.file_refs))
    memory.metadata[staleness.CITED] = states


def _mark_seen(path: str, memory: Memory) -> None:
    """Git vouches that the file was here once, so it is gone rather than unknown."""
    memory.metadata[staleness.CITED] = staleness.cited(memory) | {path: {}}


def _doubles(missing: Mapping[str, State], candidates: list[str], root: str) -> dict[str, str]:
    """A file moved without git's knowledge is told by its lines."""
    telling = {
        path: state
        for path, state in missing.items()
        if isinstance(lines := state.get("lines"), int) and lines >= _LEAST_LINES
    }
    likenesses = [
        (staleness.likeness(state, os.path.join(root, new)), old, new)
        for new in candidates
        if os.path.isfile(os.path.join(root, new))
        for old, state in islice(telling.items(), _MAX_PATHS)
    ]
    return {old: new for likeness, old, new in sorted(likenesses) if likeness >= _LEAST_LIKENESS}


def _exists(root: str, path: str) -> bool:
    return os.path.lexists(os.path.join(root, path))
