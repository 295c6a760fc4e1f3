"""`encrypt` and `decrypt`: with others at work beside them, and killed halfway."""

import os
import shutil
from pathlib import Path
from unittest.mock import patch

import pytest

from eval.support.crash_scenes import SCENES
from eval.support.kills import Stage
from rainman.doctor import stores
from rainman_core.lifecycle import encrypting
from rainman_core.search.semantic import vectors
from rainman_core.system import files, vault
from support.encrypted import leaks
from support.frozen import ORIGIN, PLACEHOLDER, relocate
from support.hooks import configure, fire
from support.memories import note, rule
from support.projects import git


def test_the_first_releases_home_is_the_same_when_encrypted_and_when_decrypted_again(
    tmp_path, repo, home, cli, key_file
):
    shutil.copytree(Path(__file__).parents[1] / "frozen" / "v1", tmp_path, dirs_exist_ok=True)
    relocate(tmp_path, PLACEHOLDER, str(tmp_path))
    git(repo, "remote", "add", "origin", ORIGIN)
    shutil.copytree(tmp_path / "home", home / "rainman")
    [state] = home.glob("rainman/data/projects/*/state/sessions/s1.json")
    os.utime(state, (1e9, 1e9))
    saved = state.read_bytes()

    def answers():
        asked = (["export"], ["log"], ["scratch"], ["config"], ["sync", "--dry-run"])
        return [cli(*command, "--format", "json").out for command in asked]

    before, words = (
        answers(),
        ["idempotency", "flaky-login", "AGE-SECRET", "CREATE TABLE", ORIGIN[8:19]],
    )
    assert all(before) and {word for word, _ in leaks(words)} == set(words)
    assert cli("encrypt", "--key-file", key_file).code == 0
    assert answers() == before and leaks(words) == []
    assert cli("decrypt").code == 0
    assert answers() == before and leaks(["rainman1:", "key_id", ".sealed"]) == []
    assert (state.read_bytes(), state.stat().st_mtime) == (saved, 1e9)
    assert "not encrypted" in cli("decrypt").out


def test_an_engine_that_stays_open_follows_both_ways_and_vectors_are_kept(engine, key_file):
    def vector():
        with vectors.opened(vectors.path_for(engine.env, "model")) as stored:
            return stored.get([7])

    note(engine, "The aardvark sleeps")
    with vectors.opened(vectors.path_for(engine.env, "model")) as stored:
        stored.put({7: b"wombat-vector"})
    if os.name == "nt":  # which deletes no open file
        engine.close()
    encrypting.encrypt(engine.dirs, str(key_file))
    note(engine, "The kangaroo wakes")
    assert engine.count() == 2 and vector() == {7: b"wombat-vector"}
    assert leaks(["aardvark", "kangaroo", "wombat-vector"]) == []
    if os.name == "nt":
        engine.close()
    encrypting.decrypt(engine.dirs)
    note(engine, "The flamingo stands")
    assert engine.count() == 3 and vector() == {7: b"wombat-vector"}


def test_a_line_that_is_logged_while_its_file_is_converted_is_kept(engine, key_file):
    log, real = os.path.join(engine.dirs.data, "some.jsonl"), files.write_aside
    files.append_line(log, '{"animal": "aardvark"}')
    late = ['{"animal": "kangaroo"}']

    def write_aside(path, *arguments, **options):
        if path == log and late:
            files.append_line(log, late.pop())
        return real(path, *arguments, **options)

    with patch.object(files, "write_aside", write_aside):
        encrypting.encrypt(engine.dirs, str(key_file))
    assert [entry["animal"] for entry in files.read_json_lines(log)] == ["aardvark", "kangaroo"]
    assert leaks(["aardvark", "kangaroo"]) == []


def test_a_write_that_began_before_the_home_was_encrypted_ends_sealed(engine, key_file):
    path, real = os.path.join(engine.dirs.data, "some.json"), files.write_aside

    def write_aside(target, *arguments, **options):
        aside = real(target, *arguments, **options)
        if target == path and not vault.of(path).seals:
            encrypting.encrypt(engine.dirs, str(key_file))
        return aside

    with patch.object(files, "write_aside", write_aside):
        files.write_json(path, "aardvark")
    assert files.read_json(path) == "aardvark" and leaks(["aardvark"]) == []


def test_half_converted_it_works_and_the_next_session_finishes(engine, key_file):
    configure(engine)
    rule(engine, "Always use pistachio for spreadsheets.")
    engine.close()
    with (
        patch.object(encrypting, "_convert_journal", side_effect=KeyboardInterrupt),
        pytest.raises(KeyboardInterrupt),
    ):
        encrypting.encrypt(engine.dirs, str(key_file))
    note(engine, "The aardvark sleeps")
    engine.close()
    assert leaks(["pistachio"]) and not leaks(["aardvark"])
    assert [finding.status for finding in stores.encryption(engine)] == ["warn"]
    assert "pistachio" in fire(engine, "SessionStart", source="startup").context
    assert leaks(["pistachio"]) == [] and engine.count() == 2

    Path(engine.dirs.data, "restored.json").write_text('"a flamingo from a backup"')
    [finding] = stores.encryption(engine)
    assert finding.status == "fail" and "restored.json" in finding.detail
    finding.fix()
    assert leaks(["flamingo"]) == []


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning")
def test_a_kill_loses_nothing_and_the_command_can_be_run_again(home):
    stage = Stage(home, SCENES["encryption"])
    for moment in [(0, 9), (2, 6)]:
        outcome = stage.kill_at_sync(*moment)
        assert outcome.landed and outcome.faults == []
