"""Erasing a given text, such as a password, wherever it is and whatever holds it.

Only its fingerprint is ever written down. That is enough to finish after a kill, to do the same
on the user's other machines, and for redaction to keep the text out from then on.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from rainman_core.engine import Engine
from rainman_core.forget import places
from rainman_core.forget.quotations import blank_texts
from rainman_core.memory import Memory, derive_id
from rainman_core.model.filters import EVERYTHING
from rainman_core.project import activations, state_files
from rainman_core.project.activity import BRIEF_SUFFIX, safe_name
from rainman_core.project.remotes import load_remotes
from rainman_core.project.traces import MARK, TEXT_BLOCK
from rainman_core.redaction import fingerprints
from rainman_core.redaction.cleaning import printable
from rainman_core.redaction.fingerprints import Fingerprints, fingerprint, is_fingerprint
from rainman_core.redaction.spans import MASK
from rainman_core.search.semantic.vectors import erase_forgotten, erase_unused
from rainman_core.store.journal import entry_id
from rainman_core.system import files, vault
from rainman_core.system.errors import InvalidInput
from rainman_core.system.lock import locked


class Erased(NamedTuple):
    changed: list[str]  # the ids of the memories that held it
    beyond_reach: list[str]
    was_found: bool  # also in what has no id


class TextEraser:
    def __init__(self, known: Iterable[str]) -> None:
        self._known = Fingerprints(known)
        self.changed: dict[str, Memory | None] = {}  # as they were
        self.has_found = False

    def erase_state(self, value: Any) -> Any:
        return blank_texts(value, self._blank, in_names=True)

    def erase_entry(self, entry: dict[str, Any]) -> dict[str, Any]:
        erased: dict[str, Any] = self.erase_state(entry)
        if erased is not entry:
            was = Memory.from_dict(entry["memory"]) if entry["op"] == "put" else None
            self.changed[entry_id(entry)] = was
        return erased

    def erase_raw(self, text: str) -> str:
        """For damaged JSON. A line that holds the text in escaped form goes whole."""
        lines = self._blank(text).split("\n")
        torn = vault.UNREADABLE.decode()  # with the key, its start could still be deciphered
        return "\n".join(
            MARK if ln.startswith(torn) or self._holds_escaped(ln) else ln for ln in lines
        )

    def holds(self, memory: Memory) -> bool:
        record = memory.to_stored()
        return self.erase_state(record) is not record

    def _blank(self, text: str) -> str:
        blanked = self._known.mask(text, MARK)
        self.has_found |= blanked != text
        return blanked

    def _holds_escaped(self, line: str) -> bool:
        plain = line.replace('\\"', '"').replace("\\n", "\n").replace("\\\\", "\\")
        return self._blank(plain) != plain


def memories_holding(engine: Engine, text: str) -> list[Memory]:
    """In every project."""
    holds = TextEraser([_fingerprint_of(text)]).holds
    found = list(filter(holds, engine.select(EVERYTHING)))
    for other in places.other_projects(engine):
        found += filter(holds, other.select(EVERYTHING.but(layers=["local"])))
    return found


def is_in_session_state(engine: Engine, text: str) -> bool:
    eraser = TextEraser([_fingerprint_of(text)])
    for path in _state_files(engine):
        eraser.erase_state((files.read_json_lines if ".jsonl" in path else files.read_json)(path))
    return eraser.has_found


def erase_text(engine: Engine, text: str) -> Erased:
    engine.state_dir()
    eraser = _erase(engine, _fingerprint_of(text), engine.project.root)
    beyond = ["Claude Code's own transcripts, and any export or backup"]
    if engine.store.project_layer().exists():
        beyond.append("git history and other checkouts of .rainman/")
    for remote in load_remotes(engine.env):
        kept = ", and git's history there" if remote.kind == "git" else ""
        beyond.append(f"the {remote.scope} remote until the next `rainman sync`{kept}")
    return Erased(list(eraser.changed), beyond, eraser.has_found)


def erase_as_told(engine: Engine, blocks: Iterable[object]) -> bool:
    """Do what another of the user's machines has done. Whether any of it was news."""
    known = {entry.get("text") for entry in files.read_json_lines(engine.dirs.erased)}
    told = {str(b).removeprefix(TEXT_BLOCK) for b in blocks if str(b).startswith(TEXT_BLOCK)}
    new = sorted(filter(is_fingerprint, told - known))
    for each in new:
        _erase(engine, each, work_tree="")  # a sync writes no file there
    return bool(new)


def finish_erasing(engine: Engine) -> None:
    """Complete what was killed, or failed, after it had begun."""
    if files.list_folder(folder := _requests(engine)):
        with locked(folder):
            for path in files.list_folder(folder):
                request = files.read_json(path) if path.endswith(".json") else None
                if isinstance(request, dict) and is_fingerprint(request.get("text")):
                    _erase_everywhere(engine, request["text"], request.get("work_tree", ""))
                files.remove(path)


def erase_from_session(engine: Engine, session_id: str, secrets: Iterable[str]) -> None:
    """Out of what a session taught before it showed these values to be secrets.

    The caller holds the lock on the session's own state, and masks that itself.
    """
    eraser = TextEraser(secrets)
    briefs = Path(state_files.path(engine.env, state_files.ACTIVITY))
    notices = Path(state_files.path(engine.env, state_files.NOTICES))
    for path in [
        *Path(engine.state_dir()).glob("*.json"),
        *briefs.glob(f"{safe_name(session_id)}*.json"),
        *notices.glob("*.json"),
    ]:
        places.erase_in_state(str(path), eraser)
    taught = engine.select(EVERYTHING.but(key=f"session:{session_id}", layers=["local", "global"]))
    for layer in {memory.layer for memory in taught if eraser.holds(memory)}:
        _erase_in_layer(engine, layer, eraser)


def _fingerprint_of(given: str) -> str:
    text = printable(given).strip()
    if not fingerprints.SHORTEST <= len(text) <= fingerprints.LONGEST:
        raise InvalidInput(
            f"the text must have {fingerprints.SHORTEST} to {fingerprints.LONGEST:,} characters;"
            " a shorter one would turn up by chance"
        )
    if text.lower() in MARK or text.upper() in MASK:
        raise InvalidInput("that is what Rainman puts in place of erased text")
    return fingerprint(text)


def _requests(engine: Engine) -> str:
    return os.path.join(engine.dirs.data, "erasing")


def _erase(engine: Engine, known: str, work_tree: str) -> TextEraser:
    folder = _requests(engine)
    path = os.path.join(folder, f"{derive_id(known)}.json")
    with locked(folder):
        files.write_json(path, {"version": 1, "text": known, "work_tree": work_tree})
        eraser = _erase_everywhere(engine, known, work_tree)
        files.remove(path)
    return eraser


def _state_files(engine: Engine) -> list[str]:
    patterns = ("projects/*/state", "projects/*/forgetting", "forgetting")
    folders = (folder for pattern in patterns for folder in Path(engine.dirs.data).glob(pattern))
    return [str(path) for folder in folders for path in places.json_files(folder)]


def _erase_everywhere(engine: Engine, known: str, work_tree: str) -> TextEraser:
    if not any(entry.get("text") == known for entry in files.read_json_lines(engine.dirs.erased)):
        entry = {"version": 1, "at": round(engine.now()), "text": known}
        files.append_line(engine.dirs.erased, json.dumps(entry), durable=True)
    eraser = TextEraser([known])
    # First, because a learner that holds a state file's lock may be waiting for a layer's.
    for each in _state_files(engine):
        places.erase_in_state(each, eraser)
    activations.remove_where(engine.env, lambda check: eraser.erase_state(check) != check)
    if work_tree == engine.project.root:
        engine.writer.holding("project", partial(_erase_in_shared_files, engine, eraser))
    _erase_in_project(engine, known, eraser)
    _leave_tombstone(engine, "global", known)
    _erase_in_layer(engine, "global", eraser)
    for other in places.other_projects(engine):
        _erase_in_project(other, known, eraser)
    # A kept brief shortens what it cites, and names the single words that matched it.
    briefs = f"projects/*/state/{state_files.ACTIVITY}/*{BRIEF_SUFFIX}"
    for path in Path(engine.dirs.data).glob(briefs) if eraser.changed else ():
        if any(map(str(files.read_json(str(path))).__contains__, eraser.changed)):
            files.remove(str(path))
    engine.store.project_layer().index.database.discard()
    places.remove_other_indexes(engine)
    if work_tree:  # else a sync is using git's copy of its remote, and removes that itself
        files.remove_folder(os.path.join(engine.dirs.cache, "sync"))
    engine.store.refresh_after_write()
    return eraser


def _erase_in_project(engine: Engine, known: str, eraser: TextEraser) -> None:
    _leave_tombstone(engine, "local", known)
    _erase_in_layer(engine, "local", eraser)
    if (team := engine.store.team_journal()).exists():
        engine.writer.holding("project", partial(places.erase_in_journal, team, eraser))
        places.purge(team.index)
    if eraser.changed:  # perhaps a shared one
        erase_unused(engine.store)


def _leave_tombstone(engine: Engine, layer: str, known: str) -> None:
    """A personal remote carries it to the other machines."""
    tombstone = {"reason": "forgotten", "blocks": [TEXT_BLOCK + known]}
    engine.writer.holding(
        layer, partial(engine.writer.drop, layer, [derive_id(known)], **tombstone)
    )


def _erase_in_layer(engine: Engine, layer: str, eraser: TextEraser) -> None:
    before = len(eraser.changed)
    places.erase_in_layer(engine, layer, eraser)
    for memory in filter(None, list(eraser.changed.values())[before:]):
        memory.layer = layer
        erase_forgotten(engine.store, memory)


def _erase_in_shared_files(engine: Engine, eraser: TextEraser) -> None:
    shared = engine.store.project_layer().files
    for name in shared.stamps():
        record = files.read_json(path := shared.path(name))
        text = files.read_text(path)
        if not isinstance(record, dict):
            erased = eraser.erase_raw(text)
        elif (blanked := eraser.erase_state(record)) is not record:
            erased = json.dumps(blanked, indent=2, ensure_ascii=False) + "\n"
        else:
            continue
        if erased != text:
            files.write_bytes(path, erased.encode("utf-8", "replace"), files.SHARED)
            memory_id = record.get("id") if isinstance(record, dict) else None
            eraser.changed[str(memory_id or name.removesuffix(".json"))] = None
