"""Erasing a memory: its record, every quotation of it that we hold, and the index's copy.

If it is killed, the next `forget` or session finishes it, unless the text has been added again. A
lesson that says more is named and left whole if a person wrote it.
"""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rainman_core.engine import Engine
from rainman_core.forget import places, texts
from rainman_core.forget.quotations import Eraser
from rainman_core.lifecycle.linking import withdraw_doubts
from rainman_core.memory import LAYERS, Memory, derive_id
from rainman_core.model.filters import EVERYTHING, Filter
from rainman_core.model.sameness import essence, essence_key
from rainman_core.project import activations
from rainman_core.project.activity import BRIEF_SUFFIX
from rainman_core.project.legacy.places import ORIGIN
from rainman_core.project.remotes import load_remotes
from rainman_core.project.traces import COPIES_BLOCK, KEEP_BLOCK, leave_traces
from rainman_core.search.semantic.vectors import erase_forgotten
from rainman_core.system import files
from rainman_core.system.lock import locked
from rainman_core.write.duplicates import find_duplicate
from rainman_core.write.writing import text_tombstone


class Forgotten(NamedTuple):
    memory: Memory
    beyond_reach: list[str]
    changed: list[str]  # the ids of other memories that lost a quotation, or were made of one


def would_change(engine: Engine, memory: Memory, keep: Collection[str] = ()) -> list[Memory]:
    """The other memories that erasing this one would blank a part of, or take with it."""
    eraser = Eraser(memory, keep)

    def quoting(project: Engine, layers: list[str]) -> Iterator[Memory]:
        for other in project.select(EVERYTHING.but(layers=layers)):
            entry = {"op": "put", "memory": other.to_stored()}
            if other.id != memory.id and eraser.erase_entry(entry) is not entry:
                yield other

    found = [*_distilled(engine, memory, eraser), *quoting(engine, ["local", "global"])]
    for project in places.other_projects(engine) if memory.layer == "global" else ():
        found += quoting(project, ["local"])
    return list({other.id: other for other in found}.values())


def erase(
    engine: Engine, memory: Memory, layers: Collection[str] = LAYERS, keep: Collection[str] = ()
) -> Forgotten:
    """Drop its id from `layers`, and blank its quotations, except in the memories to `keep`."""
    engine.state_dir()
    # Once the record is dropped, only this can tell what a kill has left to erase.
    folder = _requests(engine, memory.layer)
    path = os.path.join(folder, f"{derive_id(memory.id)}.json")
    with locked(folder):
        request = {"memory": memory.to_stored(), "layers": [*layers], "keep": [*keep]}
        files.write_json(path, {"version": 1} | request)
        forgotten = _erase_everywhere(engine, memory, layers, keep)
        files.remove(path)
        files.remove_abandoned(folder, ".json")
    return forgotten


def finish_forgetting(engine: Engine) -> list[Forgotten]:
    """Complete each `forget` that was killed, or that failed, after it had begun."""
    texts.finish_erasing(engine)
    finished = []
    for folder in filter(files.list_folder, {_requests(engine, layer) for layer in LAYERS}):
        with locked(folder):
            for path in files.list_folder(folder):
                if path.endswith(".json") and (request := files.read_json(path)):
                    memory = Memory.from_dict(request["memory"])
                    if not _was_added_again(engine, memory):
                        layers, keep = request["layers"], request.get("keep", ())
                        finished.append(_erase_everywhere(engine, memory, layers, keep))
                files.remove(path)
    return finished


def _requests(engine: Engine, layer: str) -> str:
    owner = engine.env.project_folder()
    return os.path.join(engine.dirs.data if layer == "global" else owner, "forgetting")


def _was_added_again(engine: Engine, memory: Memory) -> bool:
    duplicate = find_duplicate(engine.store, memory)
    return duplicate is not None and duplicate.timestamp > memory.timestamp


def _erase_everywhere(
    engine: Engine, memory: Memory, layers: Collection[str], keep: Collection[str]
) -> Forgotten:
    eraser = Eraser(memory, keep)
    state_dir = Path(engine.state_dir())
    at = max(engine.now(), memory.timestamp, *memory.uses)  # the clock may have been set back
    spared = [m.id for m in would_change(engine, memory) if eraser.spares(m.id)] if keep else []
    leave_traces(engine.env, eraser.traces, at, spared, everywhere=memory.layer == "global")
    # First, because a learner that holds a state file's lock may be waiting for a layer's.
    folders = Path(engine.dirs.data).glob("projects/*/state") if memory.layer == "global" else []
    for path in [file for folder in {state_dir, *folders} for file in places.json_files(folder)]:
        # A brief shortens what it cites, and the eraser would miss that.
        if _is_brief_citing(path, memory):
            files.remove(str(path))
        elif eraser.is_quotable or memory.id in str(files.read_json(str(path))):
            places.erase_in_state(str(path), eraser)
    erase_stored = partial(_erase, engine, memory, eraser, layers, has_choice=bool(keep))
    quoted_in_repository = engine.writer.holding("local", erase_stored)
    if memory.layer == "global":
        for other in places.other_projects(engine):  # it is quoted wherever it was first said
            places.erase_in_layer(other, "local", eraser)
    remove_copies(engine, [memory], for_team=True)
    beyond = ["Claude Code's own transcripts, and any export or backup"]
    if memory.layer == "project":
        beyond.append("git history and other checkouts: commit the file's deletion")
    for remote in load_remotes(engine.env):
        if memory.layer in remote.layers:
            kept = ", and git's history there" if remote.kind == "git" else ""
            beyond.append(f"the {remote.scope} remote until the next `rainman sync`{kept}")
    if memory.origin.startswith(ORIGIN):
        beyond.append("rainman-memory's own store in .rainman/, which is never changed")
    beyond += [f"the shared memory {other}, which quotes it" for other in quoted_in_repository]
    for holder in eraser.kept:
        why = "you chose to keep" if eraser.spares(holder) else "says more (forget it too?)"
        beyond.append(f"the memory {holder}, which {why}")
    if count := len(eraser.same_phrase):
        beyond.append(f"other memories ({count}) that use the same common phrase")
    return Forgotten(memory, beyond, list(dict.fromkeys(eraser.changed)))


def _distilled(engine: Engine, memory: Memory, eraser: Eraser) -> list[Memory]:
    """A lesson distilled in sleep may hold one sentence of it, which the eraser would not know."""
    lessons = engine.select(Filter(key=f"quotes:{memory.id}", layers=["local"], states=()))
    return [lesson for lesson in lessons if not eraser.spares(lesson.id)]


def _erase(
    engine: Engine, memory: Memory, eraser: Eraser, layers: Collection[str], *, has_choice: bool
) -> list[str]:
    """Returns the ids of shared memories that quote it, whose files are the team's to change."""
    store, writer = engine.store, engine.writer
    blocks = [text_tombstone(memory), COPIES_BLOCK, *[KEEP_BLOCK] * has_choice]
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
    distilled = [lesson.id for lesson in _distilled(engine, memory, eraser)]
    writer.drop("local", distilled, reason="forgotten")
    eraser.changed += distilled
    for name in ("local", "global"):
        journal = writer.journal_of(name)
        if journal.exists():
            writer.holding(name, partial(places.erase_in_journal, journal, eraser))
    places.wipe_team_journal(engine)
    store.refresh()
    quoting = []
    for layer in store.layers:
        if layer.name == "project":
            shared = engine.select(Filter(layers=["project"], states=()))
            quoting = [m.id for m in shared if eraser.is_in(m.content)]
        places.purge(layer.index)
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
        places.wipe_team_journal(engine)
        engine.store.refresh()
        places.purge(engine.store.project_layer().index)
    elif (journal := engine.writer.journal_of(layer)).exists():
        journal.compact()
        places.purge(journal.index)


def remove_copies(engine: Engine, memories: Collection[Memory], *, for_team: bool) -> None:
    """What was made from memories that are gone: briefs, vectors, other indexes and warnings."""
    for path in places.json_files(Path(engine.state_dir())):
        if any(_is_brief_citing(path, memory) for memory in memories):
            files.remove(str(path))
    places.remove_other_indexes(engine)
    for memory in memories:
        erase_forgotten(engine.store, memory)
        activations.remove(engine.env, memory.id)
        withdraw_doubts(engine, memory, for_team=for_team)


def _is_brief_citing(path: Path, memory: Memory) -> bool:
    return path.name.endswith(BRIEF_SUFFIX) and memory.id in str(files.read_json(str(path)))
