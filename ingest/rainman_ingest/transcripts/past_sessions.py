"""Learn from sessions that took place before Rainman was there, and undo that."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from rainman_core.engine import Engine
from rainman_core.memory import sessions_of
from rainman_core.model.filters import EVERYTHING
from rainman_core.model.rules import SAID_OF_ALL
from rainman_core.project import state_files
from rainman_core.project.project import Project
from rainman_core.system import files
from rainman_core.system.errors import InvalidInput
from rainman_core.system.lock import locked
from rainman_ingest import hosts
from rainman_ingest.extractors.commands.sightings import drop_sessions
from rainman_ingest.extractors.rules.repeats import drop_orders
from rainman_ingest.hosts.lines import unreadable_lines
from rainman_ingest.hosts.transcripts import Opening, transcripts_of
from rainman_ingest.transcripts import memory_files
from rainman_ingest.transcripts.learner import learn_session
from rainman_ingest.transcripts.state import state_path
from rainman_ingest.transcripts.unlearning import unlearn

SOURCE = "transcripts"

_VERSION = 1


@dataclass
class Sources:
    transcripts: list[str] = field(default_factory=list)
    memory_files: list[str] = field(default_factory=list)


@dataclass
class Imported:
    sessions: int = 0
    memory_files: int = 0
    lessons: int = 0
    episodes: int = 0
    skipped: list[str] = field(default_factory=list)


def find_past_sessions(project: Project) -> Sources:
    """What the hosts hold for this project on this machine, its worktrees included."""
    found = Sources()
    for host in hosts.NAMES:
        past = transcripts_of(host).find(project)
        found.transcripts += past.transcripts
        for folder in past.note_folders:
            found.memory_files += memory_files.memory_files(folder)
    return found


def learn_past_sessions(
    engine: Engine,
    paths: Sequence[str | os.PathLike[str]] = (),
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Imported:
    """Learn from the given files and folders, or else from this project's own past sessions."""
    sources = _given(paths) if paths else find_past_sessions(engine.project)
    starts = {path: _opening(path) for path in sources.transcripts}
    # Oldest first, so that a later session corrects an earlier one.
    transcripts = sorted(starts, key=lambda path: start.time if (start := starts[path]) else "")
    result = Imported()
    created: list[str] = []
    steps = [*transcripts, *sources.memory_files]
    for done, path in enumerate(steps):
        progress(done, len(steps))
        try:
            if path not in starts:
                created += _learn_notes(engine, path, result)
            elif opening := starts[path]:
                created += _learn_transcript(engine, path, opening, result)
                if paths and not path.endswith(".json"):
                    result.skipped += _unreadable_lines(path)
            elif paths:
                result.skipped.append(f"{path}: it holds no conversation of a known agent")
        except InvalidInput as error:
            result.skipped.append(str(error))
    if paths and result.skipped and not (result.sessions or result.memory_files):
        raise InvalidInput(f"nothing could be read: {result.skipped[0]}")
    progress(len(steps), len(steps))
    for memory in filter(None, map(engine.find, created)):
        result.episodes += memory.kind == "episode"
        result.lessons += memory.kind == "lesson"
    return result


def undo_past_sessions(engine: Engine) -> int:
    """Remove what `learn_past_sessions` added, so that it can be run afresh.

    A memory stays if the user has pinned it, or a session since then has taught it again.
    """
    sessions = _imported_sessions(engine)
    imported = set(sessions)
    learned = [
        memory
        for source in (SOURCE, memory_files.SOURCE)
        for memory in engine.select(EVERYTHING.but(source=source, layers=["local", "global"]))
        if not memory.pinned and imported.issuperset(sessions_of(memory))
        if memory.layer == "local" or memory.metadata.get(SAID_OF_ALL)
    ]
    count = unlearn(engine, learned)
    if sessions:
        _drop_states(engine, sessions)
        drop_orders(engine, sessions)
        drop_sessions(engine.env, sessions)
        files.remove(_list_path(engine))
    return count


def _given(paths: Iterable[str | os.PathLike[str]]) -> Sources:
    found = Sources()
    for path in map(os.path.abspath, paths):
        before = len(found.transcripts) + len(found.memory_files)
        if os.path.isdir(path):
            _search(path, found)
        elif not os.path.isfile(path):
            raise InvalidInput(f"{path}: no such file or folder")
        elif path.lower().endswith(".md"):
            found.memory_files.append(path)
        else:
            found.transcripts.append(path)
        if len(found.transcripts) + len(found.memory_files) == before:
            raise InvalidInput(f"{path} holds no transcripts (*.jsonl) and no memory files")
    return Sources(list(dict.fromkeys(found.transcripts)), list(dict.fromkeys(found.memory_files)))


def _search(top: str, found: Sources) -> None:
    for folder, _, names in os.walk(top):
        paths = filter(os.path.isfile, (os.path.join(folder, name) for name in names))
        found.transcripts += [p for p in paths if _is_transcript(p) and not _is_subagents(p)]
        if os.path.basename(folder) == "memory":
            found.memory_files += memory_files.memory_files(folder)


def _is_transcript(path: str) -> bool:
    return path.lower().endswith(".jsonl") or (path.endswith(".json") and bool(_opening(path)))


def _is_subagents(path: str) -> bool:
    return any(transcripts_of(host).identify(path)[1] for host in hosts.NAMES)


def _opening(path: str) -> Opening | None:
    return next(filter(None, (transcripts_of(host).opening(path) for host in hosts.NAMES)), None)


def _learn_transcript(engine: Engine, path: str, opening: Opening, result: Imported) -> list[str]:
    session_id, host = opening.session_id, opening.host
    engine.state_dir()
    with locked(_list_path(engine)):
        imported = _imported_sessions(engine)
        # The hooks follow this one. It may be the very session that runs this command.
        live = session_id not in imported and os.path.exists(state_path(engine, session_id))
        if not live and session_id not in imported:
            listed = {"version": _VERSION, "sessions": [*imported, session_id]}
            files.write_json(_list_path(engine), listed)
    if live:
        learned = learn_session(engine, path, session_id, host=host)
    else:
        learned = learn_session(engine, path, session_id, host=host, ended=True, source=SOURCE)
    result.sessions += 1
    if learned.faults:
        result.skipped.append(f"{path}: {len(learned.faults)} events ({learned.faults[0]!r})")
    return learned.created


def _unreadable_lines(path: str) -> list[str]:
    with open(path, "rb") as file:
        numbers = unreadable_lines(file)
        first, rest = next(numbers, 0), sum(1 for _ in numbers)
    which = f"line {first}" + (f" and {rest:,} more" if rest else "")
    return [f"{path}: {which}: not a JSON object, or over 12 MB"] if first else []


def _learn_notes(engine: Engine, path: str, result: Imported) -> list[str]:
    if files.size_in(files.stamp(path)) > memory_files.LARGEST_FILE:
        raise InvalidInput(f"{path}: a memory file may be at most 1 MB")
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        raise InvalidInput(f"cannot read {path}")
    result.memory_files += 1
    return memory_files.learn_memory_file(engine, path)


def _drop_states(engine: Engine, sessions: list[str]) -> None:
    """Forget how far these sessions and their subagents were read."""
    stems = tuple(state_path(engine, session).removesuffix("json") for session in sessions)
    for path in files.list_folder(os.path.dirname(stems[0])):
        if path.startswith(stems) and path.endswith(".json"):
            with locked(path):
                files.remove(path)


def _list_path(engine: Engine) -> str:
    return state_files.path(engine.env, state_files.PAST_SESSIONS)


def _imported_sessions(engine: Engine) -> list[str]:
    saved = files.read_json(_list_path(engine))
    return saved["sessions"] if isinstance(saved, dict) and saved.get("version") == _VERSION else []
