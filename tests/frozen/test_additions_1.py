"""Every later release must make the same use of v1-additions/. Never change it to pass these."""

import json
import shutil
from pathlib import Path

import pytest

from rainman_core.lifecycle.account import account_of
from rainman_core.memory import Memory
from rainman_core.model.filters import Filter
from rainman_core.project import nesting, recent_sessions
from rainman_core.project.traces import ForgottenTexts
from rainman_ingest.extractors.rules.repeats import Order, note_order
from rainman_ingest.transcripts.learner import learn_session
from rainman_ingest.transcripts.state import load_state
from support.frozen import ORIGIN, PLACEHOLDER, relocate
from support.hooks import fire
from support.projects import files_holding, git
from support.transcript import Transcript
from support.troubles import GREEN, red

FIXTURE = Path(__file__).with_name("v1-additions")
EXPORT, GUARDS, ACCOUNT = (
    json.loads((FIXTURE / "answers" / f"{name}.json").read_bytes())
    for name in ("export", "guard", "status")
)
TALKS = ["folder", "everywhere", "phone", "order", "candidate", "fact", "fees", "inner"]
ERASED = "heron-osprey-4417"


@pytest.fixture
def stored(tmp_path, repo, clock):
    shutil.copytree(FIXTURE, tmp_path, dirs_exist_ok=True)
    relocate(tmp_path, PLACEHOLDER, str(tmp_path))
    git(repo, "remote", "add", "origin", ORIGIN)
    for folder in ("web", "api"):
        (repo / folder).mkdir()
    clock.now = max(record["timestamp"] for record in EXPORT) + 60
    return tmp_path


@pytest.fixture
def restored(stored, home):
    shutil.copytree(stored / "home", home / "rainman")
    return stored


def holds(found, expected):
    """A later release may add fields."""
    if isinstance(expected, dict):
        return all(name in found and holds(found[name], expected[name]) for name in expected)
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(holds, found, expected))
    return found == expected


def brief(engine, folder=None, session="next"):
    return fire(engine, "SessionStart", folder, source="startup", session=session).context


def shell(command):
    return {"tool_name": "Bash", "tool_input": {"command": command}}


def test_it_gives_the_same_records_guards_and_account(restored, engine, cli):
    found = {record["id"]: record for record in json.loads(cli("export").out)}
    assert len(found) == len(EXPORT)
    assert [record["id"] for record in EXPORT if not holds(found[record["id"]], record)] == []
    assert holds(json.loads(cli("guard", "--format", "json").out), GUARDS)
    assert holds(account_of(engine).to_dict(), ACCOUNT)


def test_a_session_starts_with_its_mistakes_commands_facts_and_rules(restored, engine):
    # So that what came up twice is a large share of the sessions.
    recent_sessions.change(engine.env, {}, ["codex", "copilot", "gemini", *TALKS])
    told = brief(engine)
    for words in ("`--timeout=60`", "`python` is not on the PATH", "Tests: `pytest`"):
        assert words in told
    assert "billing service" in told and "British spelling" in told
    assert "prefix thing" not in told  # it waits in review


def test_a_rule_holds_only_in_its_folder_or_session(restored, engine, repo):
    assert "pnpm" in brief(engine, repo / "web", "a")
    elsewhere = brief(engine, repo / "api", "b")
    assert "pnpm" not in elsewhere and "yes or no" not in elsewhere
    assert "yes or no" in fire(engine, "SessionStart", source="compact", session="phone").context


def test_the_guards_that_were_on_still_stop_a_call(restored, engine):
    def is_stopped(command):
        return '"deny"' in fire(engine, "PreToolUse", **shell(command)).printed

    assert is_stopped("git commit --no-verify") and is_stopped("git push --force")
    assert not is_stopped("git reset --hard")


def test_a_conversation_a_fix_and_the_last_task_come_at_their_cues(restored, engine):
    def told(prompt, session):
        brief(engine, session=session)
        return fire(engine, "UserPromptSubmit", prompt=prompt, session=session).context

    assert "Document the units" in told("continue", "a")
    assert "contract rounds down" in told("the fees on the invoices are wrong again", "b")
    failure = fire(engine, "PostToolUseFailure", error=f"Exit code 1\n{red()}", **shell("pytest"))
    assert "cart.py" in failure.context


def test_what_earlier_sessions_saw_still_counts(restored, engine, repo, clock):
    said = "ugh we dont do the fix(...) prefix thing here"
    again = Order(text=said, prompt="", event="later", session="later")
    assert [order["session"] for order in note_order(engine, again)] == ["candidate"]
    session = Transcript(repo, start=clock()).user("Check the types").bash("mypy .", "Success")
    learn_session(engine, session.reply("Done.").write(restored / "again.jsonl"), ended=True)
    assert "Type check: `mypy .`" in [m.content for m in engine.select(Filter(forms=["command"]))]


def test_a_mistake_is_dropped_once_its_command_works(restored, engine, repo, clock):
    session = Transcript(repo, start=clock()).user("Test").bash("pytest --timeout=60 tests", GREEN)
    learn_session(engine, session.reply("Done.").write(restored / "works.jsonl"), ended=True)
    left = [mistake.content for mistake in engine.select(Filter(forms=["mistake"]))]
    assert left == ["`python` is not on the PATH here."]


@pytest.mark.parametrize("host", ["claude_code", "codex", "copilot", "gemini"])
def test_a_session_of_each_host_goes_on_from_its_state(restored, engine, host):
    name = "fees" if host == "claude_code" else host
    transcript, state = restored / "sessions" / f"{name}.jsonl", load_state(engine, name)
    with transcript.open("rb") as stream:
        assert state.cursor.offset == transcript.stat().st_size and state.fits(stream)
    assert state.host == host and state.timeline.conversation.requests
    learned = learn_session(engine, transcript, name, host=host, ended=True)
    assert (learned.created, learned.faults) == ([], [])


def test_an_erased_text_is_still_never_stored(restored, engine):
    engine.add(Memory(f"Tell the courier {ERASED} tomorrow"))
    assert files_holding("Tell the courier") and files_holding(ERASED) == []


def test_the_inner_repository_that_shared_a_session_is_still_known(restored, engine, repo):
    assert [Path(root) for root in nesting.related(engine.env)] == [repo / "lib"]


def test_a_quotation_that_the_user_chose_to_keep_is_still_known(restored, engine):
    (kept,) = [record["id"] for record in EXPORT if "paid in cash" in record["content"]]
    assert ForgottenTexts(engine.env).kept == {kept}


def test_another_machine_erases_and_forgets_as_the_remote_says(stored, engine, cli):
    journals = FIXTURE.glob("home/data/projects/*/memories.jsonl")
    entries = [json.loads(line) for each in journals for line in each.read_bytes().splitlines()]
    (alone,) = [entry["id"] for entry in entries if "keep-others" in entry.get("blocks", ())]
    engine.add(Memory("The night courier is paid in cash", id=alone))
    kept = "Ask the depot since when and why the night courier is paid in cash"
    for text in (f"Tell the courier {ERASED}", "The spare van is parked behind the bakery", kept):
        engine.add(Memory(text, trust="agent"))
    key = ("--personal", "--identity", FIXTURE.with_name("v1") / "age-key.txt")
    assert cli("remote", "add", stored / "remotes" / "personal", *key).code == 0
    assert cli("sync").code == 0
    assert files_holding(ERASED) == files_holding("behind the bakery") == []
    texts = {record["content"] for record in json.loads(cli("export").out)}
    assert "The night courier is paid in cash" not in texts
    assert {kept, "In web/, always use pnpm.", "Tests: `pytest`"} <= texts
