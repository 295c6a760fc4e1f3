"""Commands, hooks and the MCP server on a machine in trouble: they read on, and never pretend."""

import shutil
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from eval.support.crash_scenes import Failed, rainman
from rainman_core.engine import Engine
from rainman_core.memory import Memory
from rainman_core.project.pause import is_paused, set_paused
from rainman_core.store import writer
from rainman_core.system import files
from rainman_core.system.errors import StoreError
from rainman_core.system.lock import locked
from rainman_core.write.writing import fold_uses
from rainman_hooks.main import handle
from rainman_mcp.server import build
from support.hardship import full_disk, read_only
from support.hooks import Reply, configure, payload_for
from support.mcp_client import connect
from support.memories import note, recalled, rule
from support.transcript import Transcript

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs file modes and limits")

RULE = "Always use pnpm in this repository"
LIMIT = "Don't commit anything until I have seen the diff."
NEW = "The printer is upstairs"


@pytest.fixture
def journal(engine, repo, monkeypatch):
    """Of a store that holds a rule, and that no process has open."""
    monkeypatch.chdir(repo)
    monkeypatch.setattr("rainman_hooks.worker.spawn.start_worker", lambda call: None)
    configure(engine)
    rule(engine, RULE)
    note(engine, "The last line of the journal")
    engine.close()
    return Path(engine.store.local_layer().journal.path)


def hook(repo, event, **fields):
    with closing(Engine(repo, blocking=False)) as engine:
        return Reply(handle(engine, payload_for(repo, event, **fields))).context


def indexes(home):
    return list((home / "rainman" / "cache").rglob("*.sqlite"))


@contextmanager
def held_lock(journal):
    with pytest.MonkeyPatch.context() as patch, locked(str(journal)):
        patch.setattr(writer, "BLOCKING_SECONDS", 0.01)
        yield


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        (lambda home, journal: full_disk(), "File too large"),
        (lambda home, journal: read_only(home), "Permission denied"),
        (lambda home, journal: held_lock(journal), "another process has held"),
    ],
    ids=["full disk", "read-only home", "held lock"],
)
def test_where_nothing_can_be_written_all_still_read_and_a_write_names_the_cause(
    journal, repo, home, tmp_path, trouble, cause
):
    transcript = str(Transcript(repo).user(LIMIT).write(tmp_path / "s1.jsonl"))
    written, built = journal.read_bytes(), indexes(home)
    with trouble(home, journal), connect(build()) as server:
        assert RULE in rainman(repo, "recall", "pnpm")
        assert RULE in server.text("recall", query="pnpm")
        assert RULE in hook(repo, "SessionStart", source="startup")
        brief = hook(repo, "SessionStart", source="compact", transcript_path=transcript)
        assert RULE in brief and LIMIT in brief
        with pytest.raises(Failed, match=cause):
            rainman(repo, "add", NEW)
        refusal = server("remember", content=NEW)
        assert refusal.is_error and cause in refusal.content[0].text
    assert (journal.read_bytes(), indexes(home)) == (written, built)
    assert "Added" in rainman(repo, "add", NEW)


def test_an_index_in_a_read_only_folder_does_not_stop_recall(journal, repo, home):
    with read_only(home, files_too=False):
        assert RULE in rainman(repo, "recall", "pnpm")


@pytest.mark.parametrize("harm", ["delete the index", "corrupt the index", "cut the journal"])
def test_hooks_and_a_running_server_carry_on_after_damage(journal, repo, home, harm):
    def do_harm():
        if harm == "delete the index":
            shutil.rmtree(home / "rainman" / "cache")
        elif harm == "corrupt the index":
            for path in indexes(home):
                path.write_bytes(path.read_bytes()[:4096] + b"\xff" * 50_000)
        else:
            journal.write_bytes(journal.read_bytes()[:-20])

    with connect(build()) as server:
        server.data("status")
        do_harm()
        assert RULE in hook(repo, "SubagentStart", agent_id="a")
        do_harm()
        assert RULE in server.text("recall", query="pnpm")
        server.data("remember", content=NEW)
    assert NEW in rainman(repo, "recall", "printer")


def test_an_emptied_journal_is_not_passed_over_in_silence(journal, engine):
    journal.write_bytes(b"")
    assert "was emptied" in engine.problems()[0]
    assert "damaged-" in engine.add(Memory(NEW)).notices[0]


def test_a_write_that_fills_the_disk_is_taken_back_whole(journal, engine):
    written = journal.read_bytes()
    with full_disk(len(written) + 500), pytest.raises(StoreError, match=r"memories\.jsonl"):
        engine.put(Memory(f"Crate {n} is in the cellar") for n in range(20))
    assert journal.read_bytes() == written
    assert engine.add(Memory(NEW)).notices == []


def test_a_pause_that_was_cut_short_is_an_error_and_does_not_swallow_the_next(engine):
    engine.state_dir()
    with full_disk(10), pytest.raises(OSError, match="pauses"):
        set_paused(engine.env, True, everywhere=False)
    set_paused(engine.env, True, everywhere=False)
    assert is_paused(engine.env)


def test_a_torn_line_in_a_log_does_not_take_the_next_with_it(tmp_path):
    log = tmp_path / "log.jsonl"
    log.write_text('{"at": 1}\n{"at"')
    files.append_line(str(log), '{"at": 3}')
    assert files.read_json_lines(str(log)) == [{"at": 1}, {"at": 3}]


def test_a_hook_does_not_write_through_an_index_that_lags(engine, repo):
    engine.put(Memory(f"Filler {n} " * 30, id=f"f{n}") for n in range(200))
    engine.close()
    shutil.rmtree(engine.dirs.cache)
    with closing(Engine(repo, blocking=False)) as hurried, pytest.raises(StoreError, match="index"):
        hurried.put([Memory(NEW)])
    assert recalled(engine, "filler 7")


def test_a_use_that_is_logged_while_the_log_is_folded_is_kept(engine, clock):
    memory, save = note(engine, NEW), engine.writer.save

    def save_while_another_recalls(*arguments):
        engine.record_use([memory.id], clock() + 2)
        save(*arguments)

    engine.record_use([memory.id], clock() + 1)
    engine.writer.save = save_while_another_recalls
    fold_uses(engine.writer, "local")
    assert engine.get(memory.id).recall_count == 2
