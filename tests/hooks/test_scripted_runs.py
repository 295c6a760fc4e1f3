"""A script's prompt binds its own run and no other. People behind a front end are still people."""

import pytest

from rainman_core.memory import Memory
from rainman_core.model.filters import EVERYTHING, Filter
from rainman_core.project import notices
from support.hooks import fire
from support.transcript import Transcript

ORDER = "Classify this ticket. Never edit any files."


@pytest.fixture
def run(engine, repo, tmp_path, monkeypatch):
    def play(entrypoint, prompt, *, has_transcript=True, **fields):
        monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", entrypoint)
        session = Transcript(repo, "s1", engine.now() + 1)
        session.entrypoint = entrypoint
        session.user(prompt, **fields).refuse("git push", "Never push to main.").reply("A bug.")
        path = str(session.write(tmp_path / "s1.jsonl")) if has_transcript else ""
        fire(engine, "UserPromptSubmit", prompt=prompt, transcript_path=path)
        fire(engine, "Stop", transcript_path=path, last_assistant_message="A bug.")
        return path

    return play


def users_own(engine):
    return [memory.content for memory in engine.select(EVERYTHING.but(trusts=["user"]))]


@pytest.mark.parametrize("has_transcript", [True, False])
@pytest.mark.parametrize("prompt", [ORDER, "/rainman:remember Never edit any files."])
def test_a_script_makes_no_rule(engine, run, prompt, has_transcript):
    run("sdk-cli", prompt, has_transcript=has_transcript)
    assert users_own(engine) == [] and not list(engine.select(Filter(forms=["rule"])))
    assert "Never edit" not in fire(engine, "SessionStart", session="next").context


def test_a_script_cannot_overrule_the_user(engine, run):
    rule = engine.add(Memory("Always use pnpm here.", category="convention", trust="user")).memory
    run("sdk-cli", "No, that's wrong. From now on always use yarn here, not pnpm.")
    after = engine.get(rule.id)
    assert (after.state, after.keys) == ("active", rule.keys)


def test_it_binds_its_own_run(engine, run):
    path = run("sdk-cli", ORDER)
    brief = fire(engine, "SessionStart", source="compact", transcript_path=path).context
    assert "Never edit any files." in brief


@pytest.mark.parametrize("entrypoint", ["cli", "claude-vscode", "claude-desktop", "sdk-ts"])
def test_people_are_heard_through_any_front_end(engine, run, entrypoint):
    run(entrypoint, "Never edit any files.", promptSource="sdk")
    assert "Never edit any files." in users_own(engine)


def test_a_front_end_on_the_plain_command_can_say_that_a_person_typed(engine, run):
    run("sdk-cli", "Never edit any files.", origin={"kind": "human"})
    assert "Never edit any files." in users_own(engine)


def test_a_notice_waits_for_someone_who_reads_it(engine, monkeypatch):
    notices.leave(engine.env, "Rainman learned a rule")
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
    assert fire(engine, "UserPromptSubmit", prompt="Go").message == ""
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "cli")
    assert fire(engine, "UserPromptSubmit", prompt="Go").message == "Rainman learned a rule"
