"""What is read into a store: imports, journals, shared files, settings and queries."""

import io
import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

from eval.support.fuzzing.draw import OUTPUTS, PROMPTS, SECRET, Draw
from rainman_core import service
from rainman_core.engine import Engine
from rainman_core.lifecycle.importing import import_records
from rainman_core.lifecycle.json_stream import read_values
from rainman_core.lifecycle.review import pending
from rainman_core.lifecycle.sleep import consolidate
from rainman_core.memory import Memory
from rainman_core.model.filters import Filter
from rainman_core.project.settings import SETTINGS
from rainman_core.shell.errors import errors_in_query, find_errors
from rainman_core.system import faults
from rainman_core.system.errors import InvalidInput, RainmanError
from rainman_hooks.main import handle
from rainman_ingest.legacy.records import Translator

_ALL = Filter(states=())
BYSTANDER = {"id": "bystander", "content": "The staging host is db-02"}


@contextmanager
def empty_project() -> Iterator[Engine]:
    """Afterwards, checks that no fault was logged and that the planted secret is in no file."""
    with tempfile.TemporaryDirectory() as folder:
        home, project = Path(folder, "home"), Path(folder, "shop")
        (project / ".rainman" / "memories").mkdir(parents=True)
        (project / "cart.py").write_text("def total(): ...\n")
        with patch.dict(os.environ, RAINMAN_HOME=str(home), RAINMAN_FOREGROUND="1"):
            with closing(Engine(project)) as engine:
                yield engine
            logged = [fault for fault in faults.recent(0) if fault["error"] != "SettingsError"]
            assert not logged, logged[0]
        for path in filter(Path.is_file, home.rglob("*")):
            assert SECRET[4:].lower().encode() not in path.read_bytes().lower(), path.name


def json_records(data: bytes) -> None:
    """Whatever the bytes, lines only go up; and a sound file reads as `json` reads it."""
    found = list(read_values(io.BytesIO(data)))
    assert [line for line, _ in found] == sorted(line for line, _ in found)
    with suppress(ValueError, RecursionError):
        whole = json.loads(data.decode())
        if isinstance(whole, list) and all(isinstance(each, dict) for each in whole):
            assert repr([value for _, value in found]) == repr(whole)


def imported(data: bytes) -> None:
    draw = Draw(data)
    mine = draw.below(2) == 1
    lines = [*(damaged_record(draw, name, secret=True) for name in ids(draw)), BYSTANDER]
    file = "".join(json.dumps(line) + "\n" for line in lines).encode()
    with empty_project() as engine:
        adapt = Translator(own=mine).adapt
        report = import_records(engine, io.BytesIO(file), mine=mine, adapt=adapt)
        assert report.stored + len(report.refused) == report.read == len(lines)
        assert mine or all(memory.trust != "user" for memory in engine.select(_ALL))
        still_works(engine)


def shared_file(data: bytes) -> None:
    draw = Draw(data)
    with empty_project() as engine:
        folder = Path(engine.project.shared_dir, "memories")
        for name in ids(draw):
            text = json.dumps(damaged_record(draw, name), indent=2).encode()
            (folder / f"{name}.json").write_bytes(draw.tear(text) if draw.below(8) == 7 else text)
        (folder / "b.json").write_text(json.dumps(BYSTANDER))
        assert all(each.trust == "team" and not each.pinned for each in engine.select(_ALL))
        still_works(engine)


def journal(data: bytes) -> None:
    """A damaged line costs that line alone, and the journal can still be written to."""
    draw = Draw(data)
    lines = b"".join(_journal_line(draw, name) + b"\n" for name in ids(draw))
    with empty_project() as engine:
        service.remember(engine, Memory(**BYSTANDER))
        Path(engine.project.shared_dir, "memories", "s1.json").write_text('{"content": "Use tabs"}')
        path = Path(engine.env.project_folder(), "memories.jsonl")
        path.write_bytes(path.read_bytes() + lines)
        still_works(engine)


def _journal_line(draw: Draw, name: str) -> bytes:
    note = {"text": "Use tabs", "fields": {"uses": [1.0], "pinned": True, "links": {}}}
    put = {"op": "put", "memory": Memory.from_dict(_sound_record(draw, name)).to_stored()}
    drop = {"op": "drop", "id": name, "reason": "merged", "blocks": ["event:a"], "into": "b2"}
    entry = draw.pick((put, put, drop, {"op": "note", "id": "s1", "note": note}))
    entry |= {"device": "d1", "clock": 7 + int(name[1:])}
    draw.damage(entry)
    line = json.dumps(entry, separators=(",", ":")).encode()
    return draw.tear(line) if draw.below(8) == 7 else line


def ids(draw: Draw) -> Iterator[str]:
    """Many records at a time, since making a store takes longer than reading them."""
    return (f"a{number}" for number in range(30) if draw.more())


def settings(data: bytes) -> None:
    """A repository's settings are refused by name, or make nothing looser."""
    draw = Draw(data)
    names = (*SETTINGS, "disable_auto_learn", "policy", "retention_days", "min_trust", "Learn ")
    values: dict[str, Any] = {}
    while draw.more():
        values[draw.pick(names)] = draw.pick((draw.odd(), [draw.noise()], "full", True, False))
    with empty_project() as engine:
        Path(engine.project.shared_dir, "config.json").write_text(json.dumps(values))
        try:
            assert engine.settings["mcp.access"] == "read-write"
            assert SECRET not in engine.redactor.text(f"token {SECRET}")
        except InvalidInput as error:
            assert "config.json" in str(error) or "redaction pattern" in str(error)
            return
        with suppress(InvalidInput):
            service.remember(engine, Memory(**BYSTANDER))
        engine.recall("staging host")


def query(data: bytes) -> None:
    """Any text is a query, and hits come best first, once each, within the limit."""
    engine, text = _small_store(), data.decode("utf-8", "surrogateescape")
    hits = engine.recall(
        text,
        3,
        track=False,
        keys=[each.key for each in errors_in_query(text)],
        files=text.split()[:1],
    )
    scores = [hit.score for hit in hits]
    assert len({hit.memory.id for hit in hits}) == len(hits) <= 3
    assert scores == sorted(scores, reverse=True) and all(0 < score < 1e6 for score in scores)
    json.dumps([hit.explain for hit in hits], allow_nan=False)
    with suppress(RainmanError):
        engine.get(text)


@cache
def _small_store() -> Engine:
    engine = Engine(tempfile.mkdtemp(dir=Path.home()))
    engine.put(Memory(text, file_refs=["cart.py"]) for text in (*PROMPTS[:5], *OUTPUTS))
    return engine


def _sound_record(draw: Draw, name: str) -> dict[str, Any]:
    error = find_errors(OUTPUTS[6])[0]
    memory = Memory(f"Use pnpm to test cart {name}", id=name, tags=["cart"], file_refs=["cart.py"])
    memory.form = draw.pick(("", "rule", "card", "thread", "runbook", "outline", "commit"))
    memory.kind = "reference" if memory.form in ("outline", "commit") else "lesson"
    memory.category, memory.trust = draw.pick((("failure", "observed"), ("convention", "user")))
    memory.keys, memory.links = [error.key, "session:s1"], {"bystander": "contradicts"}
    memory.timestamp, memory.uses, memory.importance = 1.78e9, [1.781e9], 0.5
    memory.history = [{"content": "Use npm", "at": 1.7e9}]
    memory.metadata = {
        "card": {"error": error.text, "message": error.message, "fix": "ran `pnpm install`"},
        "cited": {"cart.py": {"aliases": ["a.py"], "branch": "main"}},
        "quote": "Use pnpm",
        "steps": ["a"],
        "command": "a",
        "names": ["a"],
        "slot": "a",
        "revised_at": 1.0,
        "experience": {"problem": "a — b", "fix": "c"},
    }
    return memory.to_dict()


def damaged_record(draw: Draw, name: str, secret: bool = False) -> dict[str, Any]:
    record = _sound_record(draw, name)
    if secret:
        field = draw.pick(("content", "title", "author", "source", "id", "origin", "anything"))
        record[field] = f"pnpm cart {name} {SECRET}"
    draw.damage(record)
    return record


def still_works(engine: Engine) -> None:
    """One odd record must not take recall, the hooks or upkeep down with it."""
    assert "bystander" in [hit.memory.id for hit in engine.recall("staging host db-02")]
    hits = [*engine.recall("pnpm cart", 50), *engine.context(50)]
    json.dumps([(hit.memory.to_dict(), hit.score) for hit in hits], allow_nan=False)
    failure = {"tool_name": "Bash", "tool_input": {"command": "pnpm test"}, "error": OUTPUTS[6]}
    edit = {"tool_name": "Edit", "tool_input": {"file_path": f"{engine.project.root}/cart.py"}}
    for number, (event, fields) in enumerate(
        {
            "SubagentStart": {},
            "UserPromptSubmit": {"prompt": "How do I use pnpm to test the cart?"},
            "PostToolUseFailure": failure,
            "PostToolUse": edit,
        }.items()
    ):
        handle(engine, {"hook_event_name": event, "session_id": str(number)} | fields)
    service.remember(
        engine, Memory("Use pnpm to test the cart, and never npm", category="convention")
    )
    pending(engine), consolidate(engine)
    for memory in list(engine.select(_ALL.but(layers=["local"])))[-1:]:
        service.forget(engine, memory.id)


SEEDS = {
    json_records: ('[\n {"content": "a"},\n {"b": [1]}\n]', '{"a": 1}\n{"a": \n{"a": 3}\n'),
    query: (*PROMPTS, *OUTPUTS, '"a" NOT b* NEAR(c) last week', "what happened in March 2025"),
    imported: (),
    shared_file: (),
    journal: (),
    settings: (),
}
