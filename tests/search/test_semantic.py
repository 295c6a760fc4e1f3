"""Recall by meaning, with the real default model. It is downloaded once for this file."""

import json
import os
import shutil
import sqlite3
import warnings
from contextlib import closing

import pytest

from rainman_core import service
from rainman_core.engine import Engine
from rainman_core.lifecycle.vectors import embed_in_background
from rainman_core.memory import Memory
from rainman_core.search.semantic import choice, fusion, vectors
from rainman_core.system.dirs import Dirs
from support.projects import run_rainman

pytest.importorskip("onnxruntime", reason="needs the semantic extra")

MEMORIES = {
    "photos": "Product images looked rotated because Pillow ignores EXIF orientation",
    "money": "Prices are stored as integer cents",
}
QUESTION = "pictures come out sideways"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAINMAN_HOME", str(tmp_path_factory.mktemp("models")))
        patch.setenv("HF_HOME", str(tmp_path_factory.mktemp("hub")))
        patch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
        try:
            return choice.obtain(Dirs(), choice.DEFAULT_MODEL)
        except choice.Unavailable as error:
            if os.environ.get("CI"):
                raise
            pytest.skip(str(error))


@pytest.fixture
def enabled(engine, store, model, monkeypatch):
    monkeypatch.setattr(fusion, "_told", set())
    store(**MEMORIES)
    choice.save(engine.dirs, model)


def test_the_command_turns_it_on_and_off(repo, store, model):
    def recalled():
        done = run_rainman(repo, "recall", QUESTION, "--format", "json")
        return [hit["id"] for hit in json.loads(done.stdout)], done.stderr

    store(**MEMORIES)
    folder = os.path.dirname(model.tokenizer)
    assert "embedded: 2" in run_rainman(repo, "semantic", "enable", "--model", folder).stdout
    assert recalled() == (["photos"], "")
    assert run_rainman(repo, "semantic", "disable").returncode == 0
    assert recalled() == ([], "")


def test_new_and_edited_memories_are_found_at_once_and_nonsense_finds_none(
    enabled, engine, store, ask
):
    assert ask(QUESTION) == ["photos"]
    store(photos="The warehouse closes at five", mail="Order emails landed in spam")
    assert ask(QUESTION) == []
    assert ask("messages end up in the junk folder") == ["mail"]
    assert ask("medieval falconry") == []


def test_a_hook_never_uses_the_model(enabled, engine, repo, ask):
    assert ask(QUESTION) == ["photos"]
    with closing(Engine(repo, blocking=False)) as non_blocking:
        assert non_blocking.recall(QUESTION) == []


def test_a_stack_trace_goes_by_words_alone(enabled, engine):
    frame = "at rotate (images.js:7:1)"
    assert "meaning" in engine.recall(f"EXIF error {frame}")[0].explain["parts"]
    assert "meaning" not in engine.recall(f"EXIF error\n  {frame}")[0].explain["parts"]


def test_half_built_vectors_fall_back_with_one_notice(enabled, engine, ask, monkeypatch):
    monkeypatch.setattr("rainman_core.search.semantic.similarity.MOST_EMBEDDED_AT_RECALL", 1)
    with warnings.catch_warnings(record=True) as notices:
        warnings.simplefilter("always")
        assert (ask("integer cents"), ask(QUESTION)) == (["money"], [])
    assert ["semantic build" in str(notice.message) for notice in notices] == [True]
    assert [embed_in_background(engine) for _ in range(2)] == [2, 0]
    assert ask(QUESTION) == ["photos"]


def test_a_missing_model_falls_back_with_a_notice(enabled, engine, ask, model, tmp_path):
    choice.save(engine.dirs, choice.Choice("gone", model.tokenizer, str(tmp_path / "x"), "key"))
    with pytest.warns(
        UserWarning, match="x is missing; run `rainman semantic enable --model gone`"
    ):
        assert ask("integer cents") == ["money"]


def test_a_folder_without_a_model_is_refused(engine, model, tmp_path):
    shutil.copy(model.tokenizer, tmp_path)
    with pytest.raises(ValueError, match=r"needs a tokenizer\.json and a model\.onnx"):
        choice.obtain(engine.dirs, str(tmp_path))


def test_forget_erases_the_vector(enabled, engine, store, model):
    store(twin=Memory(MEMORIES["money"], category="decision"))
    assert embed_in_background(engine) == 2  # one text, one vector
    path = vectors.path_for(engine.env, model.key)
    with closing(sqlite3.connect(path)) as database:
        before = [row[0] for row in database.execute("SELECT vector FROM vectors")]
    service.forget(engine, "photos")
    with open(path, "rb") as file:
        left = file.read()
    assert sorted(vector in left for vector in before) == [False, True]


@pytest.mark.parametrize("has_tokenizer", [False, True])
def test_offline_the_network_is_blamed_and_not_the_model(repo, home, has_tokenizer):
    if has_tokenizer:  # as an interrupted download leaves it
        folder = home / "rainman/data/models" / choice.DEFAULT_MODEL.replace("/", "--")
        folder.mkdir(parents=True)
        (folder / choice.TOKENIZER_FILE).write_text("{}")
    done = run_rainman(repo, "semantic", "enable", env={"HF_HUB_OFFLINE": "1"})
    assert done.returncode == 1 and "this machine is offline" in done.stderr
