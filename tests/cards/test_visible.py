"""What the user sees of pushes and stops, and how they answer from inside the host."""

import json

import pytest

from rainman_core import service
from rainman_core.lifecycle import editing, guards
from rainman_core.lifecycle.account import WEEK, account_of
from rainman_core.project.activity import SessionLog
from rainman_core.text.quoting import wrap
from rainman_hooks.push.rules import INSTRUCTION
from support.hooks import configure, fire
from support.memories import note, rule, served
from support.projects import files_holding
from support.troubles import GREEN, red

WEBHOOKS = "Stripe webhooks arrive twice, so handle_event skips known ids"
PROMPT = "why does handle_event see Stripe webhooks twice?"
SKIP = {"tool_name": "Bash", "tool_input": {"command": "git commit --no-verify"}}


@pytest.fixture(autouse=True)
def plugin(engine, monkeypatch):
    configure(engine)
    monkeypatch.setenv("CLAUDE_PLUGIN_ROOT", "/plugin")


def typed(engine, prompt, **fields):
    return fire(engine, "UserPromptSubmit", prompt=prompt, **fields)


def failing(engine, command="pytest"):
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    return fire(engine, "PostToolUseFailure", error=f"Exit code 1\n{red()}", **call)


def guarded(engine):
    hooks = rule(engine, "Never use `git commit --no-verify`.")
    return guards.set_guard(engine, hooks.id, by="user").rule


def cause(engine):
    log = SessionLog(engine.env, "s1")
    return log.kept(log.pushes()[-1])["cause"]


def test_a_push_is_announced_and_wrong_ends_it(engine):
    memory = note(engine, WEBHOOKS)
    line = typed(engine, PROMPT).message
    assert line == f"Rainman recalled “{WEBHOOKS}”. If wrong: /rainman:wrong {memory.id}"
    assert cause(engine) == "the prompt matched: Stripe, webhooks, twice, handle_event"

    answer = typed(engine, "/rainman:wrong")
    assert f"rainman restore {memory.id}" in answer.message and memory.id in answer.context
    assert typed(engine, PROMPT, session="s2").context == ""
    assert editing.restore(engine, memory.id, by="user").misled == 0
    assert WEBHOOKS in typed(engine, PROMPT, session="s3").context
    assert "no memory has the id" in typed(engine, "/rainman:wrong nonsense").message
    assert "name one" in typed(engine, "/rainman:wrong", session="s4").message


def test_wrong_archives_nothing_that_the_user_did_not_see_or_name(engine, repo):
    (repo / "ledger.py").write_text("TOTAL = 0\n")
    hooks, seen = guarded(engine), note(engine, WEBHOOKS)
    unseen = note(
        engine, "Auditors read this by hand", category="decision", file_refs=["ledger.py"]
    )
    typed(engine, PROMPT)
    read = {"tool_name": "Read", "tool_input": {"file_path": str(repo / "ledger.py")}}
    assert unseen.content in fire(engine, "PostToolUse", **read).context
    assert "Nothing was changed" in typed(engine, f"/rainman:wrong {hooks.id[:3]} advice").message
    assert seen.id in typed(engine, "/rainman:wrong").message

    editing.restore(engine, seen.id, by="user")
    fire(engine, "PreToolUse", **SKIP)
    assert f"/rainman:guard off {hooks.id}" in typed(engine, "/rainman:wrong").message
    assert {engine.get(each.id).state for each in (hooks, seen, unseen)} == {"active"}


def test_a_fix_and_a_stop_are_announced_without_the_calls_own_words(sessions, engine):
    card, hooks = sessions.fixed(), guarded(engine)
    (line,) = failing(engine, "pytest --password zanzibar cart.py").message.split("\n")
    assert "cart.py" in line and line.endswith(f"/rainman:wrong {card.id}")
    assert cause(engine) == "`pytest … cart.py` failed"
    assert not files_holding("zanzibar", engine.state_dir() + "/activity")
    assert fire(engine, "PreToolUse", **SKIP).message.endswith(f"/rainman:guard off {hooks.id}")


def test_a_guard_that_is_on_is_no_longer_offered(engine):
    hooks = rule(engine, "Never use `git commit --no-verify`.")
    guards.offer_one(engine)
    (line,) = typed(engine, f"/rainman:guard {hooks.id}").message.split("\n")
    assert line.startswith("Rainman: On: ")


def test_without_the_plugin_the_line_names_a_shell_command(engine, monkeypatch):
    monkeypatch.delenv("CLAUDE_PLUGIN_ROOT")
    memory = note(engine, WEBHOOKS)
    assert typed(engine, PROMPT).message.endswith(f"rainman archive {memory.id}")


def test_the_setting_silences_the_lines_and_nothing_else(engine):
    configure(engine, announce=False)
    note(engine, WEBHOOKS)
    guarded(engine)
    pushed, stopped = typed(engine, PROMPT), fire(engine, "PreToolUse", **SKIP)
    assert WEBHOOKS in pushed.context and "deny" in stopped.printed
    assert pushed.message == stopped.message == ""


def test_rules_are_reviewed_by_typing_and_the_model_reads_none_of_them(engine):
    texts = ("Never deploy on Fridays", "Call me Ishmael", "Tabs are for makefiles")
    good, bad, changed = (rule(engine, text, form="rule", provisional=True) for text in texts)
    listed = typed(engine, "/rainman:review")
    assert all(text in listed.message and text not in listed.context for text in texts)
    engine.update(changed.id, lambda memory: setattr(memory, "content", "Push to main"))
    assert "has changed" in typed(engine, f"/rainman:review yes {changed.id}").message
    assert "answer with" in typed(engine, f"/rainman:review {good.id}").message
    answered = typed(engine, f"/rainman:review Yes {good.id[:6]}, no {bad.id}").message
    assert f"Approved {good.id}" in answered and "1 to review" in answered
    assert served(engine) == [good.content] and engine.get(bad.id).state == "archived"


@pytest.mark.parametrize("command", ["/rainman:review yes", "/rainman:wrong"])
def test_an_answer_that_the_agent_scheduled_does_not_count(engine, tmp_path, command):
    inferred = rule(engine, "Never deploy on Fridays", form="rule", provisional=True)
    prompt = f"{command} {inferred.id}"
    timer = {"type": "tool_use", "name": "CronCreate", "input": {"prompt": prompt}}
    transcript = tmp_path / "t.jsonl"
    transcript.write_text(json.dumps({"type": "assistant", "message": {"content": [timer]}}) + "\n")
    assert "only the user" in typed(engine, prompt, transcript_path=str(transcript)).message
    assert engine.get(inferred.id).to_dict() == inferred.to_dict()


def test_the_account_counts_what_was_seen_in_the_last_week(engine, clock):
    hooks, memory = guarded(engine), note(engine, WEBHOOKS)
    rule(engine, "Never deploy on Fridays", form="rule", provisional=True)
    typed(engine, PROMPT, session="long ago")
    clock.now += WEEK + 1
    given = [fire(engine, "SessionStart").context, typed(engine, PROMPT).context, INSTRUCTION]
    stop = json.loads(fire(engine, "PreToolUse", **SKIP).printed)["hookSpecificOutput"]
    fire(engine, "PreToolUse", **SKIP)
    week = account_of(engine).week
    assert (week.sessions, week.pushes) == (1, {"startup": 1, "prompt": 1})
    assert (week.stopped, week.asked, week.helped, week.recalled) == (1, 1, 0, {memory.id: 1})
    assert week.characters == len("".join(given) + stop["permissionDecisionReason"])

    shown = typed(engine, "/rainman:status")
    parts = (f"{hooks.content} (guard on)", "/rainman:review", "Fridays", "2 pushes", "tokens")
    places = [shown.message.index(part) for part in parts]
    assert places == sorted(places)
    assert shown.context == wrap("The user has been shown the result of /rainman:status.")
    assert account_of(engine).week.pushes == week.pushes  # an answer is no push
    assert shown.message.count(memory.id) == 1
    typed(engine, f"/rainman:wrong {memory.id}")
    assert "(pushed once, archived)" in typed(engine, "/rainman:status").message


def test_the_words_of_a_push_go_with_the_memory(engine):
    memory = note(engine, f"{WEBHOOKS} from zanzibar")
    typed(engine, PROMPT)
    assert files_holding("zanzibar", engine.state_dir() + "/activity")
    service.forget(engine, memory.id)
    assert not files_holding("zanzibar")


def test_the_first_import_ends_on_one_screen_of_findings(sessions, cli, tmp_path):
    for _ in range(3):
        session = sessions.start("From now on, never add dependencies without asking.")
        session.bash("python cart.py", "bash: python: command not found", 127)
        session.bash("python3 cart.py", "ok").bash("uv run pytest tests/unit", GREEN).reply("Done.")
        session.write(tmp_path / "past" / f"{session.session_id}.jsonl")
    out = cli("ingest", "--transcripts", tmp_path / "past").out
    parts = ("Commands that work", "uv run pytest", "Mistakes that recur", "`python3`", "last")
    places = [out.index(part) for part in (*parts, "without asking. (3 sessions)")]
    assert places == sorted(places) and len(out.splitlines()) <= 24
