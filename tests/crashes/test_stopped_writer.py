"""A writer that is stopped, as by Ctrl-Z, holds its locks for as long as it likes."""

import sqlite3
import time
from contextlib import ExitStack, closing

import pytest

from rainman_core.engine import Engine
from rainman_core.memory import Memory
from rainman_core.store import uses
from rainman_core.system.lock import locked
from support.memories import note


@pytest.fixture
def stop_a_writer(engine):
    """Between its write to the journal and the index's commit."""
    with ExitStack() as held:

        def stop(*, in_first_build=False):
            layer = engine.store.local_layer()
            if in_first_build:
                with layer.index.database:
                    layer.index.clear()
            engine.close()
            held.enter_context(locked(layer.journal.path))
            record = Memory("Half of an import", id="a1", timestamp=1.0).to_stored()
            layer.journal.append([{"op": "put", "device": "d", "clock": 9, "memory": record}])
            index = held.enter_context(closing(sqlite3.connect(layer.index.database.path)))
            index.execute("BEGIN IMMEDIATE")
            return held.close

        yield stop


@pytest.mark.parametrize("in_first_build", [False, True])
def test_reading_does_not_wait(engine, cli, stop_a_writer, monkeypatch, in_first_build):
    monkeypatch.setattr(uses, "FOLD_AT_BYTES", 0)
    memory = note(engine, "The ledger closes at midnight")
    stop_a_writer(in_first_build=in_first_build)
    started = time.monotonic()
    for command in (["recall", "ledger"], ["list"], ["export"], ["status"]):
        done = cli(*command)
        assert done.code == 0 and (command == ["status"] or memory.content in done.out)
    assert ("another process is writing" in done.err) != in_first_build
    assert time.monotonic() - started < 30  # a wait for the writer takes a minute or more


@pytest.mark.parametrize("in_first_build", [False, True])
def test_a_reader_catches_up_and_writes_once_the_writer_is_gone(
    engine, stop_a_writer, in_first_build
):
    note(engine, "The ledger closes at midnight")
    end = stop_a_writer(in_first_build=in_first_build)
    with closing(Engine(engine.project.root)) as reader:
        assert reader.recall("ledger")
        end()
        note(reader, "Refunds take a week")
        assert (reader.count(), engine.count(), reader.problems()) == (3, 3, [])
