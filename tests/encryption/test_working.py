"""In an encrypted home everything works as before, and no file shows a stored word."""

import json
import os
import shutil
import sqlite3
import time
from base64 import b64decode
from hashlib import blake2b
from pathlib import Path

import pytest
from nacl.secret import Aead

from rainman.doctor import stores
from rainman.viewer.asked import Asked
from rainman.viewer.listing import listing
from rainman_core import service
from rainman_core.forget.texts import erase_text
from rainman_core.lifecycle import encrypting
from rainman_core.search.semantic import vectors
from rainman_core.store.index import text_hash
from rainman_core.sync.git_storage import GitStorage
from rainman_core.system import faults, files
from rainman_core.system.errors import StoreError
from rainman_mcp.server import build
from support.devices import Device
from support.encrypted import KEY, leaks, words_of
from support.hooks import fire
from support.mcp_client import connect
from support.memories import note, rule
from support.projects import git
from support.transcript import Transcript

RULE = "Always use pistachio for the quarterly spreadsheets."
NOTE = "The aardvark warehouse closes on Wednesdays"
REPLY = "The root cause was that marmalade() truncated kangaroo identifiers."


def a_session(repo, path):
    session = Transcript(cwd=repo, session_id="s1", start=time.time() - 60)
    session.user(f"Fix the flamingo importer. {RULE}")
    session.bash("npm install", 'npm error Unsupported URL Type "labrador:": labrador:*', 1)
    session.bash("pnpm install", "Done").edit("tangerine.py", "float", "int").reply(REPLY)
    return {"transcript_path": str(session.write(path))}


def deciphered(engine):
    """All that someone with the key could read, in files and in databases."""
    paths = [p for p in Path(engine.dirs.data).parent.rglob("*") if p.is_file()]
    text = [files.read_bytes(str(p)) for p in paths if ".sqlite" not in p.name]
    engine.store.refresh()
    rows = [layer.index.database.rows("SELECT * FROM records") for layer in engine.store.layers]
    return repr([text, rows])


@pytest.mark.parametrize("order", ["encrypted first", "used first"])
def test_a_search_of_every_byte_finds_no_stored_word(engine, key_file, cli, repo, tmp_path, order):
    engine.now = engine.env.now = time.time
    if order == "encrypted first":
        assert cli("encrypt", "--key-file", key_file).code == 0
    cli("config", "set", "ingest.background", "false")
    fields = a_session(repo, tmp_path / "s1.jsonl")
    fire(engine, "Stop", **fields)
    brief = fire(engine, "SessionStart", source="compact", **fields).context
    for command in (
        ("add", NOTE, "--global"),
        ("scratch", "add", "porcupine", "Only fails when the chandelier is cold"),
        ("recall", "aardvark"),
    ):
        assert cli(*command).code == 0
    words = words_of(RULE, NOTE, REPLY, "flamingo labrador tangerine porcupine chandelier")
    words |= {json.dumps(str(repo))[1:-1], KEY}
    if order == "used first":
        assert {word for word, _ in leaks(words)} == words - {KEY}
        assert cli("encrypt", "--key-file", key_file).code == 0

    assert "flamingo" in brief
    assert "pistachio" in fire(engine, "SessionStart", session="s2", source="startup").context
    assert NOTE in cli("recall", "aardvark").out and "porcupine" in cli("scratch").out
    faults.log("hook", StoreError("a fault about the aardvark"))
    assert faults.recent(0)[0]["detail"] == "a fault about the aardvark"
    note(engine, f"{REPLY} Again.")
    assert any(log.stat().st_size for log in Path(engine.dirs.cache).rglob("*-wal"))
    assert leaks(words) == []
    assert [finding.status for finding in stores.encryption(engine)] == ["pass"]


def test_mcp_and_the_viewer_serve_it_and_shared_files_stay_readable(encrypted, repo, monkeypatch):
    monkeypatch.setenv("RAINMAN_PROJECT", str(repo))
    with connect(build()) as client:
        client.data("remember", content=NOTE)
        assert NOTE in client.text("recall", query="aardvark")
    note(encrypted, "Invoices are numbered without gaps", layer="project")
    assert NOTE in json.dumps(listing(encrypted, Asked(b"{}", "user")))
    [shared] = repo.glob(".rainman/memories/*.json")
    assert json.loads(shared.read_bytes())["content"] == "Invoices are numbered without gaps"
    assert leaks(["aardvark", "numbered"]) == []


def test_forget_and_erase_leave_nothing_even_for_the_keys_holder(encrypted, repo, tmp_path):
    fire(encrypted, "Stop", **a_session(repo, tmp_path / "s1.jsonl"))
    doomed = note(encrypted, NOTE)
    path = vectors.path_for(encrypted.env, "model")
    with vectors.opened(path) as stored:
        stored.put({text_hash(doomed): b"wombat-vector"})
    assert all(word in deciphered(encrypted) for word in ("aardvark", "kangaroo", "flamingo"))
    assert leaks(["wombat-vector"]) == []
    service.forget(encrypted, doomed.id)
    erase_text(encrypted, "flamingo")
    assert "aardvark" not in deciphered(encrypted) and "flamingo" not in deciphered(encrypted)
    assert "kangaroo" in deciphered(encrypted)
    with vectors.opened(path) as stored:
        assert stored.hashes() == set()


def test_a_torn_or_changed_line_costs_only_itself(encrypted):
    for animal in ("aardvark", "kangaroo", "flamingo"):
        note(encrypted, f"Feed the {animal} at noon")
    journal = Path(encrypted.store.local_layer().journal.path)
    header, first, *middle, last = journal.read_bytes().splitlines(keepends=True)
    changed = first[:60] + (b"A" if first[60:61] != b"A" else b"B") + first[61:]
    assert "aardvark" in files.vault.unseal(str(journal), first).decode()
    journal.write_bytes(b"".join([header, changed, *middle, last, last[:-30]]))
    note(encrypted, "Feed the pangolin at dusk")
    texts = " ".join(memory.content for memory in encrypted.select())
    assert "kangaroo" in texts and "flamingo" in texts and "pangolin" in texts
    [kept] = journal.parent.glob("damaged-*")
    assert files.read_bytes(str(kept)).count(b"unreadable:") == 2 and leaks(["pangolin"]) == []
    erase_text(encrypted, "some secret")
    assert b"unreadable:" not in files.read_bytes(str(kept))

    log = os.path.join(encrypted.dirs.data, "some.jsonl")
    os.truncate(log, files.append_line(log, '{"n": 1}') - 5)
    files.append_line(log, '{"n": 2}')
    assert files.read_json_lines(log) == [{"n": 2}]


def test_a_corrupt_index_is_rebuilt_and_rules_are_given_without_one(encrypted, capfd):
    rule(encrypted, RULE)
    database = encrypted.store.local_layer().index.database
    assert database.rows("PRAGMA temp_store") == [(2,)]  # in memory
    with pytest.raises(sqlite3.OperationalError):
        database.rows("SELECT * FROM nowhere")
    encrypted.close()
    Path(database.path).write_bytes(os.urandom(8192))
    assert [memory.content for memory in encrypted.select()] == [RULE]
    assert [memory.content for memory in encrypted.scan("rule")] == [RULE]
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("in_memory", [True, False])
def test_sync_goes_on_from_its_ledger_and_git_keeps_no_copy(
    tmp_path, key_file, monkeypatch, in_memory
):
    git(tmp_path, "init", "-q", "--bare", "zeppelin.git")
    (tmp_path / "run").mkdir()
    desk, laptop = (Device(tmp_path, name).join(tmp_path / "zeppelin.git", "team") for name in "ab")
    desk.add(NOTE)
    desk.sync()
    assert list((desk.home / "cache" / "sync").iterdir())
    with desk.engine() as engine:
        encrypting.encrypt(engine.dirs, str(key_file))
    assert len(list(desk.home.rglob("ledger-*.sqlite.sealed"))) == 1
    laptop.add("The kangaroo ships in March")
    laptop.sync()
    desk.add("The flamingo ships in April")
    desk.environment |= {"XDG_RUNTIME_DIR": str(tmp_path / "run")} if in_memory else {}
    mirrors, fetch = [], GitStorage._fetch
    monkeypatch.setattr(GitStorage, "_fetch", lambda s: mirrors.append(s._mirror) or fetch(s))
    report = desk.sync()
    assert (report.pulled, report.pushed) == (1, 1)
    assert Path(mirrors[0]).is_relative_to(tmp_path / "run") == in_memory
    assert not os.path.exists(mirrors[0])
    laptop.sync()
    assert len(desk.texts()) == 3 and desk.texts() == laptop.texts()
    assert leaks(["aardvark", "kangaroo", "flamingo", "zeppelin", "CREATE TABLE"], desk.home) == []


def test_the_documented_format_opens_with_the_libraries_alone(encrypted, tmp_path):
    import sqlcipher3

    def derived(purpose):
        return blake2b(KEY.encode(), digest_size=32, person=purpose).digest()

    note(encrypted, NOTE)
    layer = encrypted.store.local_layer()
    header, line = Path(layer.journal.path).read_bytes().splitlines()
    assert json.loads(header)["version"] == 2
    assert json.loads(header)["key_id"] == derived(b"rainman key id")[:8].hex()
    entry = Aead(derived(b"rainman lines")).decrypt(b64decode(line.removeprefix(b"rainman1:")))
    assert json.loads(entry)["memory"]["content"] == NOTE
    encrypted.close()
    database = sqlcipher3.connect(shutil.copy(layer.index.database.path, tmp_path))
    database.execute(f"PRAGMA key = \"x'{derived(b'rainman sqlite').hex()}'\"")
    assert NOTE in str(database.execute("SELECT * FROM records").fetchall())
    database.close()
