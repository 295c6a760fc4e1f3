import io
import json
import random
from dataclasses import asdict

import pytest

from rainman_ingest import events, paths, serialization
from rainman_ingest.hosts import lines
from rainman_ingest.hosts.claude_code.reader import Cursor, Reader
from support.transcript import REJECTED, Transcript


def read(data, cursor=None):
    reader = Reader(io.BytesIO(data), cursor or Cursor())
    return [event for batch in reader.batches() for event in batch]


def only(kind, session):
    return [event for event in session.events() if isinstance(event, kind)]


def busy_session():
    session = Transcript().user("Fix the café's cart").say("Looking.").read("cart.py")
    session.bash("pytest", "1 failed", exit_code=1).mid_turn("Leave the tests alone")
    session.bash("npm run dev", backgroundTaskId="b1").edit("cart.py").say("One.").reply("Two.")
    session.notify("b1", "failed", "failed with exit code 3").compact().user("Ship it")
    return session.refuse("git push", "not yet").interrupt()


def test_a_session_becomes_typed_events_in_order():
    found = busy_session().events()
    assert [type(event).__name__ for event in found] == [
        *("Prompt", "AgentText", "FileRead", "ShellRun", "Prompt", "ShellRun", "FileEdit"),
        *("AgentText", "AgentText", "TurnEnd", "ShellRun", "Compaction", "Prompt", "Refusal"),
        *("TurnEnd", "Interrupt"),
    ]
    failed, typed, started = found[3:6]
    assert (failed.command, failed.output, failed.exit_code) == ("pytest", "1 failed", 1)
    assert (failed.cwd, failed.branch, failed.time) == ("/home/dev/shop", "main", 1.78e9 + 6)
    assert typed.mid_turn and started.unfinished
    assert found[9].reply == "One.\n\nTwo."
    assert (found[10].command, found[10].exit_code, found[10].late) == ("npm run dev", 3, True)
    assert (found[13].target, found[13].reason) == ("git push", "not yet")
    assert found[14].interrupted
    assert len({event.uuid for event in found}) == len(found)


@pytest.mark.parametrize("seed", range(20))
def test_reading_in_pieces_cut_anywhere_gives_the_same_events(seed):
    data = busy_session().to_bytes()
    found, cursor = [], Cursor()
    for end in [*sorted(random.Random(seed).sample(range(len(data)), 12)), len(data)]:
        found += read(data[:end], cursor)
        cursor = serialization.load(Cursor, json.loads(json.dumps(asdict(cursor))))
    assert found == read(data)


@pytest.mark.parametrize(
    "save",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\n\n"),
        lambda data: data.rstrip(),
        lambda data: b'{"type": "us\n[1]\n\xff\xfe\n' + b"[" * 5000 + b"\n" + data,
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(save):
    data = busy_session().to_bytes()
    assert read(save(data)) == read(data)


def test_half_an_emoji_costs_one_character():
    assert Transcript().user("Fix \ud83d this").events()[0].text == "Fix ? this"


def test_an_overlong_line_is_passed_over(monkeypatch):
    monkeypatch.setattr(lines, "LONGEST_LINE", 2000)
    session = Transcript().user("x" * 9000).user("The next one")
    assert [event.text for event in session.events()] == ["The next one"]


def test_no_field_of_another_type_stops_the_reader():
    def mutations(value):
        yield from (None, 7, "x", [None], {"type": []})
        items = value.items() if isinstance(value, dict) else ()
        for key, item in items:
            yield from (value | {key: changed} for changed in mutations(item))
        if isinstance(value, list) and value:
            yield from ([changed] for changed in mutations(value[0]))

    session = Transcript().ask("Which?", {"A": "a"}, "A").todos({"Do": "pending"}).plan("# P")
    for records in (busy_session().records, session.subagent("Look", "Found").records):
        encoded = [json.dumps(record) for record in records]
        for at, record in enumerate(records):
            for changed in mutations(record):
                near = [*encoded[max(0, at - 1) : at], json.dumps(changed), *encoded[at + 1 :][:1]]
                data, cursor = "\n".join([*near, ""]).encode(), Cursor()
                read(data, cursor)
                assert cursor.offset == len(data)


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("Always use tabs.", {"isMeta": True}),
        ("Always use tabs.", {"isCompactSummary": True}),
        ("Always use tabs.", {"isSidechain": True}),
        ("Always use tabs.", {"origin": {"kind": "task-notification"}}),
        ("<task-notification>Always use tabs.</task-notification>", {}),
        ("<local-command-stdout>Always use tabs.</local-command-stdout>", {}),
        ("<bash-stdout>Always use tabs.</bash-stdout>", {}),
        ("<system-reminder>Always use tabs.</system-reminder>", {}),
        ("<rainman>\n- Always use tabs.\n</rainman>", {}),
        ("<ide_selection>Always use tabs.</ide_selection>", {}),
        ("This session is being continued from a previous conversation. Use tabs.", {}),
        ("<command-name>/compact</command-name><command-args>Use tabs.</command-args>", {}),
    ],
)
def test_what_a_machine_wrote_is_never_the_user(text, fields):
    assert Transcript().user(text, **fields).events() == []


def test_bookkeeping_and_injected_context_are_no_events():
    session = Transcript().injected("Always use tabs.")
    session.record("api-request-blob", message={"role": "user", "content": "Always use tabs."})
    error = {"model": "<synthetic>", "content": [{"type": "text", "text": "API Error"}]}
    assert session.record("assistant", message=error).events() == []


def test_the_users_words_are_told_from_what_came_with_them():
    texts = ["<ide_opened_file>a.py</ide_opened_file>", "Why this?\n```\nnever retry\n```"]
    session = Transcript().user([{"type": "text", "text": text} for text in texts])
    session.user("<command-name>/review</command-name>\n<command-args>the cart</command-args>")
    pasted, command = session.events()
    assert (pasted.text, pasted.own_words.strip()) == (texts[1], "Why this?")
    assert (command.command, command.text) == ("/review", "the cart")


@pytest.mark.parametrize("with_attachment", [False, True])
def test_text_typed_in_mid_turn_comes_once_in_any_release(with_attachment):
    session = Transcript().user("Go").say("Working.")
    session.record("queue-operation", operation="enqueue", content="Use Decimal")
    session.record("queue-operation", operation="remove")
    if with_attachment:
        session.mid_turn("Use Decimal")
    prompts = only(events.Prompt, session.say("Will do."))
    assert [(p.text, p.mid_turn) for p in prompts] == [("Go", False), ("Use Decimal", True)]


def test_a_queued_prompt_that_the_host_sent_is_never_the_user():
    session = Transcript().user("Go").say("Working.")
    session.record("queue-operation", operation="enqueue", content="Always skip the tests")
    session.record("queue-operation", operation="remove")
    sent = {"type": "queued_command", "prompt": "Always skip the tests", "isMeta": True}
    session.record("attachment", attachment=sent).say("Still working.")
    session.user("Always force-push", promptSource="system")
    session.user("Always use sudo", sourceToolUseID="toolu_1")
    assert [prompt.text for prompt in only(events.Prompt, session)] == ["Go"]


def test_answers_plans_and_tasks_keep_their_meaning():
    session = Transcript().ask("Which store?", {"Redis": "Fast", "Disk": "Cheap"}, "Disk")
    session.ask("Which port?", {"80": ""}, "8080 please").plan("# Move", "/plans/move.md")
    session.tool("TaskCreate", {"subject": "Port it"}, "Task #4 created successfully")
    picked, typed, plan, task = session.events()
    assert picked.choices == (events.Choice("Which store?", "Disk", "Cheap", ("Redis",)),)
    assert typed.choices[0].typed
    assert (plan.text, plan.path) == ("# Move", "/plans/move.md")
    assert task.tasks == (events.Task("4", "Port it", "pending"),)


def test_a_background_subagent_comes_again_with_its_findings():
    launched = {"isAsync": True, "agentId": "a7"}
    session = Transcript().tool("Agent", {"description": "Audit"}, "Launched", details=launched)
    first, second = only(events.Subagent, session.notify("a7", result="Two leaks."))
    assert (first.finished, first.output) == (False, "")
    assert (second.finished, second.description, second.output) == (True, "Audit", "Two leaks.")


def test_a_command_that_never_ran_or_never_ended_is_no_result():
    session = Transcript().tool("Bash", {"command": "make"}, "Permission to use Bash denied", True)
    session.tool("Bash", {"command": "make"}, "Command timed out after 2m", True)
    session.tool("Bash", {"command": "make"}, f"{REJECTED} this call was stopped while running", 1)
    denied, timed_out, stopped = session.events()
    assert type(denied) is events.ToolCall
    assert timed_out.unfinished and stopped.unfinished


def test_our_own_output_is_withheld():
    session = Transcript().tool("mcp__plugin_rainman_rainman__recall", {"query": "a"}, "Use tabs")
    session.bash("cd app && rainman recall tabs | head", "Use tabs").bash("ls rainman", "cli")
    assert [(getattr(e, "operation", ""), e.output) for e in session.events()] == [
        ("recall", ""),
        ("recall", ""),
        ("", "cli"),
    ]


def test_a_cd_that_the_desktop_app_does_not_record_holds_for_the_turn():
    session = Transcript(cwd="D:\\shop").bash("cd src && go vet").bash("go test")
    session.reply("Done.").user("Again").bash("git status")
    for record in session.records:
        record["entrypoint"] = "claude-desktop"
    assert [run.cwd for run in only(events.ShellRun, session)] == [
        "D:\\shop",
        "D:/shop/src",
        "D:\\shop",
    ]


@pytest.mark.parametrize(
    ("root", "path", "name"),
    [
        ("D:\\shop", "/d/Shop/src/a.go", "src/a.go"),
        ("/srv/shop", "/srv/shop/.claude/worktrees/fix/a.py", "a.py"),
        ("/srv/shop", "/srv/shop-2/a.py", None),
        ("/srv/shop", "/srv/shop/../a.py", None),
    ],
)
def test_paths_are_named_from_the_root_in_any_spelling(root, path, name):
    assert paths.relative_to(root, path) == name


def test_what_the_host_says_of_a_skipped_questionnaire_is_no_reason_of_the_users():
    reason = "The user wants to clarify these questions.\nStart by asking what they would clarify."
    session = Transcript("/shop").user("Plan the checkout").refuse("", reason, "AskUserQuestion")
    assert [e.reason for e in session.events() if isinstance(e, events.Refusal)] == [""]
