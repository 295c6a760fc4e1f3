"""Real processes at work in a scratch home, which leaves the user's memories alone."""

import json
import os
import secrets
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from rainman.doctor.finding import Finding, failure, passed
from rainman.doctor.installation import REINSTALL
from rainman.setup.agents import Agent
from rainman.setup.claude import MATCHERS
from rainman_core.engine import Engine
from rainman_core.project.describe import age
from rainman_core.system import files
from rainman_core.system.interpreter import python_running
from rainman_hooks import heartbeat

_RULE = "From now on, always run the migrations with --lock-timeout=5."
_SECONDS = 60
_TRIES = 3
_TOO_SLOW = "misses its deadline"
_SESSION_VARIABLES = ("CLAUDE", "CODEX", "COPILOT", "GEMINI", "RAINMAN_PROJECT", "XDG_")
_SAID = {"type": "UserMessage", "id": "1", "content": [{"type": "text", "text": _RULE}]}
# For each agent: a transcript's name, its records, and what its hooks' payloads add.
_SESSIONS: dict[str, tuple[str, list[object], dict[str, str]]] = {
    "codex": (
        "rollout-1.jsonl",
        [
            {"type": "session_meta", "payload": {"id": "first", "history_mode": "paginated"}},
            {"type": "event_msg", "payload": {"type": "item_completed", "item": _SAID}},
        ],
        {},
    ),
    "copilot": (
        "events.jsonl",
        [{"type": "user.message", "id": "1", "data": {"content": _RULE}}, {"type": "abort"}],
        {"timestamp": ""},
    ),
    "gemini": (
        "chats/session-1.jsonl",
        [{"type": "user", "id": "1", "content": [{"text": _RULE}]}, {"$set": {}}],
        {"timestamp": ""},
    ),
}


@dataclass(frozen=True)
class _Scratch:
    project: Path
    data: Path
    env: dict[str, str]


@contextmanager
def _scratch() -> Iterator[_Scratch]:
    home = Path(name := tempfile.mkdtemp(prefix="rainman-"))
    try:
        (home / "project").mkdir()
        env = {k: v for k, v in os.environ.items() if not k.startswith(_SESSION_VARIABLES)}
        env |= {"HOME": name, "USERPROFILE": name, "RAINMAN_HOME": name}
        # A trial is not to be counted, and an exporter's fault is not a hook's.
        env["RAINMAN_OTEL_METRICS_EXPORTER"] = "none"
        yield _Scratch(home / "project", home / "data", env)
    finally:
        shutil.rmtree(home, ignore_errors=True)  # Windows keeps what a late worker holds open


def redaction(engine: Engine) -> Iterator[Finding]:
    secret = secrets.token_hex(18)
    text = f"Deploys use ghp_{secret} and postgres://app:{secret}@db/app, ask the operators"
    with _scratch() as scratch:
        command = [*python_running("rainman"), "add", text]
        subprocess.run(command, cwd=scratch.project, env=scratch.env, capture_output=True)
        written = b"".join(p.read_bytes() for p in scratch.data.parent.rglob("*") if p.is_file())
    if secret.encode() in written or secret in engine.redactor.text(text):
        yield failure("a made-up secret was stored", f"`rainman pause`, then {REINSTALL}")
    elif b"ask the operators" not in written:
        yield failure("a memory could not be added", REINSTALL)
    else:
        yield passed("a made-up token and password reached no file")


def hooks(engine: Engine) -> Iterator[Finding]:
    """One session states a rule, and the next must be told it."""
    last_worked = heartbeat.last_worked(engine.dirs.data)
    with _scratch() as scratch:
        record = {"type": "user", "uuid": "1", "message": {"role": "user", "content": _RULE}}
        (scratch.project / "first.jsonl").write_text(json.dumps(record) + "\n", "utf-8")
        (scratch.project / "second.jsonl").touch()
        for event in sorted(MATCHERS, key=lambda event: event != "SessionEnd"):
            tries = (_try_hook(scratch, event, attempt) for attempt in range(_TRIES))
            fault = next((fault for fault in tries if fault != _TOO_SLOW), _TOO_SLOW)
            used = age(last_worked[event], engine.now()) if event in last_worked else "never"
            detail = f"{event} {fault or 'works'}; last worked in a session: {used}"
            remedy = "run this again when the machine is less busy" if fault == _TOO_SLOW else ""
            yield failure(detail, remedy or REINSTALL) if fault else passed(detail)


def _try_hook(scratch: _Scratch, event: str, attempt: int) -> str:
    """What went wrong, if anything."""
    session = "first" if event == "SessionEnd" else "second"
    payload = {
        "hook_event_name": event,
        "session_id": f"{session}-{attempt}",
        "transcript_path": str(scratch.project / f"{session}.jsonl"),
        "cwd": str(scratch.project),
        "source": "startup",
        "prompt": "Why do the migrations hang?",
        "tool_name": "Bash",
        "tool_input": {"command": "make migrate"},
        **({"error": "Exit code 2\nError: no lock"} if event == "PostToolUseFailure" else {}),
    }
    done = _run_with_workers(python_running("rainman.hooks"), json.dumps(payload), scratch)
    log = str(scratch.data / "faults.jsonl")
    logged = files.read_json_lines(log)
    files.remove(log)
    if done.returncode:
        return f"exits {done.returncode} ({done.stderr.strip()[-200:]})"
    if logged and logged[0]["error"] == "TimeoutError":
        return _TOO_SLOW
    if logged:
        return f"fails with {logged[0]['error']} at {''.join(logged[0]['frames'][-1:])}"
    if event not in heartbeat.last_worked(str(scratch.data)):
        return "does not finish"
    if event == "SessionStart" and _RULE not in done.stdout:
        return "does not give a rule that an earlier session stated"
    return ""


def agent_fault(agent: Agent) -> str:
    """The same in another agent's own formats. Empty if all went well."""
    name, records, extra = _SESSIONS[agent.name]
    events: dict[str, str] = {kind: event for event, kind in agent.kinds.items()}
    with _scratch() as scratch:
        scratch.env["COPILOT_CLI"] = "1"
        first = scratch.project / "first" / name
        first.parent.mkdir(parents=True)
        first.write_text("".join(f"{json.dumps(record)}\n" for record in records), "utf-8")

        def run(kind: str, session: str) -> str:
            transcript = scratch.project / session / name
            payload = extra | {"hook_event_name": events[kind], "session_id": session}
            payload |= {"transcript_path": str(transcript), "cwd": str(scratch.project)}
            hook = python_running("rainman.hooks")
            return _run_with_workers(hook, json.dumps(payload), scratch).stdout

        for attempt in range(_TRIES):  # a busy machine can make a hook miss its deadline
            run("session_end", "first")
            later = f"second-{attempt}"
            if _RULE in run("session_start", later) or _RULE in run("prompt", later):
                return ""
    return "the hooks do not give a rule that an earlier session stated"


def _run_with_workers(
    command: list[str], stdin: str, scratch: _Scratch
) -> subprocess.CompletedProcess[str]:
    """A worker inherits our pipe from its hook, so the pipe's end shows that both have gone."""
    reading, writing = os.pipe()
    folder = tempfile.mkdtemp(dir=scratch.project)
    try:
        return subprocess.run(
            command,
            input=stdin,
            cwd=folder,
            env=scratch.env,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            pass_fds=() if os.name == "nt" else (writing,),
            timeout=_SECONDS,
        )
    finally:
        os.close(writing)
        waiter = threading.Thread(target=os.read, args=(reading, 1), daemon=True)
        waiter.start()
        waiter.join(_SECONDS)
        os.close(reading)
        _remove_once_left(folder)


def _remove_once_left(folder: str) -> None:
    """On Windows a worker inherits no pipe, but its working folder cannot be removed."""
    deadline = time.monotonic() + _SECONDS
    while os.path.exists(folder) and time.monotonic() < deadline:
        try:
            os.rmdir(folder)
        except PermissionError:
            time.sleep(0.05)


def mcp_round_trip(engine: Engine) -> Iterator[Finding]:
    import anyio
    from mcp import Client, StdioServerParameters

    async def remember_and_recall(scratch: _Scratch) -> str:
        python, *arguments = [*python_running("rainman"), "serve"]
        env = scratch.env | {"RAINMAN_PROJECT": str(scratch.project)}
        server = StdioServerParameters(command=python, args=arguments, env=env)
        with anyio.fail_after(_SECONDS):
            async with Client(server) as client:
                await client.call_tool("remember", {"content": _RULE})
                return str((await client.call_tool("recall", {"query": "migrations"})).content)

    with _scratch() as scratch:
        answer = anyio.run(remember_and_recall, scratch)
    if _RULE in answer:
        yield passed("the server recalled what it had remembered")
    else:
        yield failure(f"the server did not recall what it was told: {answer[:200]}", REINSTALL)
