import pytest

from rainman_core.memory import Memory
from rainman_core.project import staleness
from rainman_ingest.repository.renames import follow_renames
from support.hooks import fire
from support.projects import git, run_rainman
from support.work_tree import commit, write


def code(word, lines=40):
    return "".join(f"def {word}_{number}(): ...\n" for number in range(lines))


@pytest.fixture
def note(repo, engine):
    commit(repo, "Add payments", {"pay.py": code("pay"), "tax.py": code("tax")})

    def add(*files, text="Charges need an idempotency key.", **fields):
        return engine.add(Memory(text, file_refs=files, **fields)).memory

    return add


def verdict(engine, memory):
    found = staleness.check(engine.get(memory.id), engine.project)
    return found.state, found.note


@pytest.mark.parametrize(
    ("text", "state"),
    [
        (code("pay") + code("more", 20), "fresh"),
        (code("pay", 34), "fresh"),
        ("\ufeff" + code("pay").replace("\n", "\r\n").replace("def", "    def"), "fresh"),
        (code("own"), "changed"),
        (code("pay", 5), "changed"),
        (code("pay") + code("more", 400), "changed"),
        ("", "changed"),
    ],
    ids=["added to", "trimmed", "reformatted", "rewritten", "gutted", "outgrown", "emptied"],
)
def test_only_a_large_change_is_reported(repo, engine, note, text, state):
    memory = note("pay.py")
    write(repo, {"pay.py": text})
    assert verdict(engine, memory)[0] == state


def test_a_memory_is_pushable_until_all_its_files_are_gone(repo, engine, note):
    memory = note("pay.py", "tax.py")
    (repo / "pay.py").unlink()
    assert verdict(engine, memory) == ("some_gone", "pay.py is gone")
    assert staleness.check(memory, engine.project).pushable
    (repo / "tax.py").unlink()
    assert verdict(engine, memory) == ("all_gone", "pay.py, tax.py are gone")
    assert not staleness.check(memory, engine.project).pushable


def test_a_stale_memory_ranks_lower_and_says_why(repo, engine, note):
    fresh = note("tax.py", text="Refunds of tax need an idempotency key, sadly.")
    stale = note("pay.py", text="Refunds need an idempotency key.")

    def scores():
        return {
            hit.memory.id: hit.score for hit in engine.recall("refunds idempotency", track=False)
        }

    assert scores()[stale.id] >= scores()[fresh.id]
    (repo / "pay.py").unlink()
    assert scores()[stale.id] < scores()[fresh.id]
    assert "pay.py is gone" in run_rainman(repo, "recall", "refunds idempotency").stdout


def test_a_file_of_another_branch_destroys_nothing(repo, engine, note):
    git(repo, "switch", "-qc", "gifts")
    commit(repo, "Add gifts", {"gift.py": code("gift")})
    memory = note("gift.py")
    git(repo, "switch", "-q", "main")
    follow_renames(engine)
    assert verdict(engine, memory) == ("all_gone", "gift.py not on this branch")
    git(repo, "switch", "-q", "gifts")
    assert verdict(engine, memory) == ("fresh", "")


@pytest.mark.parametrize("how", ["moved", "staged", "committed twice"])
def test_a_rename_is_followed(repo, engine, note, how):
    memory = note("pay.py", keys=["path:pay.py"])
    if how == "moved":
        (repo / "pay.py").rename(repo / "charge.py")
    elif how == "staged":
        git(repo, "mv", "pay.py", "charge.py")
    else:
        for old, new in (("pay.py", "between.py"), ("between.py", "charge.py")):
            git(repo, "mv", old, new)
            commit(repo, "Rename")

    assert follow_renames(engine) == 1

    moved = engine.get(memory.id)
    assert (moved.file_refs, moved.keys) == (["charge.py"], ["path:charge.py"])
    assert verdict(engine, memory) == ("fresh", "")


def test_a_rename_on_one_branch_leaves_the_others_and_shared_files_alone(repo, engine, note):
    (repo / ".rainman").mkdir()
    memory = note("pay.py", layer="project")
    commit(repo, "Share a note")
    git(repo, "switch", "-qc", "tidy")
    git(repo, "mv", "pay.py", "charge.py")
    commit(repo, "Rename")

    follow_renames(engine)
    assert engine.get(memory.id).file_refs == ["charge.py"]
    assert not git(repo, "status", "--porcelain")

    git(repo, "switch", "-q", "main")
    assert verdict(engine, memory) == ("fresh", "")
    follow_renames(engine)
    assert engine.get(memory.id).file_refs == ["pay.py"]


def test_a_file_never_seen_is_only_noted_unless_git_saw_it_deleted(repo, engine, note):
    (repo / "pay.py").unlink()
    commit(repo, "Drop payments")
    deleted, foreign = note("pay.py"), note("elsewhere.py", text="Coupons expire at midnight.")
    write(repo, {"unrelated.py": code("other")})
    follow_renames(engine)
    assert verdict(engine, deleted) == ("all_gone", "pay.py is gone")
    assert verdict(engine, foreign) == ("unseen", "elsewhere.py not found here")


@pytest.mark.parametrize(
    "cited", ["text", {"pay.py": 3}, {"pay.py": {"hash": "zz", "lines": None, "aliases": 7}}]
)
def test_a_state_edited_by_hand_claims_nothing(engine, note, cited):
    files = ["pay.py", "../outside", "https://example.com/a", "src/*.py"]
    memory = Memory("Some text.", file_refs=files, metadata={"cited": cited})
    assert staleness.check(memory, engine.project).state == "fresh"


def test_an_imported_memory_goes_stale_like_any_other(repo, engine, note):
    line = '{"id": "old1", "content": "Charges are in cents.", "files": ["pay.py"]}'
    run_rainman(repo, "import", "-", stdin=line)
    (repo / "pay.py").unlink()
    assert verdict(engine, engine.get("old1")) == ("all_gone", "pay.py is gone")


def test_nothing_is_sampled_from_a_file_of_secrets(repo, note):
    write(repo, {".env": "PIN=1234\n"})
    assert note(".env").metadata["cited"] == {".env": {"branch": "main"}}


@pytest.mark.parametrize("command", ["show", "recall"])
def test_asking_for_a_memory_follows_a_rename_made_just_now(repo, note, command):
    memory = note("pay.py")
    git(repo, "mv", "pay.py", "charge.py")
    shown = run_rainman(repo, command, memory.id if command == "show" else "idempotency").stdout
    assert "charge.py" in shown
    assert "gone" not in shown


def test_without_git_a_session_starts_with_no_fault(engine, monkeypatch):
    engine.add(Memory("The old ledger rounds down", file_refs=["gone.py"]))
    monkeypatch.setenv("PATH", "")
    assert fire(engine, "SessionStart", source="startup").message == ""
