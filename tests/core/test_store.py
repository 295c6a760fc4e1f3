"""JSON is the truth: crashes, damage and rivals lose nothing, and indexes mend themselves."""

import json
import multiprocessing
import os
import random
import shutil
import stat
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from filelock import FileLock, Timeout

from rainman import Rainman
from rainman_core.engine import Engine
from rainman_core.memory import Memory
from rainman_core.store import journal_layer, writer
from rainman_core.store.index import LAST_RELEASE, VERSION
from rainman_core.system.errors import StoreError
from rainman_core.system.lock import locked

WRITER = """
import sys
from rainman import Rainman
memory = Rainman(sys.argv[1])
for n in range(int(sys.argv[3])):
    print(memory.add(f"Writer {sys.argv[2]} saw event number {n}").id, flush=True)
"""


def start_writer(repo, name, count):
    command = [sys.executable, "-c", WRITER, repo, str(name), str(count)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def fill(engine, count):
    engine.put(Memory(f"Stock item {n} is kept in aisle {n % 7}", id=f"m{n}") for n in range(count))


def journal_of(engine):
    return Path(engine.store.local_layer().journal.path)


def ids(engine):
    return {memory.id for memory in engine.select()}


def save_some(repo, name):
    memory = Rainman(repo)
    # A text that resembles others is compared with each, so only one a writer does.
    texts = [f"Writer {name} has started", *(f"w{name}e{n} e{n}w{name}" for n in range(24))]
    return [memory.add(text).id for text in texts]


@pytest.mark.skipif(sys.platform != "linux", reason="forking spares twenty interpreters' start")
def test_twenty_processes_adding_at_once_lose_nothing(engine, repo):
    fill(engine, 99)
    engine.add(Memory("Stock item 99 is kept in aisle 1"))  # which imports what adding needs
    engine.close()
    with multiprocessing.get_context("fork").Pool(20) as pool:
        saved = pool.starmap(save_some, [(repo, name) for name in range(20)], chunksize=1)
    acknowledged = {memory_id for each in saved for memory_id in each}
    assert len(acknowledged) == 500 and acknowledged <= ids(engine)
    assert len(ids(engine)) == 600


def test_writers_killed_at_random_lose_nothing_that_they_acknowledged(engine, repo):
    chance, acknowledged = random.Random(7), set()
    for name in range(4):
        process = start_writer(repo, name, 10_000)
        acknowledged.add(process.stdout.readline().strip())
        time.sleep(chance.uniform(0, 0.15))
        process.kill()
        acknowledged.update(process.communicate()[0].split())
    assert acknowledged <= ids(engine)
    assert engine.add(Memory("The next write works")).created


@pytest.mark.parametrize("harm", ["delete", "garbage", "truncate", "scribble"])
def test_a_harmed_index_rebuilds_itself(engine, repo, harm):
    fill(engine, 300)
    engine.close()
    index = Path(engine.store.local_layer().index.database.path)
    data = index.read_bytes()
    if harm == "delete":
        shutil.rmtree(engine.dirs.cache)
    else:
        harmed = {"garbage": b"junk" * 999, "truncate": data[:9000]}
        index.write_bytes(harmed.get(harm, data[:8192] + b"\xff" * (len(data) - 8192)))
    assert Engine(repo).recall("item 217")[0].memory.id == "m217"
    assert len(ids(engine)) == 300


def test_a_half_built_index_is_carried_on_but_not_by_a_hook(engine, repo, monkeypatch):
    fill(engine, 900)
    engine.close()
    shutil.rmtree(engine.dirs.cache)
    monkeypatch.setattr(journal_layer, "_INDEXED_LINES", 100)
    layer = engine.store.local_layer()
    with layer.index.database:
        layer._index_batch()
    hook = Engine(repo, blocking=False)
    assert 0 < len(ids(hook)) < 900 and hook.store.lagging
    assert len(ids(Engine(repo))) == 900


def test_the_last_releases_index_answers_until_the_new_one_is_built(engine, repo):
    fill(engine, 900)
    index = Path(engine.store.local_layer().index.database.path)
    engine.close()
    old = index.rename(index.with_name(index.name.replace(VERSION, LAST_RELEASE)))
    hook = Engine(repo, blocking=False)
    assert len(ids(hook)) == 900 and hook.lagging
    with engine.store.local_layer().index.database, closing(Engine(repo)) as reader:
        assert reader.recall("item 217", track=False)[0].memory.id == "m217"
        assert reader.lagging
    engine.close()
    with closing(Engine(repo)) as writing:
        writing.put([Memory("Written after the upgrade", id="new")])
    assert len(ids(hook)) == 901 and not hook.lagging
    hook.close()
    index.unlink()
    assert old.exists() and not ids(Engine(repo, blocking=False))  # it lacks the last write


def test_a_journal_cut_short_keeps_the_damage_aside_and_says_so(engine):
    fill(engine, 5)
    journal = journal_of(engine)
    journal.write_bytes(journal.read_bytes()[:-40])
    saved = engine.add(Memory("Written after the damage"))
    assert ids(engine) == {"m0", "m1", "m2", "m3", saved.memory.id}
    [aside] = journal.parent.glob("damaged-*")
    assert b"Stock item 4" in aside.read_bytes()
    assert str(aside) in saved.notices[0]


def test_a_damaged_line_does_not_stop_the_rest(engine):
    fill(engine, 3)
    lines = journal_of(engine).read_bytes().splitlines(keepends=True)
    lines[2] = lines[2].replace(b'"tags":[]', b'"tags":7')
    journal_of(engine).write_bytes(b"".join([*lines, b"\x00\xff nonsense\n"]))
    assert ids(engine) == {"m0", "m2"}
    assert "2 damaged lines" in engine.problems()[0]


def test_a_journal_saved_by_an_editor_reads_like_a_clean_one(engine):
    fill(engine, 3)
    text = journal_of(engine).read_bytes().replace(b"\n", b"\r\n\r\n").rstrip()
    journal_of(engine).write_bytes(b"\xef\xbb\xbf" + text.replace(b"aisle 1", b"cellar"))
    assert engine.recall("cellar")[0].memory.id == "m1"
    engine.add(Memory("One more"))
    assert len(ids(engine)) == 4 and engine.problems() == []


def test_a_mostly_dead_journal_is_rewritten_and_unknown_things_survive(engine):
    fill(engine, 2)
    entry = {"op": "put", "clock": 9, "memory": {"id": "x", "content": "From later", "mood": 3}}
    with journal_of(engine).open("a") as stream:
        stream.write(json.dumps(entry) + '\n{"op": "later", "clock": 10}\n')
    engine.update("x", lambda memory: memory.tags.append("seen"))
    for round_number in range(3):
        engine.put(Memory(f"Round {round_number} of {n}", id=f"r{n}") for n in range(150))
    lines = journal_of(engine).read_text().splitlines()
    assert len(lines) < 200 and any('"op":"later"' in line for line in lines)
    shutil.rmtree(engine.dirs.cache, ignore_errors=True)
    assert engine.get("x").to_dict()["mood"] == 3 and len(ids(engine)) == 153


def test_a_newer_format_is_read_but_refused_for_writing(engine):
    fill(engine, 1)
    newer = journal_of(engine).read_bytes().replace(b'"version":1', b'"version":22')
    journal_of(engine).write_bytes(newer)
    with pytest.raises(StoreError, match="format version 22"):
        engine.add(Memory("Must not be written"))
    assert journal_of(engine).read_bytes() == newer and ids(engine) == {"m0"}


def test_a_held_lock_is_named_and_does_not_stop_recall(engine, repo, monkeypatch):
    fill(engine, 1)
    monkeypatch.setattr(writer, "BLOCKING_SECONDS", 0.05)
    with locked(str(journal_of(engine))):
        with pytest.raises(StoreError, match=r"memories\.jsonl\.lock"):
            Engine(repo).add(Memory("Has to wait"))
        assert Engine(repo).recall("stock")


def test_a_writer_waits_on_while_others_get_their_turns(tmp_path, monkeypatch):
    path, acquire = tmp_path / "journal", FileLock.acquire

    def lose_the_first_round(lock, **options):
        if path.exists():
            return acquire(lock, **options)
        path.write_text("another writer's entry")
        raise Timeout(lock.lock_file)

    monkeypatch.setattr(FileLock, "acquire", lose_the_first_round)
    with locked(str(path)):
        assert path.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no file modes")
def test_our_files_are_private(engine):
    engine.add(Memory("Something private"))
    engine.recall("private")
    for path in Path(os.environ["RAINMAN_HOME"]).rglob("*"):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path
