"""Every later release must open what the first one wrote. Never change v1/ to make these pass."""

import json
import shutil
from pathlib import Path

import pytest

from rainman_core.memory import Memory
from rainman_ingest.transcripts.state import load_state
from support.frozen import ORIGIN, PLACEHOLDER, relocate
from support.hooks import fire
from support.projects import files_holding, git

FIXTURE = Path(__file__).with_name("v1")
EXPORT = json.loads((FIXTURE / "answers" / "export.json").read_bytes())
PERSONAL = [record for record in EXPORT if record["layer"] != "project" and not record["workspace"]]


@pytest.fixture
def stored(tmp_path, repo, clock):
    """A copy of the fixture around `repo`, which is a fresh clone, on a machine with no cache."""
    shutil.copytree(FIXTURE, tmp_path, dirs_exist_ok=True)
    relocate(tmp_path, PLACEHOLDER, str(tmp_path))
    git(repo, "remote", "add", "origin", ORIGIN)
    clock.now = max(record["timestamp"] for record in EXPORT) + 60
    return tmp_path


@pytest.fixture
def restored(stored, home):
    shutil.copytree(stored / "home", home / "rainman")
    return stored


def answer(cli, *arguments):
    done = cli(*arguments, "--format", "json")
    assert done.code == 0, done.err
    return json.loads(done.out)


def assert_same(found, expected, fields=None):
    """A later release may add fields."""
    by_id = {record["id"]: record for record in found}
    assert by_id.keys() == {record["id"] for record in expected}
    for record in expected:
        wanted = {name: record[name] for name in fields or record}
        assert {name: by_id[record["id"]][name] for name in wanted} == wanted


def test_the_fixture_holds_every_sort_of_entry():
    (journal,) = FIXTURE.glob("home/data/projects/*/memories.jsonl")
    entries = [json.loads(line) for line in journal.read_bytes().splitlines()[1:]]
    drops = {("drop", reason) for reason in (None, "forgotten", "merged")}
    assert {(e["op"], e.get("reason")) for e in entries} == {("put", None), ("note", None), *drops}
    assert len(list(FIXTURE.rglob("uses.jsonl"))) == 2
    assert {record["state"] for record in EXPORT} == {"active", "archived", "superseded"}


@pytest.mark.parametrize("known_by", ["its origin", "its id file"])
def test_journals_use_logs_and_project_files_give_the_same_records(restored, cli, repo, known_by):
    if known_by == "its id file":
        git(repo, "remote", "remove", "origin")
        shutil.copy(restored / "answers" / "rainman-id", repo / ".git")
    assert_same(answer(cli, "export"), EXPORT)
    status = answer(cli, "status")
    assert (status["problems"], status["paused"]) == ([], False)
    assert answer(cli, "check") == []
    assert answer(cli, "recall", "idempotency")[0]["history"]


def test_settings_logs_and_workspaces_are_as_they_were(restored, cli):
    settings = {row["name"]: (row["value"], row["source"]) for row in answer(cli, "config")}
    assert settings["ingest.background"] == (False, "user")
    assert settings["path_denylist"] == (["vendor/"], "project")
    assert settings["push.file"] == (False, "repository")
    logged = json.loads((restored / "answers" / "log.json").read_bytes())
    for now, then in zip(answer(cli, "log"), logged, strict=True):
        assert now.items() >= then.items()
    assert [(each["name"], each["notes"]) for each in answer(cli, "scratch")] == [
        ("flaky-login", 1)
    ]


def test_a_session_goes_on_from_its_state(restored, engine):
    transcript = restored / "session.jsonl"
    state = load_state(engine, "s1")
    with transcript.open("rb") as stream:
        assert state.cursor.offset == transcript.stat().st_size and state.fits(stream)
    brief = fire(engine, "SessionStart", source="compact", transcript_path=str(transcript)).context
    assert "Don't commit until I have seen the diff." in brief and "`pnpm install`" in brief


def test_what_was_forgotten_stays_forgotten(restored, engine, cli, home):
    engine.learn([Memory("The old VPN is called Heron", id="again", layer="global")])
    shutil.rmtree(Path(engine.state_dir()) / "sessions")
    fire(engine, "Stop", transcript_path=str(restored / "session.jsonl"))
    assert load_state(engine, "s1").cursor.offset
    assert files_holding("called Heron") == files_holding("notes in French") == []


def test_an_old_store_takes_new_writes(restored, cli):
    added = answer(cli, "add", "Written by a later release", "--layer", "local")
    assert cli("forget", PERSONAL[0]["id"]).code == 0  # which writes the journal anew
    kept = [record for record in EXPORT if record is not PERSONAL[0]]
    assert_same(answer(cli, "export"), [*kept, added], ["content", "trust", "state"])


def test_the_export_is_a_backup(stored, cli):
    shutil.rmtree(stored / "shop" / ".rainman")
    assert answer(cli, "import", "--mine", stored / "answers" / "export.json")["refused"] == []
    fields = ["content", "kind", "trust", "state", "tags", "timestamp", "history", "links"]
    assert_same(answer(cli, "export"), EXPORT, fields)


def test_sync_goes_on_from_where_it_was(restored, cli):
    reports = {report["scope"]: report for report in answer(cli, "sync")}
    assert (reports["team"]["pulled"], reports["team"]["pushed"]) == (1, 0)
    assert (reports["personal"]["pulled"], reports["personal"]["pushed"]) == (0, 2)  # two uses
    assert answer(cli, "recall", "deploys")[0]["author"] == "teammate"


def test_a_new_machine_reads_the_plain_and_the_encrypted_remote(stored, cli):
    shutil.rmtree(stored / "shop" / ".rainman")
    key = ("--personal", "--identity", stored / "age-key.txt")
    assert cli("remote", "add", stored / "remotes" / "plain").code == 0
    assert cli("remote", "add", stored / "remotes" / "encrypted", *key).code == 0
    answer(cli, "sync")
    found = answer(cli, "export")
    shared = {record["content"] for record in EXPORT if record["layer"] == "project"}
    arrived = {record["content"] for record in found if record["layer"] == "project"}
    assert arrived == shared | {"Deploys stop on Fridays"}
    mine = [record for record in found if record["layer"] != "project"]
    travels = [record for record in PERSONAL if record["form"] != "outline"]
    assert_same(mine, travels, ["content", "layer", "trust", "state", "history"])
