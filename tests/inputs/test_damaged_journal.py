"""A line that is JSON, and still cannot be applied, is damage like any other."""

import json
from pathlib import Path

import pytest

from rainman_core.memory import Memory
from rainman_core.store import journal


def put(**fields):
    return {"op": "put", "memory": {"id": "odd", "content": "Staging is on db-03"} | fields}


def note(fields):
    return {"op": "note", "id": "shared", "note": {"text": "Use tabs", "fields": fields}}


ODD_ENTRIES = [
    put(content="Staging is half an emoji: \ud83d"),
    put(helped=2**63),
    put(importance=float("nan")),
    put(category="rumour"),
    put(links={"a": []}),
    put(metadata={"a": json.loads("[" * 300 + "]" * 300)}),
    put() | {"clock": 2**63 - 1},
    note(None),
    note({"uses": "often"}),
    {"op": "note", "id": "shared", "note": ["Use tabs"]},
    {"op": "drop", "id": "odd", "reason": "merged", "blocks": 1.5},
]


def with_lines(engine, lines):
    kept = engine.add(Memory("The staging host is db-02")).memory
    path = Path(engine.store.local_layer().journal.path)
    path.write_bytes(path.read_bytes() + lines)
    return kept, path


def test_odd_entries_are_kept_aside_and_the_store_goes_on(engine, repo):
    (repo / ".rainman/memories").mkdir(parents=True)
    (repo / ".rainman/memories/shared.json").write_text('{"content": "Use tabs"}')
    lines = "".join(json.dumps({"clock": 9} | entry) + "\n" for entry in ODD_ENTRIES).encode()
    kept, path = with_lines(engine, lines)
    assert [hit.memory.id for hit in engine.recall("staging")] == [kept.id]
    engine.add(Memory("Deploy on Mondays"))
    assert len(list(engine.select())) == 3
    assert [aside.read_bytes() for aside in path.parent.glob("damaged-*")] == [lines]


@pytest.mark.parametrize("size", [1_999, 2_000, 4_500])
def test_an_overlong_line_is_kept_aside_whole(engine, monkeypatch, size):
    monkeypatch.setattr(journal, "LONGEST_LINE", 2_000)
    long = b"x" * size + b"\n"
    after = json.dumps(put() | {"clock": 9}).encode() + b"\n"
    _, path = with_lines(engine, long + after)
    engine.add(Memory("Deploy on Mondays"))
    assert len(list(engine.select())) == 3
    (aside,) = path.parent.glob("damaged-*")
    assert aside.read_bytes().strip() == long.strip()
