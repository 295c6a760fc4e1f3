"""Writes v1-additions/: what was added to the stored formats after v1/. It is never written again.

PYTHONPATH=tests .venv/bin/python tests/frozen/write_additions.py
"""

import json
import os
import shutil
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from write import Device

from support.agent_transcripts import CodexSession, CopilotSession, GeminiSession
from support.frozen import PLACEHOLDER, relocate
from support.projects import make_repository, run_rainman
from support.transcript import Transcript
from support.troubles import GREEN, red

HERE = Path(__file__).resolve().parent
KEPT = ["home/data", "home/config", "remotes", "answers", "sessions"]
WORKED_IN = "/home/dev/shop"  # made up, so that no transcript changes when the fixture moves
NO_TIMEOUT = "pytest: error: unrecognized arguments: --timeout=60"


class Sessions:
    def __init__(self, me, folder):
        self.me, self.folder, self.time = me, folder, time.time() - 36_000

    def start(self, name, prompt):
        self.time += 600
        return Transcript(WORKED_IN, name, self.time).user(prompt)

    def end(self, session, reply="Done."):
        path = session.reply(reply).write(self.folder / f"{session.session_id}.jsonl")
        self.me.hook("SessionEnd", session=session.session_id, transcript_path=str(path))


def variables(me, **values):
    return patch.dict(me.env, values)


def run_commands(sessions):
    for name in ("first", "second"):
        session = sessions.start(name, "Have a look at the cart")
        session.bash("pytest --timeout=60 tests", NO_TIMEOUT, 4).bash("pytest tests", GREEN)
        sessions.end(session.bash("python a.py", "zsh: command not found: python", 127))
    session = sessions.start("once", "Have a look at the shop").bash("mypy .", "Success: no issues")
    session.bash("pytest", red(), 1).edit("cart.py", 'row["currency"]', 'row.get("currency")')
    sessions.end(session.bash("pytest", GREEN))


def talk(sessions):
    sessions.end(sessions.start("folder", "In web/, always use pnpm."))
    sessions.end(sessions.start("everywhere", "In all my projects, always use British spelling."))
    sessions.end(sessions.start("phone", "from now on just answer yes or no, im on my phone"))
    sessions.end(sessions.start("order", "Update the changelog before you commit"))
    sessions.end(sessions.start("candidate", "ugh we dont do the fix(...) prefix thing here"))
    note = 'Noted: The invoice templates live in the billing service. ("invoice templates") [fact]'
    sessions.end(sessions.start("fact", "invoice templates went to the billing service"), note)
    session = sessions.start("fees", "The fee is miscalculated for some orders")
    session.reply("`fee()` keeps fractions of a cent. I propose rounding the fee up.")
    session.user("no, our contract rounds down, and only above 100").edit("fees.py")
    sessions.end(session, "The fee is now rounded down, for amounts above 100.")


def use_other_hosts(me, folder):
    writers = {
        "codex": (CodexSession, ".codex/sessions/2026/01/01/rollout-0-codex.jsonl"),
        "copilot": (CopilotSession, ".copilot/session-state/copilot/events.jsonl"),
        "gemini": (GeminiSession, ".gemini/tmp/shop/chats/session-0-gemini.jsonl"),
    }
    for host, (writer, place) in writers.items():
        session = writer(WORKED_IN, host).user(f"Port the {host} importer to the new schema")
        session.edit(f"{host}.py", "v1", "v2").bash("make check", "1 failed", 2).reply("Not yet.")
        path = session.write(folder.parent / place)
        shutil.copy(path, folder / f"{host}.jsonl")
        fields = {"session": host, "transcript_path": str(path)}
        if host != "codex":
            fields["timestamp"] = "2026-01-01T00:00:00Z"
        with variables(me, COPILOT_CLI="1" if host == "copilot" else ""):
            me.hook("AfterAgent" if host == "gemini" else "Stop", **fields)


def work_in_an_inner_repository(me, sessions):
    edited = make_repository(me.folder / "lib") / "tax.py"
    session = sessions.start("inner", "Round the tax in the library").edit(edited)
    call = {"tool_name": "Edit", "tool_input": {"file_path": str(edited), "new_string": "new"}}
    me.hook("PostToolUse", session="inner", **call)
    sessions.end(session)
    (sessions.folder / "inner.jsonl").unlink()  # it names the folder that it was written in


def guard(me):
    rule = ("-c", "convention", "--guard")
    me("guard", me.add("Never skip the hooks", *rule, "git commit --no-verify"))
    me("guard", me.add("Never rewrite what is pushed", "--global", *rule, "git push --force"))
    proposed = me.add("Never throw work away", *rule, "git reset --hard")
    me("guard", proposed, "--off")
    call = {"tool_name": "Bash", "tool_input": {"command": "git commit --no-verify"}}
    assert "deny" in me.hook("PreToolUse", session="guarded", **call).printed


def forget_and_erase(me):
    me.add("The door of the depot opens to heron-osprey-4417 at night")
    doomed = me.add("The night courier is paid in cash")
    with variables(me, CLAUDE_CODE_CHILD_SESSION="1"):  # a user's own sentence would stay anyway
        kept = me.add("Accounting objects that the night courier is paid in cash")
    plain = me.add("The spare van is parked behind the bakery")
    me("sync")
    assert not run_rainman(me.folder, "erase", stdin="heron-osprey-4417", env=me.env).returncode
    me("forget", doomed, "--keep", kept)
    me("forget", plain)


def live(root):
    me = Device(root, "home", "shop", "dev")
    (me.folder / "web").mkdir()
    me("config", "set", "ingest.background", "false")
    me("config", "set", "sync.background", "false")
    key = ("--identity", HERE / "v1" / "age-key.txt")
    me("remote", "add", root / "remotes" / "personal", "--personal", *key)
    sessions = Sessions(me, root / "sessions")
    run_commands(sessions)
    talk(sessions)
    use_other_hosts(me, sessions.folder)
    work_in_an_inner_repository(me, sessions)
    task = sessions.start("task", "Write a duration parser that accepts 90s, 15m and 2h")
    sessions.end(task.edit("duration.py").todos({"Document the units": "pending"}))
    guard(me)
    forget_and_erase(me)
    call = {"tool_name": "Bash", "tool_input": {"command": "pytest"}, "session": "pushed"}
    assert me.hook("PostToolUseFailure", error=f"Exit code 1\n{red()}", **call).context
    me("sync")
    (root / "answers").mkdir()
    for command in ("export", "guard", "status"):
        answer = json.loads(me(command, "--format", "json"))
        text = json.dumps(answer["account"] if command == "status" else answer, indent=1)
        (root / "answers" / f"{command}.json").write_text(f"{text}\n", "utf-8")


def main(target):
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary).resolve()
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(HOME=str(root), PATH=path, GIT_CONFIG_NOSYSTEM="1")
        (root / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
        live(root)
        relocate(root, str(root), PLACEHOLDER)
        for name in KEPT:
            shutil.copytree(root / name, target / name, ignore=shutil.ignore_patterns("*lock"))
    leaks = [p for p in target.rglob("*") if p.is_file() and root.name.encode() in p.read_bytes()]
    assert not leaks, f"these name the folder that they were written in: {leaks}"


if __name__ == "__main__":
    main(HERE / "v1-additions")
