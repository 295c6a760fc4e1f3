"""What is particular to Codex, Copilot CLI and Gemini CLI. `samples/` was recorded from them."""

import hashlib
import json
import re
from pathlib import Path

import pytest

from rainman.doctor import connections
from rainman.doctor.examination import run_check
from rainman.setup.agents import AGENTS
from rainman.setup.connect import connect
from rainman.setup.hosts import HOSTS
from rainman_core.engine import Engine
from rainman_core.system import faults
from rainman_hooks import FOREGROUND_VARIABLE, heartbeat
from rainman_hooks.main import handle
from rainman_ingest import events, hosts
from rainman_ingest.hosts.transcripts import transcripts_of
from rainman_mcp import projects
from support.agent_transcripts import CodexSession, CopilotSession, GeminiSession, OlderCodexSession
from support.hooks import run_hook
from support.plugin import ROOT

SAMPLES = Path(__file__).with_name("samples")
RULE = "Always use pnpm in this repository."


def read(host, path, kind=events.Event):
    transcripts = transcripts_of(host)
    with open(path, "rb") as file:
        batches = transcripts.reader(file, transcripts.cursor_type()).batches()
        return [event for batch in batches for event in batch if isinstance(event, kind)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "chats" / "rollout-1.jsonl"


@pytest.mark.parametrize("host", AGENTS)
def test_a_recorded_session_gives_what_happened_once_and_none_of_the_hooks_words(host):
    found = read(host, SAMPLES / f"{host}.jsonl")
    prompts = [event.text for event in found if isinstance(event, events.Prompt)]
    runs = [event for event in found if isinstance(event, events.ShellRun)]
    edits = [(e.path, e.old, e.new) for e in found if isinstance(e, events.FileEdit)]
    assert prompts == ["Fix app.py, and never use tabs.", "Go on."][: 1 + (host == "gemini")]
    assert [run.exit_code for run in runs] == [0, 3, 0, 0]
    assert sorted(runs[1].output.splitlines()) == [
        "ModuleNotFoundError: No module named yaml",
        "out",
    ]
    assert edits == [("/project/app.py", "x = 1", "x = 2")]
    assert sum(isinstance(event, events.Compaction) for event in found) == 1
    assert found[-1].reply == "Done."
    assert "CTX-" not in repr(found) and "SUMMARY-TEXT" not in repr(found)


@pytest.mark.parametrize("host", AGENTS)
def test_recorded_payloads_are_known_as_their_hosts_inside_another_agent(host, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "the outer session")
    monkeypatch.setenv("COPILOT_CLI", "1")
    payloads = map(json.loads, (SAMPLES / f"{host}-hooks.jsonl").read_bytes().splitlines())
    hooks = list(filter(None, map(hosts.parse_hook, payloads)))
    assert {hook.host for hook in hooks} == {host}
    assert {hook.prompt for hook in hooks} == {"", "Fix app.py, and never use tabs."}
    assert {Path(p).as_posix() for hook in hooks for p in hook.edited} == {"/project/app.py"}


def test_an_older_codex_command_that_was_polled_is_one_run(repo, path):
    running = "Chunk ID: 1\nProcess running with session ID 7\nOutput:\n"
    session = OlderCodexSession(repo).call(
        "exec_command", f"{running}one\n", cmd="make", workdir="c"
    )
    session.call("write_stdin", f"{running}two\n", session_id=7)
    ending = "Chunk ID: 2\nProcess exited with code 2\nOutput:\nProcess exited with code 0\n"
    session.call("write_stdin", ending, session_id=7)
    session.call("shell_command", "Command blocked by PreToolUse hook: no", command="ls")
    [run] = read("codex", session.write(path), events.ShellRun)
    assert (run.command, run.exit_code, Path(run.cwd)) == ("make", 2, repo / "c")
    assert run.output == "one\ntwo\nProcess exited with code 0\n"


@pytest.mark.parametrize(
    ("host", "write"),
    [
        ("codex", lambda s: s.user(f"PLEASE IMPLEMENT THIS PLAN:\n{RULE}")),
        ("codex", lambda s: s.user(f"<subagent_notification>{RULE}</subagent_notification>")),
        ("codex", lambda s: s.user(f"# Context from my IDE\n{RULE}\n## My request for Codex:\nHi")),
        ("copilot", lambda s: s.user(RULE, source="skill-pdf")),
        ("copilot", lambda s: s.user(RULE, isAutopilotContinuation=True)),
        ("copilot", lambda s: s.user(RULE).add(s.records.pop(-2) | {"agentId": "a1"})),
        ("gemini", lambda s: s.user(f"Hi\n--- Content from referenced files ---\n{RULE}")),
        ("gemini", lambda s: s.user(f"<hook_context>{RULE}</hook_context>\n\nHi")),
        ("gemini", lambda s: s.user(f"I ran the following shell command:\n{RULE}")),
    ],
)
def test_what_a_machine_sends_is_no_prompt(host, write, repo, path):
    session = {"codex": CodexSession, "copilot": CopilotSession, "gemini": GeminiSession}[host](
        repo
    )
    prompts = read(host, write(session).user("Go on").write(path), events.Prompt)
    assert prompts[-1].text == "Go on" and RULE not in repr(prompts)


@pytest.mark.parametrize("meta", [{"originator": "codex_exec"}, {"source": {"subagent": "review"}}])
def test_a_script_or_a_subagent_of_codex_states_no_rule(meta, repo, path, cli):
    session = CodexSession(repo).user(RULE).reply("Done.")
    session.records[0]["payload"] |= meta
    cli("ingest", "--transcripts", session.write(path))
    assert not [m for m in json.loads(cli("export").out) if m["kind"] == "lesson"]


def is_asked_for_notes(engine, path, *names):
    common = {"session_id": "s1", "transcript_path": str(path), "prompt": "Hi"}
    common |= {} if path.name.startswith("rollout") else {"timestamp": ""}
    told = (handle(engine, common | {"hook_event_name": name}) for name in names)
    return "Noted: <" in "".join(told)


@pytest.mark.parametrize("originator", ["codex_exec", "codex_cli_rs"])
def test_codex_exec_is_asked_for_no_notes_and_keeps_its_own_constraint(originator, engine, path):
    session = CodexSession(engine.project.root).user("Fix it. Don't touch the schema.").compact()
    session.records[0]["payload"]["originator"] = originator
    session.write(path)
    assert is_asked_for_notes(engine, path, "SessionStart") == (originator != "codex_exec")
    start = {"hook_event_name": "SessionStart", "source": "compact", "session_id": "s1"}
    assert "touch the schema" in handle(engine, start | {"transcript_path": str(path)})


@pytest.mark.parametrize(
    ("client", "opened", "loader", "is_asked"),
    [
        ("cli", "s2", "", False),
        ("cli", "s1", "", True),
        ("cli", "", "7", True),
        ("acp", "", "", True),
    ],
)
def test_copilot_asks_only_a_person_for_notes(
    client, opened, loader, is_asked, engine, home, monkeypatch
):
    monkeypatch.setenv("COPILOT_CLI", "1")
    monkeypatch.setenv("COPILOT_LOADER_PID", loader)
    (folder := home / ".copilot/session-state/s1").mkdir(parents=True)
    (folder / "workspace.yaml").write_text(f"id: s1\nclient_name: github/{client}\n")
    (home / ".copilot/open-sessions-state.json").write_text(json.dumps({opened: {}}))
    assert is_asked_for_notes(engine, folder / "events.jsonl", "SessionStart") == is_asked


@pytest.mark.parametrize(("began", "is_asked"), [("2020", True), ("2999", False)])
def test_gemini_asks_for_notes_only_if_a_person_has_typed_since(began, is_asked, engine, path):
    session, path = GeminiSession(engine.project.root), path.with_name("session-1.jsonl")
    session.records[0]["startTime"] = f"{began}-01-01T00:00:00.000Z"
    session.write(path)
    (path.parents[1] / "logs.json").write_text("[]")
    assert is_asked_for_notes(engine, path, "SessionStart", "BeforeAgent") == is_asked


def test_copilots_prompts_are_a_scripts_while_its_system_message_says_so(repo, path):
    session = CopilotSession(repo)
    for mode in ("You are running in non-interactive mode and", "", "You are an interactive tool"):
        session.record("user.message", content=RULE).record("hook.end")
        if mode:
            session.record("system.message", content=f"You are the GitHub Copilot CLI. {mode}")
        session.reply("Done.")
    prompts = read("copilot", session.write(path), events.Prompt)
    assert [prompt.scripted for prompt in prompts] == [True, True, False]


@pytest.mark.parametrize(
    ("typed", "fields", "is_scripted", "can_ask"),
    [
        ({}, {"displayContent": RULE}, False, True),
        ({"timestamp": "2020-01-01T00:00:00Z"}, {}, False, False),  # `-p` resumed it
        ({"sessionId": "before /clear"}, {"displayContent": RULE}, False, False),
        ({"sessionId": "other", "message": "Hi"}, {"displayContent": RULE}, True, False),
        ({"sessionId": "other", "message": "Hi"}, {}, False, False),  # an editor
    ],
)
def test_geminis_log_of_typing_shows_a_person(typed, fields, is_scripted, can_ask, repo, path):
    session = GeminiSession(repo)
    entry = {"sessionId": "s1", "message": RULE, "timestamp": session.stamp()} | typed
    session.message("user", [{"text": RULE}], **fields).reply("Done.").write(path)
    (path.parents[1] / "logs.json").write_text(json.dumps([entry]))
    [prompt] = read("gemini", path, events.Prompt)
    hook = hosts.HookEvent("gemini", "before_tool", "", {}, session_id="s1", transcript=str(path))
    assert (prompt.scripted, hosts.named("gemini").can_ask(hook)) == (is_scripted, can_ask)


@pytest.mark.parametrize("is_named", [False, True])
def test_an_older_gemini_chat_is_one_document_in_a_folder_named_by_a_hash(
    is_named, repo, home, cli
):
    session = GeminiSession(repo).message("user", "Hi").message("user", RULE).reply("Done.")
    folder = home / ".gemini/tmp" / hashlib.sha256(bytes(repo)).hexdigest() / "chats"
    folder.mkdir(parents=True)
    chat = session.records[0] | {"messages": session.records[1:]}
    (folder / "session-1.json").write_text(json.dumps(chat, indent=2))
    (folder / "session-2.json").write_text(json.dumps(chat, indent=2)[:-40])
    done = cli("ingest", "--transcripts", *[folder] * is_named)
    assert done.code == 0 and "JSON" not in done.err
    assert [m["content"] for m in json.loads(cli("export").out) if m["kind"] == "lesson"] == [RULE]


def test_a_transcript_in_a_new_format_teaches_nothing_and_is_reported(engine, path, monkeypatch):
    monkeypatch.setenv(FOREGROUND_VARIABLE, "1")
    CodexSession(engine.project.root).item("HumanMessage", text=RULE).write(path)
    handle(engine, {"hook_event_name": "Stop", "session_id": "s1", "transcript_path": str(path)})
    [fault] = faults.recent(0)
    assert "Codex is in an unknown form" in fault["detail"] and engine.is_empty()


@pytest.mark.parametrize(
    "payload",
    [
        {"hook_event_name": "beforeSubmitPrompt", "workspace_roots": ["/"], "cursor_version": "3"},
        {"hook_event_name": "UserPromptSubmit", "timestamp": "2026-01-01", "session_id": "s"},
        {"event": "novel"},
    ],
)
def test_cursor_vs_code_and_strangers_get_silence_and_a_line_in_doctor(payload, repo, home, cli):
    assert run_hook(repo, payload | {"prompt": RULE}, {FOREGROUND_VARIABLE: "1"}).printed == ""
    assert json.loads(cli("export").out) == []
    [finding] = run_check(connections.other_agents, Engine(repo))
    assert finding.status == "warn" and "unknown host" in finding.detail


@pytest.mark.parametrize(
    ("variables", "trust"),
    [
        ({"CLAUDECODE": "1"}, "user"),  # an IDE's terminal
        ({"CLAUDECODE": "1", "CLAUDE_CODE_ENTRYPOINT": "cli"}, "agent"),
        ({"CURSOR_AGENT": "1"}, "agent"),
        ({"COPILOT_AGENT": "1"}, "agent"),
    ],
)
def test_a_person_in_an_editor_is_told_from_its_agent(variables, trust, cli, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    cli("add", "Invoices are numbered per tenant")
    assert [memory["trust"] for memory in json.loads(cli("export").out)] == [trust]


def test_a_server_in_the_plugins_folder_has_its_sessions_project_or_none(repo, home, monkeypatch):
    monkeypatch.setenv("RAINMAN_SOURCE", str(Path.cwd()))
    assert projects.for_own_client([], {"threadId": "s1"}) is None
    CodexSession(repo).write(home / ".codex/sessions/2026/01/01/rollout-0-s1.jsonl")
    assert projects.for_own_client([], {"threadId": "s1"}) == str(repo)
    assert projects.for_own_client([], {"threadId": "*"}) is None
    CopilotSession(repo).write(home / ".copilot/session-state/s1/events.jsonl")
    monkeypatch.setenv("COPILOT_AGENT_SESSION_ID", "s1")
    assert projects.for_own_client([], {}) == str(repo)


@pytest.mark.parametrize("host", AGENTS)
def test_setup_keeps_other_hooks_and_doctor_proves_ours_until_they_are_removed(host, engine, repo):
    def findings(**options):
        return run_check(connections.other_agents, engine, **options)

    settings = AGENTS[host].open().path
    settings.parent.mkdir(parents=True)
    theirs = '{"version": 1, "hooks": {"SessionEnd": [{"hooks": [{"command": "say bye"}]}]}}\n'
    settings.write_text(theirs)
    assert "ask" in connect(host, repo).advice[-1] and connect(host, repo).steps == []
    heartbeat.beat(engine.dirs.data, "SessionStart", host)
    settings.write_text(settings.read_text().replace('"timeout": 5', '"timeout": 6'))
    assert [finding.status for finding in findings()] == ["fail"]
    [finding] = findings(fix=True)
    assert ("approval" if host == "codex" else "hooks work; last in a session") in finding.detail
    connect(host, repo, remove=True)
    assert settings.read_text() == theirs and findings() == []


@pytest.mark.parametrize(
    ("host", "option", "limit"),
    [("codex", "startup_timeout_sec", 180), ("copilot", "timeout", 180_000)],
)
def test_a_new_entry_gives_the_server_time_to_start_and_the_users_limit_stays(
    host, option, limit, repo
):
    connect(host, repo)
    assert HOSTS[host].installed_entry(None)[option] == limit
    file = HOSTS[host].user_file()
    file.write_text(re.sub(rf"({option}\W+){limit}", r"\g<1>7", file.read_text()))
    assert connect(host, repo).steps == [] and HOSTS[host].installed_entry(None)[option] == 7


def test_codexs_plugin_has_the_hooks_that_setup_writes_and_takes_their_place(repo, home):
    manifest = json.loads((ROOT / ".codex-plugin" / "plugin.json").read_bytes())
    assert manifest["version"] == json.loads((ROOT / "plugin.json").read_bytes())["version"]
    line = 'exec "$CLAUDE_PLUGIN_ROOT/scripts/rainman" hook'
    groups = AGENTS["codex"].groups(line, f"{line} --if-guarded")
    shipped = json.loads((ROOT / manifest["hooks"]).read_bytes())["hooks"]
    assert shipped == {event: [group] for event, group in groups.items()}
    connect("codex", repo)
    with open(home / ".codex" / "config.toml", "a") as config:
        config.write('\n[plugins."rainman@rainman"]\nenabled = true\n')
    connect("codex", repo)
    assert not (home / ".codex" / "hooks.json").exists()
    assert "mcp_servers" not in (home / ".codex" / "config.toml").read_text()
