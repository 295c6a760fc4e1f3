"""The work that `eval.crashes` interrupts. Each scene fills a store and returns its steps."""

import io
import json
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, nullcontext, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

from eval.support.hook_events import hook_event
from eval.support.sandbox import new_project
from eval.support.scripted_work import Silent, change_of_mind, work_on
from rainman.cli import main
from rainman_core.engine import Engine
from rainman_core.memory import Memory
from rainman_core.model.filters import Filter
from rainman_core.project.activity import SessionLog
from rainman_core.store.journal_layer import BATCH
from rainman_core.system import faults
from rainman_hooks.main import handle
from rainman_hooks.worker import Message, worker

_DAY = 86_400


class Failed(Exception):
    """A command did not report success."""


@dataclass(frozen=True)
class Step:
    run: Callable[[], object]
    erases: str = ""  # a word that no file may hold afterwards
    check: Callable[[], object] = lambda: None  # raises Failed if the step's work is not whole
    converts: bool = False  # it changes how memories are stored, and none of them


def rainman(project: Path, *arguments: str | Path) -> str:
    """The command, in this process: a kill should land in its work and not in its imports."""
    out, err, code = io.StringIO(), io.StringIO(), None
    with (
        patch.object(sys, "argv", ["rainman", *map(str, arguments)]),
        patch.dict(os.environ, RAINMAN_PROJECT=str(project)),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as stop:
            code = stop.code
    if code:
        raise Failed(err.getvalue().strip())
    return out.getvalue()


def _records(name: str, count: int, **fields: object) -> list[dict[str, Any]]:
    return [
        {"id": f"{name}-{n:05}", "content": f"The {name} numbered {n} is kept in aisle {n % 7}"}
        | fields
        for n in range(count)
    ]


def _importer(project: Path, name: str, records: list[dict[str, Any]], *options: str) -> Step:
    path = project.parent / f"{name}.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return Step(partial(rainman, project, "import", path, *options))


def _stock(project: Path) -> None:
    """Earlier writes in every layer, all acknowledged."""
    rainman(project, "init")
    records = _records("crate", 25) + _records("habit", 5, layer="global")
    _importer(project, "stock", records, "--mine").run()
    _importer(project, "team", _records("shelf", 3), "--layer", "project").run()


def _learner(project: Path, work: Callable[[Silent], None]) -> Step:
    session = Silent(project, project.parent, os.environ)
    work(session)
    transcript = str(project.parent / f"{session.id}.jsonl")
    hook = hook_event("SessionEnd", session_id=session.id, transcript_path=transcript)

    def learn() -> None:
        worker.run(Message(str(project), ["learn"], hook))
        if logged := faults.recent(0):
            raise Failed(logged)

    return Step(learn)


def add(project: Path) -> list[Step]:
    _stock(project)
    rainman(project, "add", "--layer", "local", "The staging database runs on port 5432")
    calls = [
        ("--layer", "local", "The staging database now runs on port 6543"),  # supersedes the above
        ("--layer", "project", "Money is always an integer number of cents"),
        ("--layer", "global", "I like short answers"),
    ]
    steps = [Step(partial(rainman, project, "add", *call)) for call in calls]
    return [*steps, Step(partial(rainman, project, "share", "crate-00003"))]


def first_write(project: Path) -> list[Step]:
    """The project gets its id, its journal and its index."""
    texts = ["The printer is upstairs", "Deploys wait for the nightly backup"]
    return [Step(partial(rainman, project, "add", text)) for text in texts]


def learn(project: Path) -> list[Step]:
    _stock(project)
    rainman(project, "add", "--layer", "local", "The quokka service runs on port 5432")
    rainman(project, "add", "-c", "convention", "--layer", "local", "Always use tabs to indent")
    return [
        _learner(project, partial(work_on, topic="quokka")),
        _learner(project, change_of_mind),
    ]


def import_(project: Path) -> list[Step]:
    _stock(project)
    mixed = _records("pallet", 60) + _records("custom", 20, layer="global")
    shared = _records("bin", 6)
    return [
        _importer(project, "mixed", mixed),
        _importer(project, "shared", shared, "--layer", "project"),
    ]


def large_import(project: Path) -> list[Step]:
    """Long enough to be written and indexed in two batches."""
    return [_importer(project, "large", _records("parcel", BATCH + 500))]


def compaction(project: Path) -> list[Step]:
    _stock(project)
    with closing(Engine(project)) as engine:
        ids = [record["id"] for record in _records("crate", 25)]
        for _ in range(8):  # one more round of dead entries sets off the rewrite
            engine.update_many(ids, lambda memory: None)
        journal = engine.store.local_layer().journal
    generation = journal.header()["generation"]
    revise = _importer(project, "revised", _records("crate", 25, tags=["counted"]), "--mine")

    def rewrite() -> None:
        revise.run()
        with closing(Engine(project)) as engine:  # a kill may have come before the rewrite
            engine.update_many(ids[:1], lambda memory: None)
        if journal.header()["generation"] == generation:
            raise Failed("the journal was not rewritten, so this scene shows nothing")

    return [Step(rewrite)]


def forget(project: Path) -> list[Step]:
    _stock(project)
    _learner(project, partial(work_on, topic="quokka")).run()
    with closing(Engine(project)) as engine:
        [rule] = [
            each for each in engine.select(Filter(forms=["rule"])) if "vendored" in each.content
        ]
        engine.put(
            [
                Memory("The aardvark account is overdrawn", id="private", layer="global"),
                Memory("Asked: The aardvark account is overdrawn. Why?", kind="episode"),
                Memory("The pangolin contract ends in May", id="shared", layer="project"),
            ]
        )

    def erase(memory_id: str) -> None:
        try:
            rainman(project, "forget", memory_id)
        except Failed as error:
            if "no memory has the id" not in str(error):  # it was done, but for saying so
                raise

    words = {rule.id: "vendored", "private": "aardvark", "shared": "pangolin"}
    return [Step(partial(erase, memory_id), word) for memory_id, word in words.items()]


def consolidation(project: Path) -> list[Step]:
    _stock(project)
    now = time.time()
    cause = "The exporter times out because the invoices table lacks an index on created_at."
    episodes = [
        Memory(f"Asked: report {n}\n\n{cause}", kind="episode", keys=[f"session:{n}"])
        for n in range(3)
    ]
    faded = [Memory(f"Lunch {n} was at noon", timestamp=now - 900 * _DAY) for n in range(20)]
    expired = [Memory("No deploys during the freeze", layer="global", expires=now - _DAY)]
    with closing(Engine(project)) as engine:
        engine.put(episodes + faded + expired)
    return [Step(partial(rainman, project, "consolidate"))]


def migration(project: Path) -> list[Step]:
    """Any command picks up the stores that rainman-memory left."""
    stores = {project: _records("legacy", 60), Path.home(): _records("taste", 15)}
    for parent, records in stores.items():
        (parent / ".rainman").mkdir()
        dated = [record | {"timestamp": time.time() - _DAY} for record in records]
        (parent / ".rainman" / "memories.json").write_text(json.dumps(dated))
    return [Step(partial(rainman, project, "status"))]


def sync(project: Path) -> list[Step]:
    """With a team's folder and a personal one, which a second machine uses too."""
    laptop = new_project(Path.home(), "laptop")
    on_laptop = patch.dict(os.environ, RAINMAN_HOME=str(project.parent / "laptop-home"))
    doomed = [
        {"id": "private", "content": "The aardvark account is overdrawn"},
        {"id": "shared", "content": "The aardvark contract ends in May"},
    ]
    for machine, its_home in ((project, nullcontext()), (laptop, on_laptop)):
        with its_home:
            for scope, options in (("team", []), ("own", ["--personal"])):
                (project.parent / scope).mkdir(exist_ok=True)
                rainman(machine, "remote", "add", project.parent / scope, "shop", *options)
    with on_laptop:
        _importer(laptop, "private", doomed[:1], "--mine").run()
        _importer(laptop, "shared", doomed[1:], "--layer", "project").run()
        rainman(laptop, "sync")
    rainman(project, "sync")
    with on_laptop:
        rainman(laptop, "forget", "private", "shared")
        _importer(laptop, "abroad", _records("trunk", 10), "--mine").run()
        _importer(laptop, "theirs", _records("rack", 3), "--layer", "project").run()
        rainman(laptop, "sync")
    _stock(project)

    def check_arrival() -> None:
        with on_laptop:
            rainman(laptop, "sync")
            there = _texts(laptop)
        if there != _texts(project):
            raise Failed(f"the machines differ in {sorted({*there} ^ {*_texts(project)})[:1]}")

    return [Step(partial(rainman, project, "sync"), "aardvark", check_arrival)]


def encryption(project: Path) -> list[Step]:
    """Encrypting, learning in the encrypted home, and decrypting, each with hooks beside it."""
    _stock(project)
    _learner(project, partial(work_on, topic="quokka")).run()
    rainman(project, "config", "set", "ingest.background", "false")
    rainman(project, "add", "--layer", "local", "-c", "convention", "Always use tabs to indent")
    rainman(project, "add", "--layer", "local", "The aardvark account is overdrawn")
    rainman(project, "scratch", "add", "aardvark", "It only fails when the cache is cold")
    (project.parent / "own").mkdir()
    rainman(project, "remote", "add", project.parent / "own", "shop", "--personal")
    rainman(project, "sync")
    rainman(project, "config", "set", "sync.background", "false")
    (key := project.parent / "key").write_text(os.urandom(32).hex())

    def beside_hooks(*arguments: str | Path) -> None:
        done, started, heard = threading.Event(), [], []

        def start_sessions() -> None:
            while not done.is_set():
                started.append(session := os.urandom(4).hex())
                heard.append(_subagent_start(project, session))

        (hooks := threading.Thread(target=start_sessions)).start()
        try:
            rainman(project, *arguments)
        finally:
            done.set()
            hooks.join()
        with closing(Engine(project)) as engine:
            logged = [SessionLog(engine.env, session).pushes() for session in started]
        if len(heard) != len(started) or not all("tabs to indent" in reply for reply in heard):
            raise Failed(f"a hook gave no rule: {faults.recent(0)}")
        if not all(logged):
            raise Failed("a hook's line in its log was lost")

    learn_more = _learner(project, partial(work_on, topic="numbat"))
    return [
        Step(partial(beside_hooks, "encrypt", "--key-file", key), "aardvark", converts=True),
        Step(learn_more.run, "numbat"),
        Step(partial(beside_hooks, "decrypt"), "rainman1:", converts=True),
    ]


def _subagent_start(project: Path, session: str) -> str:
    payload = {"hook_event_name": "SubagentStart", "session_id": session, "agent_id": "a"}
    no_worker = patch("rainman_hooks.worker.spawn.start_worker")  # it would outlive the kill
    with closing(Engine(project, blocking=False)) as engine, no_worker:
        return handle(engine, payload | {"cwd": str(project)})


def _texts(project: Path) -> list[str]:
    with closing(Engine(project)) as engine:
        return sorted(memory.content for memory in engine.select())


SCENES: dict[str, Callable[[Path], list[Step]]] = {
    "add": add,
    "first write": first_write,
    "learn": learn,
    "import": import_,
    "large import": large_import,
    "compaction": compaction,
    "forget": forget,
    "consolidation": consolidation,
    "migration": migration,
    "sync": sync,
    "encryption": encryption,
}
