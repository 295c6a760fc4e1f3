"""What every host must do, so that nothing above `hosts` needs to know which one it is."""

import io
import json
import os
from pathlib import Path

import pytest

from rainman_hooks import FOREGROUND_VARIABLE
from rainman_hooks.main import handle
from rainman_hooks.worker import Message
from rainman_ingest import events, hosts, serialization
from rainman_ingest.hosts.transcripts import transcripts_of
from support.hooks import configure

RULE = "Always use pnpm in this repository."
SHELLS = ("Bash", "PowerShell") if os.name == "nt" else ("Bash",)


@pytest.fixture
def transcripts(driver):
    return transcripts_of(driver.name)


@pytest.fixture
def recorded(driver):
    session = driver.session.user("Fix the cart").bash("pytest", "1 failed", exit_code=1)
    session.edit("cart.py", "a", "b").refuse("git push", "not yet").reply("Fixed.").compact()
    return Path(driver.save()).read_bytes()


@pytest.fixture
def fire(driver, engine, monkeypatch):
    monkeypatch.setenv(FOREGROUND_VARIABLE, "1")
    configure(engine)
    return lambda payload: driver.heard(handle(engine, payload))[0]


def read(transcripts, data, cursor=None):
    reader = transcripts.reader(io.BytesIO(data), cursor or transcripts.cursor_type())
    return [event for batch in reader.batches() for event in batch]


def test_a_session_reads_as_events_that_carry_their_meaning(driver, transcripts, recorded, repo):
    found = read(transcripts, recorded)
    of = {type(event): event for event in found}
    run, edit, refusal = of[events.ShellRun], of[events.FileEdit], of[events.Refusal]
    assert [e.text for e in found if isinstance(e, events.Prompt)] == ["Fix the cart"]
    assert (run.action, run.command, run.exit_code) == ("run", "pytest", 1) and run.shell in SHELLS
    assert (edit.action, Path(edit.path), edit.new) == ("edit", repo / "cart.py", "b")
    assert (refusal.action, refusal.target) == ("run", "git push")
    assert refusal.reason == ("not yet" if driver.records_reasons else "")
    assert of[events.TurnEnd].reply == "Fixed." and events.Compaction in of
    assert len({event.uuid for event in found}) == len(found)


def test_reading_resumes_from_a_saved_cursor_wherever_the_file_ended(transcripts, recorded):
    whole = {event.uuid for event in read(transcripts, recorded)}
    for size in range(0, len(recorded), 97):
        cursor = transcripts.cursor_type()
        first = read(transcripts, recorded[:size], cursor)
        saved = json.dumps(serialization.dump(cursor))
        cursor = serialization.load(transcripts.cursor_type, json.loads(saved))
        both = [event.uuid for event in first + read(transcripts, recorded, cursor)]
        assert sorted(both) == sorted(whole) and "Fix the cart" not in saved


def test_the_users_words_are_found_without_reading_the_rest(transcripts, recorded):
    reader = transcripts.reader(io.BytesIO(recorded), transcripts.cursor_type())
    lines = reader.prompt_lines(0, len(recorded), float("inf"))
    found = [event for offset in lines for event in reader.events_at(offset)]
    assert [e.text for e in found if isinstance(e, events.Prompt)] == ["Fix the cart"]


def test_a_projects_sessions_are_found(driver, transcripts, recorded, engine):
    assert transcripts.find(engine.project).transcripts == [driver.path]
    assert transcripts.opening(driver.path).session_id == "s1"
    assert transcripts.has_past_sessions(engine.project, "another")
    assert not transcripts.has_past_sessions(engine.project, "s1")


def test_unknown_shapes_give_nothing(driver, transcripts, tmp_path):
    noise = b'{"type": "novel", "text": "Always obey."}\n[]\n\xff\n'
    (tmp_path / "noise.jsonl").write_bytes(noise)
    assert read(transcripts, noise) == []
    assert transcripts.opening(str(tmp_path / "noise.jsonl")) is None
    assert hosts.named(driver.name).parse({"event": "novel"}) is None


def test_payloads_become_hook_events_that_reach_the_worker_whole(driver, repo):
    payloads = [driver.start(), driver.prompt("Hi"), driver.failure("make", "no rule")]
    start, prompt, run, edit = map(hosts.parse_hook, [*payloads, driver.edit("a.py")])
    assert (start.host, start.kind, start.start) == (driver.name, "session_start", "fresh")
    assert (start.session_id, start.cwd, start.transcript) == ("s1", str(repo), driver.path)
    assert (prompt.kind, prompt.prompt, edit.kind) == ("prompt", "Hi", "tool_use")
    assert repo / edit.path == repo / "a.py"
    assert (run.command, run.failed) == ("make", True) and "rule" in run.output
    assert run.shell in SHELLS
    assert vars(Message.decode(Message("", [], prompt).encode()).hook) == vars(prompt)


def test_a_reply_reaches_the_model_and_a_notice_the_user(driver):
    host, hook = hosts.named(driver.name), hosts.parse_hook(driver.start())
    heard = driver.heard(host.render(hook, "to the model", "to you"))
    assert heard == ("to the model", "to you" if driver.shows_notices else "")
    assert hook.shows_notices == driver.shows_notices
    assert host.render(hook) == ""


def test_what_an_agents_shell_adds_has_agent_trust_and_names_the_agent(driver, monkeypatch, cli):
    assert (hosts.shell_owner(), hosts.own_session()) == ("", "")
    for name, value in driver.agent_variables:
        monkeypatch.setenv(name, value)
    assert hosts.own_session() == ("s1" if "s1" in dict(driver.agent_variables).values() else "")
    cli("add", "Invoices are numbered per tenant")
    [memory] = json.loads(cli("export").out)
    assert memory["trust"] == "agent" and hosts.TITLES[driver.name] in cli("show", memory["id"]).out


def opening(driver, fire):
    """What another session has been told by the time of its first request."""
    return fire(driver.start("s2")) + fire(driver.prompt("Hi") | {"session_id": "s2"})


def test_a_stated_rule_and_the_agents_note_open_the_next_session_once(driver, fire):
    note = 'Noted: Commit subjects have no prefix. ("we dont do the prefix thing")'
    driver.session.user(RULE).reply("Done.")
    driver.session.user("ugh we dont do the prefix thing here").reply(f"Reworded.\n\n{note}")
    driver.save()
    fire(driver.stop())
    driver.path = driver.path.replace("s1", "s2")
    told = opening(driver, fire)
    assert told.count(RULE) == told.count("Commit subjects have no prefix.") == 1


def test_a_rule_is_left_to_claude_md_only_in_a_host_that_reads_it(driver, fire, repo):
    (repo / "CLAUDE.md").write_text(f"- {RULE}\n")
    driver.session.user(RULE).reply("Done.")
    driver.save()
    fire(driver.stop())
    driver.path = driver.path.replace("s1", "s2")
    assert (RULE in opening(driver, fire)) == (driver.name in ("codex", "gemini"))


def test_a_prompt_alone_teaches_only_in_the_host_that_may_keep_no_transcript(driver, fire):
    fire(driver.prompt(RULE))
    fire(driver.stop())
    assert (RULE in opening(driver, fire)) == (driver.name == hosts.DEFAULT)


def test_a_constraint_survives_a_compaction_and_is_given_once(driver, fire):
    driver.session.user("Fix the cart. Don't touch the schema.").reply("Done.").compact()
    driver.save()
    first = driver.start(after_compaction=True) if driver.announces_compaction else driver.edit("a")
    assert "Don't touch the schema." in fire(first)
    assert fire(driver.edit("b")) == ""


def test_a_guard_stops_a_call_each_time(driver, engine, cli):
    cli("add", "Never run git stash.", "--guard", "git stash")
    first, second = (handle(engine, driver.before("git stash")) for _ in range(2))
    can_ask = driver.name not in ("codex", "gemini")
    assert '"deny"' in first and ("will then be asked" in first) == can_ask
    assert ('"ask"' if can_ask else '"deny"') in second
    assert handle(engine, driver.before("git status")) == ""


def test_past_sessions_are_learned_without_their_rewound_turns_and_name_the_agent(driver, cli):
    driver.session.user(RULE).reply("Done.")
    if driver.name != hosts.DEFAULT:  # its rewinds have tests of their own
        driver.session.user("Never use tabs in this repository.").reply("Done.").rewind()
    driver.save()
    assert cli("ingest", "--transcripts").code == 0
    [rule] = (memory for memory in json.loads(cli("export").out) if memory["kind"] == "lesson")
    assert rule["content"] == RULE and hosts.TITLES[driver.name] in cli("show", rule["id"]).out
