import os

import pytest

from rainman_core.engine import Engine
from rainman_core.project.pause import set_paused
from rainman_ingest.repository import messages
from rainman_ingest.repository.history import ingest_commits
from rainman_ingest.repository.log import Commit
from rainman_ingest.repository.refresh import learn_commit
from support.projects import files_holding, git, run_rainman
from support.work_tree import commit, references

LINES = "".join(f"line number {number}\n" for number in range(20))
SAME_SECOND = "--date=@1700000000"


def commits(engine, **options):
    found = references(engine, "commit", **options)
    found.pop("Start", None)
    return found


def message(subject, author="Ada", body=""):
    return Commit("0" * 40, ["1" * 40], author, "a@example.com", 1, subject, body)


def test_a_commit_keeps_its_message_files_author_and_date(repo, engine):
    key = "ghp_" + "a1B2c3D4e5F6" * 3
    text = f"Fix the double charge\n\nThe retry sent {key} twice.\n\nSigned-off-by: A <a@b.c>\n"
    files = {"CHANGELOG.md": "- Customers pay once.\n", "src/pay.py": "1"}
    sha = commit(repo, text, files, "--author=Zoë <z@example.com>", "--date=@1500000000")

    ingest_commits(engine)

    memory = commits(engine)["Fix the double charge"]
    assert memory.content == (
        "Fix the double charge\n\nThe retry sent [REDACTED] twice.\n\n"
        "Changelog: - Customers pay once."
    )
    assert (memory.author, memory.timestamp, memory.category) == ("Zoë", 1_500_000_000, "solution")
    assert (memory.file_refs, memory.keys) == (["src/pay.py", "CHANGELOG.md"], [f"commit:{sha}"])
    assert not files_holding(key)


def test_the_limit_takes_the_latest_and_a_larger_one_adds_only_the_rest(repo, engine):
    for name in ("one", "two", "three"):
        commit(repo, f"Add {name}")
    assert ingest_commits(engine, 2).written == 2
    assert sorted(commits(engine)) == ["Add three", "Add two"]
    assert [ingest_commits(engine, 0).written for _ in range(2)] == [2, 0]


@pytest.mark.parametrize(
    "subject",
    [
        "v1.2.3",
        "Release 2.0.0",
        "release version 3.1.2",
        "chore(release): 1.4.0 [skip ci]",
        "Bump version to 0.9.1",
        "Bump version: 1.0.0 → 1.0.1",
        "bump version",
        "chore(deps): bump lodash from 4.17.1 to 4.17.2 (#12)",
        "globset-0.4.16",
        "[maven-release-plugin] prepare for next development iteration",
    ],
)
def test_a_version_bump_is_skipped(subject):
    assert messages.skip_reason(message(subject)) == "version bump"


@pytest.mark.parametrize(
    ("subject", "category"),
    [
        ("Support Python 3.12.1", "note"),
        ("Bump the timeout to 30 seconds", "note"),
        ("Raise the ratio to 1.5", "note"),
        ("Update the backoff factor to 1.5", "note"),
        ("Release the lock before retrying", "note"),
        ("Add a prefix to fixtures", "note"),
        ("Merge duplicate carts", "note"),
        ("Bump urllib3 to 2.2.2 to fix the proxy leak", "solution"),
        ("fix(auth): keep the session", "solution"),
        ("Prevent a crash on empty carts", "solution"),
    ],
)
def test_real_work_is_kept_and_fixes_are_solutions(subject, category):
    assert not messages.skip_reason(message(subject, author="Abbot Talbot"))
    assert messages.category(message(subject)) == category


def test_merges_bots_and_what_was_done_in_a_pause_are_skipped(repo, engine, clock):
    git(repo, "switch", "-qc", "side")
    commit(repo, "Tidy imports", None, "--author=helper[bot] <h@example.com>")
    git(repo, "switch", "-q", "main")
    git(repo, "merge", "-q", "--no-ff", "-m", "Bring in the side", "side")
    set_paused(engine.env, True, everywhere=False)
    commit(repo, "Try something", None, f"--date=@{clock.now + 5:.0f}")
    clock.advance(seconds=10)
    set_paused(engine.env, False, everywhere=False)

    assert ingest_commits(engine).skipped == {"bot": 1, "made during a pause": 1}
    assert not commits(engine)


def test_a_revert_marks_a_dead_end_beyond_the_limit_until_it_is_reverted_too(repo, engine):
    sha = commit(repo, "Cache prices in memory", {"cache.py": "1"})
    commit(repo, "Add a footer")
    git(repo, "revert", "--no-edit", sha)

    ingest_commits(engine, 1)
    (dead,) = (memory for memory in commits(engine).values() if "dead-end" in memory.tags)
    revert = git(repo, "rev-parse", "--short=8", "HEAD").strip()
    assert dead.content == f"Dead end, reverted in {revert}: Cache prices in memory"
    assert dead.category == "failure"

    git(repo, "revert", "--no-edit", "HEAD")
    ingest_commits(engine, 1)
    assert commits(engine)["Cache prices in memory"].category == "note"
    assert not any(memory.tags for memory in commits(engine).values())


def test_a_revert_that_names_no_hash_is_matched_by_subject(repo, engine):
    commit(repo, "Cache prices (#7)")
    commit(repo, "Cache prices of gift cards")
    commit(repo, 'Revert "Cache prices" (#9)\n\nReverts shop#7')
    ingest_commits(engine)
    dead = [title for title in commits(engine) if title.startswith("Dead end")]
    assert [title.partition(": ")[2] for title in dead] == ["Cache prices (#7)"]


def test_amends_and_rebases_make_no_duplicates_even_within_one_second(repo, engine):
    git(repo, "switch", "-qc", "work")
    for name in ("carts", "coupons"):
        commit(repo, f"Add {name}", {name: name}, SAME_SECOND)
        assert learn_commit(engine)
    before = commits(engine)

    commit(repo, "Add vouchers", None, "--amend")
    learn_commit(engine)
    git(repo, "switch", "-q", "main")
    commit(repo, "Add a footer", {"footer": "1"}, SAME_SECOND)
    learn_commit(engine)
    git(repo, "rebase", "-q", "main", "work")
    commit(repo, "Add totals", None, SAME_SECOND)
    learn_commit(engine)

    after = commits(engine, states=())
    assert sorted(after) == ["Add a footer", "Add carts", "Add totals", "Add vouchers"]
    assert after["Add vouchers"].id == before["Add coupons"].id
    assert after["Add carts"].keys == [f"commit:{git(repo, 'rev-parse', 'HEAD~2').strip()}"]
    assert {(memory.state, memory.trust) for memory in after.values()} == {("active", "agent")}


def test_a_commit_is_retired_only_once_no_branch_has_it(repo, engine):
    git(repo, "switch", "-qc", "work")
    commit(repo, "Try a queue")
    ingest_commits(engine)
    git(repo, "switch", "-q", "main")
    assert ingest_commits(engine).retired == 0
    git(repo, "branch", "-qD", "work")
    assert ingest_commits(engine).retired == 1


def test_someone_elses_commit_is_only_ingested(repo, engine):
    sha = commit(repo, "Add carts", None, "--author=Eve <eve@example.com>")
    assert run_rainman(repo, "learn-commit").stdout == f"[rainman] captured commit {sha[:8]}\n"
    assert not learn_commit(engine)
    assert commits(engine)["Add carts"].trust == "ingested"


@pytest.mark.parametrize("ingested_before", [False, True])
def test_commits_cite_a_renamed_file_by_its_new_name(repo, engine, ingested_before):
    commit(repo, "Add the ledger", {"old.py": LINES})
    if ingested_before:
        ingest_commits(engine)
    git(repo, "mv", "old.py", "new.py")
    commit(repo, "Rename it")
    ingest_commits(engine)
    assert commits(engine)["Add the ledger"].file_refs == ["new.py"]


def test_an_empty_repository_gives_nothing(tmp_path):
    git(tmp_path, "init", "-q")
    assert ingest_commits(Engine(tmp_path)).written == 0
    assert not learn_commit(Engine(tmp_path))


def test_the_edge_of_a_shallow_clone_cites_no_files(repo, tmp_path):
    commit(repo, "Add the ledger", {"a.py": "1"})
    commit(repo, "Add totals", {"b.py": "1"})
    commit(repo, "Add taxes", {"c.py": "1"})
    git(tmp_path, "clone", "-q", "--depth=2", repo.as_uri(), "shallow")
    engine = Engine(tmp_path / "shallow")
    ingest_commits(engine)
    files = {title: memory.file_refs for title, memory in commits(engine).items()}
    assert files == {"Add taxes": ["c.py"], "Add totals": []}


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such file names")
def test_odd_names_and_encodings_are_read(repo, engine):
    names = ['-a "b"\t.py', "HEAD", "数据.py"]
    git(repo, "config", "i18n.commitEncoding", "Shift_JIS")
    commit(repo, "注文を直す".encode("shift_jis"), dict.fromkeys(names, "1"))
    git(repo, "config", "i18n.commitEncoding", "ISO-8859-1")
    commit(repo, "Répare le café\r\n\r\nÀ jour.".encode("latin-1"))

    ingest_commits(engine)

    assert commits(engine)["注文を直す"].file_refs == names
    assert commits(engine)["Répare le café"].content == "Répare le café\n\nÀ jour."
