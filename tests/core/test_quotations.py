"""Forgetting one memory changes no other unannounced."""

import pytest
from click.testing import CliRunner

from rainman.cli import options
from rainman.cli.commands.forget import command
from rainman_core import service
from rainman_core.forget.forget import would_change
from rainman_core.memory import Memory
from rainman_core.model.filters import Filter
from support.devices import Device, settle
from support.hooks import fire
from support.projects import run_rainman
from support.transcript import Transcript

TEXT = "The merger closes in Zanzibar"


@pytest.fixture
def quoted(engine):
    engine.put(Memory(f"Asked in {id}: {TEXT}?", id=id, kind="episode") for id in ("one", "two"))
    return engine.add(Memory(TEXT)).memory


def still_quoting(engine):
    return [id for id in ("one", "two") if TEXT in engine.get(id).content]


@pytest.mark.parametrize("junk", ["python -m pytest -q", "KeyError: 'rate' in the cart total"])
def test_a_junk_note_leaves_an_older_card_whole(engine, repo, tmp_path, junk):
    session = Transcript(cwd=repo, start=engine.now() - 100).user("The total is wrong.")
    failure = "FAILED tests/test_cart.py::test_total - KeyError: 'rate' in the cart total\n1 failed"
    session.bash("python -m pytest -q", failure, exit_code=1).edit("cart.py")
    session.bash("python -m pytest -q", "1 passed").reply("Fixed.")
    fire(engine, "SessionEnd", transcript_path=str(session.write(tmp_path / "s1.jsonl")))
    (card,) = engine.select(Filter(forms=["card"]))
    assert junk in card.content

    forgotten = service.forget(engine, engine.add(Memory(junk)).memory.id)

    assert engine.get(card.id).content == card.content and card.id not in forgotten.changed


@pytest.mark.parametrize(
    ("text", "is_quotation"),
    [
        ("run the tests", False),
        ("npm run build for web", False),
        ("Run the tests and fix what fails", False),
        ("cd web && npm run build", False),
        ("source .venv/bin/activate", False),
        ("The code to use is 4 7 1", True),
        ("otter42xyz", True),
        (TEXT, True),
    ],
)
def test_a_common_phrase_is_no_quotation(engine, repo, tmp_path, text, is_quotation):
    engine.put([Memory(f"Asked: {text}, please", id="e", kind="episode")])
    path = Transcript(cwd=repo, start=engine.now() - 9).user(f"Now {text}").write(tmp_path / "s1")
    memory = engine.add(Memory(text)).memory
    assert [other.id for other in would_change(engine, memory)] == ["e"] * is_quotation
    assert service.forget(engine, memory.id).changed == ["e"] * is_quotation
    brief = fire(engine, "SessionStart", source="compact", transcript_path=str(path)).context
    assert (text in engine.get("e").content) == (text in brief) == (not is_quotation)


def test_the_command_names_them_and_keeps_what_it_is_told_to(engine, repo, quoted):
    planned = run_rainman(repo, "forget", quoted.id, "--dry-run").stdout
    assert "Would change one" in planned and "Would change two" in planned
    done = run_rainman(repo, "forget", quoted.id, "--keep", "one")
    assert "erased from two" in done.stderr and "one, which you chose to keep" in done.stderr
    assert still_quoting(engine) == ["one"]


@pytest.mark.parametrize(
    ("typed", "left"),
    [("\n", 0), ("none\n", 2), ("choose\nn\ny\n", 1), ("cancel\n", 2)],
)
def test_a_person_at_a_terminal_is_asked(engine, repo, quoted, monkeypatch, typed, left):
    monkeypatch.setenv("RAINMAN_PROJECT", str(repo))
    monkeypatch.setattr(options, "at_terminal", lambda: True)
    asked = CliRunner().invoke(command, [quoted.id], input=typed).output
    assert "Quoted in one (episode) Asked in one" in asked
    assert len(still_quoting(engine)) == left
    assert bool(engine.find(quoted.id)) == (typed == "cancel\n")


def test_a_choice_holds_on_the_other_machine(tmp_path):
    (remote := tmp_path / "remote").mkdir()
    laptop, desk = (Device(tmp_path, name).join(remote) for name in ("laptop", "desk"))
    doomed = laptop.add(TEXT)
    with laptop.engine() as engine:
        engine.put(Memory(f"{id}: {TEXT}?", id=id, kind="episode") for id in ("one", "two"))
    settle(laptop, desk)
    with laptop.engine() as engine:
        service.forget(engine, doomed, keep=["one"])
    settle(laptop, desk)
    assert desk.texts() == laptop.texts() == [f"one: {TEXT}?", "two: [forgotten]?"]
