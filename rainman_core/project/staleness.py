"""Whether the files that a memory cites are still what they were. No model, and no git.

`record` notes a small sample of line hashes for each file. `check` looks for those lines again.
It never writes, so a file that is missing on one branch costs the memory nothing on the others.

A memory ranks lower if a file has lost over half its lines, has grown more than fourfold, or is
gone. If all are gone, only a rule is still pushed. Order, indentation and line ends are no change.
"""

from __future__ import annotations

import functools
import os
import stat

from rainman_core.model.cards import card_of
from rainman_core.system import files
from rainman_core.text import quoting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rainman_core.memory import Memory
    from rainman_core.project.project import Project

CITED = "cited"  # the metadata key: path -> its state when the memory was written
NEEDS = "needs"  # the metadata key: the paths that an advised command cannot run without

_MAX_FILES = 8
_MAX_BYTES = 128 * 1024
_MAX_SEARCHED_BYTES = 1 << 20
_SAMPLE_LINES = 24
_SHORTEST_LINE = 4  # braces and the like are in every file, so they prove nothing
_LEAST_LIKENESS = 0.5
_NAMED_IN_NOTE = 2
_FACTORS = {
    "fresh": 1.0,
    "unseen": 1.0,
    "changed": 0.85,
    "some_gone": 0.8,
    "all_gone": 0.5,
    "undone": 0.5,
}


class Staleness:
    """`state` is a key of _FACTORS. Unseen files are missing, but were never seen here."""

    def __init__(self, state: str = "fresh", note: str = "") -> None:
        self.state = state
        self.note = note
        self.factor = _FACTORS[state]
        self.is_missing_files = state in ("some_gone", "all_gone")  # of those once seen here
        self.pushable = state not in ("all_gone", "undone")


def record(memory: Memory, project: Project) -> None:
    """Note the present state of the cited files. What is known of a missing one is kept."""
    known = cited(memory)
    states = {}
    for path in checked_paths(memory):
        state = _file_state(os.path.join(project.root, path))
        if state is not None:
            states[path] = known.get(path, {}) | state | {"branch": project.branch()}
        elif path in known:
            states[path] = known[path]
    if states:
        memory.metadata[CITED] = states
    else:
        memory.metadata.pop(CITED, None)


def note_needs(memory: Memory, advice: str, project: Project) -> None:
    """Note the files that the commands in `advice` name. One that is not here yet is no sign."""
    words = " ".join(advice.split("`")[1::2]).split() if memory.layer != "global" else []
    paths = (word.strip("\"'").removeprefix("./") for word in words if "/" in word)
    present = [path for path in paths if locate(path, {}, project.root)]
    memory.metadata[NEEDS] = list(dict.fromkeys(present))[:_MAX_FILES]


def _lacking(memory: Memory, project: Project) -> list[str]:
    needs = memory.metadata.get(NEEDS)
    paths = map(str, needs[:_MAX_FILES]) if isinstance(needs, list) and not memory.history else ()
    return [path for path in paths if not locate(path, {}, project.root)]


def check(memory: Memory, project: Project) -> Staleness:
    """One `stat` for each cited file, and a bounded read of those that were written since."""
    paths, known = checked_paths(memory), cited(memory)
    if undone := _undone_in(memory, paths, project):
        return Staleness("undone", f"this change is no longer in {_listed(undone)}")
    if lacking := _lacking(memory, project):
        return Staleness("all_gone", _gone_note(lacking, None, project))
    changed: list[str] = []
    gone: list[str] = []
    unseen: list[str] = []
    for path in paths:
        state = known.get(path, {})
        present = locate(path, state, project.root)
        if present is None:
            # A reference was made from the file itself; other memories may come from elsewhere.
            seen = path in known or memory.kind == "reference"
            (gone if seen else unseen).append(path)
        elif likeness(state, os.path.join(project.root, present)) < _LEAST_LIKENESS:
            changed.append(path)

    notes = []
    if gone:
        notes.append(_gone_note(gone, known.get(gone[0], {}).get("branch"), project))
    if changed:
        notes.append(f"{_listed(changed)} changed a lot since")
    if unseen:
        notes.append(f"{_listed(unseen)} not found here")
    if gone:
        none_left = len(gone) + len(unseen) == len(paths) and not _any_unchecked(memory, project)
        verdict = "all_gone" if none_left else "some_gone"
    else:
        verdict = "changed" if changed else "unseen" if unseen else "fresh"
    return Staleness(verdict, "; ".join(notes))


def holds_fix(memory: Memory, project: Project) -> bool:
    """Whether this work tree has what a card's fix added."""
    added = _added(memory, checked_paths(memory))
    held = [_holds_any(os.path.join(project.root, file), lines) for file, lines in added.items()]
    return bool(held) and all(held)


def _added(memory: Memory, paths: list[str]) -> dict[str, list[str]]:
    card = card_of(memory)
    return {file: lines for file, lines in card.added.items() if file in paths} if card else {}


def _undone_in(memory: Memory, paths: list[str], project: Project) -> list[str]:
    """The files that have lost a card's fix. It may still wait in another of the worktrees."""
    return [
        file
        for file, lines in _added(memory, paths).items()
        if _holds_any(os.path.join(project.root, file), lines) is False
        and not any(_holds_any(os.path.join(root, file), lines) for root in project.checkouts())
    ]


def _holds_any(file: str, lines: list[str]) -> bool | None:
    """None if it cannot be told. A formatter may have changed the spaces and the quotes."""
    try:
        status = os.lstat(file)
        if not stat.S_ISREG(status.st_mode) or status.st_size > _MAX_SEARCHED_BYTES:
            return None
        text = _bare(files.read_text(file))
    except (OSError, ValueError):
        return None
    return any(_bare(line).rstrip(",;") in text for line in lines)


def _bare(code: str) -> str:
    return "".join(code.split()).replace('"', "'")


def checked_paths(memory: Memory) -> list[str]:
    """The cited files that belong to this work tree. A global memory has none."""
    return _own_paths(memory)[:_MAX_FILES]


def cited(memory: Memory) -> dict[str, dict[str, Any]]:
    """The recorded states. Shared memories are edited by hand, so their shape is not assumed."""
    states = memory.metadata.get(CITED)
    if not isinstance(states, dict):
        return {}
    return {path: state for path, state in states.items() if isinstance(state, dict)}


def locate(path: str, state: dict[str, Any], root: str) -> str | None:
    """The name that the file has in this checkout, which may be from before a followed rename."""
    aliases = state.get("aliases")
    for name in [path, *(aliases if isinstance(aliases, list) else ())]:
        if isinstance(name, str) and _is_inside(name) and os.path.lexists(os.path.join(root, name)):
            return name
    return None


def _file_state(file: str) -> dict[str, Any] | None:
    """None if nothing is there. Of a folder, a link or a file of secrets, only that it exists."""
    from rainman_core.redaction.paths import is_sensitive

    try:
        status = os.lstat(file)
    except (OSError, ValueError):
        return None
    if not stat.S_ISREG(status.st_mode) or is_sensitive(file, ()):
        return {}
    hashes = _line_hashes(file, status.st_size, status.st_mtime)
    # The smallest hashes are a fair sample. Sixteen bits find a line again and cannot reveal it.
    sample = "".join(f"{value & 0xFFFF:04x}" for value in sorted(hashes)[:_SAMPLE_LINES])
    return {"size": status.st_size, "mtime": status.st_mtime, "lines": len(hashes), "hash": sample}


def likeness(state: dict[str, Any], file: str) -> float:
    """The share of the recorded lines that `file` holds, lowered once it has more than doubled."""
    try:
        status = os.lstat(file)
        sample, lines = state["hash"], state["lines"]
        if (status.st_size, status.st_mtime) == (state["size"], state["mtime"]) or not sample:
            return 1.0
        if not stat.S_ISREG(status.st_mode):
            return 0.0
        wanted = [int(sample[at : at + 4], 16) for at in range(0, len(sample), 4)]
        hashes = _line_hashes(file, status.st_size, status.st_mtime)
        present = {value & 0xFFFF for value in hashes}
        kept = sum(value in present for value in wanted) / len(wanted)
        return float(kept * lines / max(lines, len(hashes) / 2))
    except (OSError, KeyError, TypeError, ValueError, ZeroDivisionError):
        return 1.0  # nothing usable was recorded, so nothing is claimed


@functools.lru_cache(maxsize=64)
def _line_hashes(file: str, size: int, mtime: float) -> frozenset[int]:
    """Blind to order, indentation and line endings. `size` and `mtime` key the cache."""
    from zlib import crc32

    try:
        with open(file, "rb") as stream:
            data = stream.read(_MAX_BYTES).removeprefix(b"\xef\xbb\xbf")
    except OSError:
        return frozenset()
    lines = map(bytes.strip, data.splitlines())
    return frozenset([crc32(line) for line in lines if len(line) >= _SHORTEST_LINE])


def _own_paths(memory: Memory) -> list[str]:
    if memory.layer == "global":
        return []
    return [path for path in memory.file_refs if _is_inside(path)]


def _any_unchecked(memory: Memory, project: Project) -> bool:
    rest = _own_paths(memory)[_MAX_FILES:]
    return any(os.path.lexists(os.path.join(project.root, path)) for path in rest)


def _is_inside(path: str) -> bool:
    """False for an absolute path, a URL, a pattern, and anything that climbs out."""
    if not path or path.startswith(("/", "~")) or any(mark in path for mark in ":*\\\0"):
        return False
    return ".." not in path.split("/")


def _gone_note(paths: list[str], branch: object, project: Project) -> str:
    if branch and branch != project.branch():
        return f"{_listed(paths)} not on this branch"
    return f"{_listed(paths)} {'is' if len(paths) == 1 else 'are'} gone"


def _listed(paths: list[str]) -> str:
    rest = len(paths) - _NAMED_IN_NOTE
    named = (quoting.name(path, 80) for path in paths[:_NAMED_IN_NOTE])
    return ", ".join(named) + (f" and {rest} more" if rest > 0 else "")
