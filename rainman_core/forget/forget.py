"""Erasing a memory: its record, every quotation of it that we hold, and the index's copy."""

from __future__ import annotations

import json
import os
from collections.abc import Collection, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rainman_core.engine import Engine
from rainman_core.forget.quotations import Eraser
from rainman_core.lifecycle.linking import withdraw_doubts
from rainman_core.memory import LAYERS, Memory, derive_id
from rainman_core.model.filters import Filter
from rainman_core.model.sameness import essence, essence_key
from rainman_core.project import activations
from rainman_core.project.activity import BRIEF_SUFFIX
from rainman_core.project.legacy import places
from rainman_core.project.remotes import load_remotes
from rainman_core.project.traces import leave_traces
from rainman_core.search.semantic.vectors import erase_forgotten
from rainman_core.store.index import VERSION as INDEX_VERSION
from rainman_core.store.index import Index
from rainman_core.store.journal import FILE_NAME
from rainman_core.store.journal_layer import JournalLayer
from rainman_core.system import files
from rainman_core.system.lock import locked
from rainman_core.write.duplicates import find_duplicate
from rainman_core.write.writing import text_tombstone


class Forgotten(NamedTuple):
    memory: Memory
    beyond_reach: list[str]


def erase(engine: Engine, memory: Memory, layers: Collection[str] = LAYERS) -> Forgotten:
    """Drop its id from `layers`, and blank its quotations wherever they are."""
    engine.state_dir()
    # Once the record is dropped, only this can tell what a kill has left to erase.
    folder = _requests(engine, memory.layer)
    path = os.path.join(folder, f"{derive_id(memory.id)}.json")
    with locked(folder):
        files.write_json(path, {"version": 1, "memory": memory.to_stored(), "layers": [*layers]})
        forgotten = _erase_everywhere(engine, memory, layers)
        files.remove(path)
        files.remove_abandoned(folder, ".json")
    return forgotten


def finish_forgetting(engine: Engine) -> list[Forgotten]:
    """Complete each `forget` that was killed, or that failed, after it had begun."""
    finished = []
    for folder in filter(files.list_folder, {_requests(engine, layer) for layer in LAYERS}):
        with locked(folder):
            for path in files.list_folder(folder):
                if path.endswith(".json") and (request := files.read_json(path)):
                    memory = Memory.from_dict(request["memory"])
                    if not _was_added_again(engine, memory):
                        finished.append(_erase_everywhere(engine, memory, request["layers"]))
                files.remove(path)
    return finished


def _requests(engine: Engine, layer: str) -> str:
    owner = engine.env.project_folder()
    return os.path.join(engine.dirs.data if layer == "global" else owner, "forgetting")


def _was_added_again(engine: Engine, memory: Memory) -> bool:
    duplicate = find_duplicate(engine.store, memory)
    return duplicate is not None and duplicate.timestamp > memory.timestamp


def _erase_everywhere(engine: Engine, memory: Memory, layers: Collection[str]) -> Forgotten:
    eraser = Eraser(memory)
    state_dir = Path(engine.state_dir())
    at = max(engine.now(), memory.timestamp, *memory.uses)  # the clock may have been set back
    leave_traces(engine.env, eraser.traces, at, everywhere=memory.layer == "global")
    # First, because a learner that holds a state file's lock may be waiting for a layer's.
    folders = Path(engine.dirs.data).glob("projects/*/state") if memory.layer == "global" else []
    for path in [file for folder in {state_dir, *folders} for file in _json_files(folder)]:
        # A brief shortens what it cites, and the eraser would miss that.
        if _is_brief_citing(path, memory):
            files.remove(str(path))
        else:
            _erase_in_state(str(path), eraser)
    erase_stored = partial(_erase, engine, memory, eraser, layers)
    quoted_in_repository = engine.writer.holding("local", erase_stored)
    if memory.layer == "global":
        _erase_in_other_projects(engine, eraser)
    remove_copies(engine, [memory], for_team=True)
    beyond = ["Claude Code's own transcripts, and any export or backup"]
    if memory.layer == "project":
        beyond.append("git history and other checkouts: commit the file's deletion")
    for remote in load_remotes(engine.env):
        if memory.layer in remote.layers:
            kept = ", and git's history there" if remote.kind == "git" else ""
            beyond.append(f"the {remote.scope} remote until the next `rainman sync`{kept}")
    if memory.origin.startswith(places.ORIGIN):
        beyond.append("rainman-memory's own store in .rainman/, which is never changed")
    beyond += [f"the shared memory {other}, which quotes it" for other in quoted_in_repository]
    beyond += [f"the memory {other}, which says more (forget it too?)" for other in eraser.kept]
    return Forgotten(memory, beyond)


def _erase(engine: Engine, memory: Memory, eraser: Eraser, layers: Collection[str]) -> list[str]:
    """Returns the ids of shared memories that quote it, whose files are the team's to change."""
    store, writer = engine.store, engine.writer
    blocks = [text_tombstone(memory)]
    if memory.origin and memory.kind == "lesson":  # an exchange's other passages may stay
        blocks.append(f"event:{memory.origin}")
    for layer in list(store.layers):
        if layer.name in layers and layer.index.docs_of([memory.id]):
            ids = [memory.id, *_copies(engine, memory, layer.name)]
            drop = partial(writer.drop, layer.name, ids, reason="forgotten", blocks=blocks)
            writer.holding(layer.name, drop)
    # It may have been moved from there, and the user's other machines may not know that yet.
    former = {"global": "local", "project": "global"}.get(memory.layer)
    if former and former in layers and writer.journal_of(former).exists():
        writer.holding(former, partial(_block, engine, former, memory.id))
    # A lesson distilled in sleep may hold one sentence of it, which the eraser would not know.
    distilled = engine.select(Filter(key=f"quotes:{memory.id}", layers=["local"], states=()))
    writer.drop("local", [lesson.id for lesson in distilled], reason="forgotten")
    for name in ("local", "global"):
        journal = writer.journal_of(name)
        if journal.exists():
            writer.holding(name, partial(_erase_in_journal, journal, eraser))
    _wipe_team_journal(engine)
    store.refresh()
    quoting = []
    for layer in store.layers:
        if layer.name == "project":
            shared = engine.select(Filter(layers=["project"], states=()))
            quoting = [m.id for m in shared if eraser.is_in(m.content)]
        _purge(layer.index)
    return quoting


def _copies(engine: Engine, memory: Memory, layer: str) -> list[str]:
    """A sentence that was saved on two machines has two ids once they have synced."""
    if layer == "project" or memory.kind != "lesson":  # a teammate's is theirs
        return []
    where = Filter(key=essence_key(memory), layers=[layer], states=(), workspace=memory.workspace)
    wanted = essence(memory)
    return [m.id for m in engine.select(where) if m.id != memory.id and essence(m) == wanted]


def _block(engine: Engine, layer: str, memory_id: str) -> None:
    if engine.writer.journal_of(layer).tombstones([memory_id]).get(memory_id) != "forgotten":
        engine.writer.drop(layer, [memory_id], reason="forgotten")


def wipe(engine: Engine, layer: str) -> None:
    """Leave no dropped text in a layer's journal or index. Needs the layer's lock."""
    if layer == "project":
        _wipe_team_journal(engine)
        engine.store.refresh()
        _purge(engine.store.project_layer().index)
    elif (journal := engine.writer.journal_of(layer)).exists():
        journal.compact()
        _purge(journal.index)


def remove_copies(engine: Engine, memories: Collection[Memory], *, for_team: bool) -> None:
    """What was made from memories that are gone: briefs, vectors, other indexes and warnings."""
    for path in _json_files(Path(engine.state_dir())):
        if any(_is_brief_citing(path, memory) for memory in memories):
            files.remove(str(path))
    _remove_other_indexes(engine)
    for memory in memories:
        erase_forgotten(engine.store, memory)
        activations.remove(engine.env, memory.id)
        withdraw_doubts(engine, memory, for_team=for_team)


def _is_brief_citing(path: Path, memory: Memory) -> bool:
    return path.name.endswith(BRIEF_SUFFIX) and memory.id in str(files.read_json(str(path)))


def _wipe_team_journal(engine: Engine) -> None:
    team = engine.store.project_layer().team
    if team and team.exists():
        team.compact()
        team.index.database.wipe_free_space()


def _erase_in_other_projects(engine: Engine, eraser: Eraser) -> None:
    """A global memory is quoted wherever it was first said."""
    for journal in Path(engine.dirs.data).glob(f"projects/*/{FILE_NAME}"):
        if journal.parent.name != engine.env.project_id():
            with closing(Engine(journal.parent, clock=engine.now)) as other:
                other.env.assume_project(journal.parent.name)
                layer = other.store.local_layer()
                other.writer.holding("local", partial(_erase_in_journal, layer, eraser))
                _purge(layer.index)


def _purge(index: Index) -> None:
    with index.database:
        index.postings.purge_deleted()
    index.database.wipe_free_space()


def _erase_in_journal(layer: JournalLayer, eraser: Eraser) -> None:
    layer.compact(eraser.erase_entry)
    for path in layer.journal.damaged_files():
        text = Path(path).read_bytes().decode("utf-8", "surrogateescape")
        files.write_bytes(path, eraser.erase_raw(text).encode("utf-8", "surrogateescape"))


def _json_files(folder: Path) -> Iterator[Path]:
    return (path for path in folder.rglob("*") if path.suffix in (".json", ".jsonl", ".tmp"))


def _erase_in_state(path: str, eraser: Eraser) -> None:
    if path.endswith(".tmp"):  # a write in progress, or one that was killed
        with locked(path.rsplit(".", 2)[0]):
            files.remove(path)
        return
    with locked(path):
        lines = path.endswith(".jsonl")
        value = files.read_json_lines(path) if lines else files.read_json(path)
        erased = eraser.erase_state(value)
        if value is None:
            files.remove(path)
        elif erased is not value:
            values = erased if lines else [erased]
            text = "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in values)
            files.write_bytes(path, text.encode("utf-8", "replace"))


def _remove_other_indexes(engine: Engine) -> None:
    """Other work trees' and releases' indexes may hold the text too, and are cheap to lose."""
    in_use = [layer.index.database.path for layer in engine.store.layers]
    for path in Path(engine.dirs.cache).rglob("*.sqlite*"):
        if not path.name.startswith(tuple(map(os.path.basename, in_use))) and (
            path.parent.name == "worktrees" or f"-{INDEX_VERSION}." not in path.name
        ):
            files.remove(str(path))
