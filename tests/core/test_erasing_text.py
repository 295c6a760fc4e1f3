"""`rainman erase` takes a text that has no id out of every byte, here and on synced machines."""

import gzip
import os
from contextlib import closing
from unittest import mock

import pytest

from rainman_core.engine import Engine
from rainman_core.forget import places
from rainman_core.forget.forget import finish_forgetting
from rainman_core.forget.texts import erase_text
from rainman_core.lifecycle import linking, review
from rainman_core.memory import Memory
from rainman_core.model import marks
from rainman_core.search.semantic import vectors
from rainman_core.store.index import text_hash
from rainman_core.system import files
from rainman_core.system.errors import InvalidInput
from support.devices import Device, settle
from support.hooks import fire
from support.projects import files_holding, git, make_repository, run_rainman
from support.transcript import Transcript

WORD = "swordfish"  # which no redactor could know from a word


def test_a_text_held_only_in_session_state_goes_and_stays_out(engine, repo, tmp_path):
    session = Transcript(cwd=repo).user(f"Don't touch the vault, {WORD} opens it.")
    path = str(session.write(tmp_path / "s1.jsonl"))
    fire(engine, "Stop", transcript_path=path)
    assert WORD in fire(engine, "SessionStart", source="compact", transcript_path=path).context

    done = run_rainman(repo, "erase", stdin=f"{WORD}\n")

    assert done.returncode == 0 and WORD not in done.stdout + done.stderr
    assert files_holding(WORD) == []
    session.user(f"Remember that {WORD.upper()} always opens the vault.").reply("Noted.")
    later = {"session": "s2", "transcript_path": str(session.write(tmp_path / "s2.jsonl"))}
    brief = fire(engine, "SessionStart", source="compact", **later).context
    fire(engine, "SessionEnd", **later)
    assert "[forgotten] opens it" in brief
    assert engine.add(Memory(f"Use {WORD} here")).memory.content == "Use [forgotten] here"
    assert files_holding(WORD) == []


def test_it_leaves_every_layer_field_and_project(engine, repo, tmp_path):
    held = [
        engine.add(Memory(f"In {layer}: mysql -x{WORD} works", layer=layer, tags=[WORD])).memory
        for layer in ("local", "global", "project")
    ]
    engine.put([Memory("Was reworded", id="old", history=[{"content": WORD}], source=WORD)])
    files.append_line(engine.store.local_layer().journal.path, f'{{"op":"put","torn":"{WORD}')
    with closing(Engine(make_repository(tmp_path / "other"))) as other:
        other.put([Memory(f"Asked: try {WORD.title()}", id="e", kind="episode")])
        assert engine.recall(WORD) and other.recall(WORD)

        erased = erase_text(engine, WORD)

        assert other.get("e").content == "Asked: try [forgotten]"
    assert set(erased.changed) == {"old", "e", *(memory.id for memory in held)}
    assert files_holding(WORD) == files_holding(WORD, repo) == []
    assert engine.get(held[2].id).content == "In project: mysql -x[forgotten] works"


def test_it_leaves_a_guard_a_shared_memorys_vector_and_the_words_that_a_push_matched(engine, cli):
    phrase = "correct capybara staple"
    assert cli("add", "--guard", f"vaultctl {phrase}", "Never open the vault by hand").code == 0
    shared = engine.add(Memory(f"The gate opens with {phrase}", layer="project")).memory
    with vectors.opened(path := vectors.path_for(engine.env, "model")) as stored:
        stored.put({text_hash(shared): b"vector"})
    kept = os.path.join(engine.state_dir(), "activity", "s1.1.brief.json")
    files.write_json(kept, {"text": f"The gate… [{shared.id}]", "cause": "staple, capybara"})
    assert files_holding(phrase, os.path.join(engine.dirs.data, "guards"))

    erase_text(engine, phrase)

    with vectors.opened(path) as stored:
        assert stored.hashes() == set()
    assert files_holding("capybara") == []


def test_an_erasure_that_was_cut_short_is_finished_later(engine):
    engine.add(Memory(f"The vault opens with {WORD}"))
    with mock.patch.object(places, "erase_in_layer", side_effect=OSError), pytest.raises(OSError):
        erase_text(engine, WORD)
    assert files_holding(WORD)
    finish_forgetting(engine)
    assert files_holding(WORD) == []


@pytest.mark.parametrize("text", ["", " abc \n", "forgotten", "x" * 10_000], ids=len)
def test_a_text_that_cannot_be_erased_is_refused(engine, text):
    with pytest.raises(InvalidInput):
        erase_text(engine, text)
    assert not os.path.exists(engine.dirs.erased)


def test_a_dry_run_and_an_agent_erase_nothing(engine, repo):
    memory = engine.add(Memory(f"The vault opens with {WORD}")).memory
    assert memory.id in run_rainman(repo, "erase", "--dry-run", stdin=WORD).stdout
    refused = run_rainman(repo, "erase", stdin=WORD, env={"CLAUDE_CODE_CHILD_SESSION": "1"})
    assert refused.returncode and "only the user" in refused.stderr
    assert WORD in engine.get(memory.id).content


def test_it_says_where_the_text_is_and_when_it_is_nowhere(engine, cli, tmp_path):
    files.write_json(os.path.join(engine.state_dir(), "sessions", "s.json"), [WORD])
    with closing(Engine(make_repository(tmp_path / "other"))) as other:
        elsewhere = other.add(Memory(f"The vault opens with {WORD}")).memory
    named = cli("erase", "--dry-run", stdin=WORD.encode()).out
    assert named == f"Would change {elsewhere.id} (lesson)\nWould change session state\n"
    assert "check how you typed it" in cli("erase", stdin=b"sowrdfish").out
    assert cli("erase", stdin=WORD.encode()).out.startswith("Erased it")
    assert "check how you typed it" in cli("erase", "--dry-run", stdin=WORD.encode()).out


def test_undoing_an_answer_in_review_does_not_bring_it_back(engine):
    earlier = [{"content": f"Say {WORD}"}]
    rule = engine.add(Memory("Greet the gate", tags=[WORD], history=earlier, trust="user")).memory
    linking.propose(engine, rule, marks.GLOBAL, "")
    (item,) = review.pending(engine)
    review.approve(engine, item, by="user")
    erase_text(engine, WORD)
    review.take_back(engine, item, by="user")
    assert engine.get(rule.id).layer == "local" and files_holding(WORD) == []


def test_gits_copy_of_a_remote_goes_without_waiting_for_a_sync(tmp_path):
    git(tmp_path, "init", "-q", "--bare", "remote.git")
    laptop = Device(tmp_path, "laptop").join(tmp_path / "remote.git", "team")
    laptop.add(f"The vault opens with {WORD}")
    laptop.sync()
    assert list(laptop.home.rglob("objects"))
    with laptop.engine() as engine:
        erase_text(engine, WORD)
    assert not list(laptop.home.rglob("objects")) and laptop.sync().pushed


@pytest.mark.parametrize("scope", ["personal", "team"])
def test_it_leaves_the_remote_and_the_other_machine(tmp_path, scope):
    remote = tmp_path / "remote"
    remote.mkdir()
    laptop, desk = (Device(tmp_path, name).join(remote, scope) for name in ("laptop", "desk"))
    laptop.add(f"The vault opens with {WORD}")
    settle(laptop, desk)
    if scope == "personal":
        desk.add(f"Not yet sent: {WORD}")
        with desk.engine() as engine:
            files.write_json(os.path.join(engine.state_dir(), "sessions", "s.json"), [WORD])

    with laptop.engine() as engine:
        erase_text(engine, WORD)
    laptop.sync()
    assert any("rainman erase" in told for told in desk.sync().notices) == (scope == "personal")
    settle(laptop, desk)

    assert "The vault opens with [forgotten]" in desk.texts() and laptop.texts() == desk.texts()
    assert files_holding(WORD, laptop.home) == files_holding(WORD, desk.home) == []
    segments = [gzip.decompress(path.read_bytes()) for path in remote.rglob("*.gz")]
    assert segments and WORD.encode() not in b"".join(segments)
    # A teammate has no say over this user's own words.
    again = desk.add(f"Once more, {WORD}", layer="local")
    assert (WORD in desk.memories()[again].content) == (scope == "team")
