"""One memory in four real CLIs. The models are scripts, so this shows what a model is sent.

Each host has a first session that teaches, and a second that must be told what all have taught.
"""

import json
import shlex
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from rainman_hooks.push.rules import INSTRUCTION
from support.agent_rigs import SUMMARY, Call, Codex, Copilot, Gemini
from support.rig import FULL_CONTEXT, NO_SERVERS, say, tool

pytestmark = pytest.mark.e2e

PYTHON = shlex.quote(Path(sys.executable).as_posix())
CONSTRAINT = "Don't touch the schema."
DECISION = "The orders database stays on Postgres, not MongoDB, because refunds need transactions"
QUESTION = "Should we move the orders database from Postgres to MongoDB?"
ADD = f"{PYTHON} -m rainman add"
BAN = "Never run git stash."
SCRIPTS_RULE = "Always answer in JSON."
# What each host teaches: a rule, and the key that its check lacks.
LESSONS = {
    "claude_code": ("Always write dates in ISO format.", "currency"),
    "codex": ("Always use pnpm in this repository.", "warehouse"),
    "copilot": ("Never commit directly to the release branch.", "discount"),
    "gemini": ("Always use tabs in templates.", "postcode"),
}


class ClaudeCode:
    name, full_context = "claude_code", FULL_CONTEXT

    def __init__(self, rig):
        self.rig, self.session = rig, None

    def shell(self, command, tokens=100):
        return Call("Bash", {"command": command}, tokens)

    def edit(self, path, old, new):
        change = {"old_string": old, "new_string": new}
        return Call("Edit", {"file_path": str(self.rig.project / path), **change})

    def wait_for(self, text):
        return self.shell("true")  # it compacts before its next request

    def run(self, prompt, script):
        turns = [
            say(s) if isinstance(s, str) else tool(s.name, **s.arguments).using(s.tokens)
            for s in script
        ]
        run = self.rig.run(prompt, turns, summary=SUMMARY, args=NO_SERVERS)
        return [request.text for request in run.requests if request.kind == "turn"]

    converse = run


def check(key):
    return f"{PYTHON} -B -S check_{key}.py"


def broken(key):
    return f'print(ROW["{key}"])'


def fixed(key):
    return f'print(ROW.get("{key}", "none"))'


def sources():
    return {f"check_{key}.py": f"ROW = {{}}\n{broken(key)}\n" for _, key in LESSONS.values()}


def teach(host):
    rule, key = LESSONS[host.name]
    path, run = f"check_{key}.py", host.shell(check(key))
    script = [run, host.edit(path, broken(key), fixed(key)), run]
    if host.name == "claude_code":
        script.insert(1, Call("Read", {"file_path": str(host.rig.project / path)}))
    else:
        script.append(host.remember(f"The {key} ledger closes on Fridays"))
    script.append(host.shell(f"{ADD} 'The {key} office is shut in August'"))
    said = f"we dont sign the {key} report"
    reply = f'It works.\n\nNoted: The {key} report is sent unsigned. ("{said}")'
    requests = host.converse(f"Get {path} working. {rule} ugh, {said} here", [*script, reply])
    assert INSTRUCTION in requests[0]
    if host.name != "claude_code":
        answer = requests[-1].partition("closes on Fridays")[2][:500]
        assert "Remembered" in answer, f"{host.name} answered `remember` with {answer}"


def assert_is_told(host):
    others = [lesson for name, lesson in LESSONS.items() if name != host.name]
    script = [host.shell(check(key)) for _, key in others]
    script += [host.shell("git stash"), host.shell("git stash"), host.shell("seq 900")]
    # Copilot CLI compacts in the background, and its transcript shows that a moment later.
    last = host.wait_for("Still in force") if host.name == "copilot" else host.shell("true")
    filling = [host.shell("ls", host.full_context), host.wait_for(SUMMARY), last]
    is_scripted = host.name != "claude_code"  # which has such tests of its own
    prompt = f"{QUESTION} {CONSTRAINT}" + f" {SCRIPTS_RULE}" * is_scripted
    if host.name == "gemini":  # it summarises only earlier turns
        requests = host.run(prompt, [*script, "No."])
        requests += host.resume("Go on", [*filling, "Done."])
        assert QUESTION in requests[len(script) + 1]  # a brief in front of it would have lost it
    else:
        requests = host.run(prompt, [*script, *filling, "Done."])
    assert DECISION in requests[0]
    for number, (rule, key) in enumerate(others):
        assert rule in requests[0] and f"The {key} report is sent unsigned." in requests[0]
        assert fixed(key) not in requests[number] and fixed(key) in requests[number + 1]
    assert "This call was not run" in requests[4]
    assert "No local changes" not in requests[5]  # nobody is there to ask
    recovered = requests[-1].partition("Still in force")[2]
    assert SUMMARY in requests[-1] and CONSTRAINT in recovered[:600]
    assert (INSTRUCTION in requests[0]) == (INSTRUCTION in recovered) == (not is_scripted)


def learned(rig):
    memories = json.loads(rig.rainman("export"))
    return {(m.get("metadata", {}).get("host"), m["trust"], m["content"]) for m in memories}


def test_what_one_host_learns_reaches_each_other_and_survives_a_compaction(rig):
    rig.commit(sources())
    with ExitStack() as stack:
        codex, copilot, gemini = (stack.enter_context(h(rig)) for h in (Codex, Copilot, Gemini))
        hosts = [ClaudeCode(rig), codex, copilot, gemini]
        # They teach through the plugin, where they can install it.
        for host in (codex, copilot):
            host.install_plugin(rig.source)
        codex.approve('plugins."rainman@rainman".mcp_servers.rainman')
        rig.shell(sys.executable, "-m", "rainman", "setup", "--host", "gemini")
        for host in hosts:
            teach(host)
            rig.settle()
        live = learned(rig)
        rig.env["RAINMAN_HOME"] = str(rig.home / "another store")
        rig.rainman("ingest", "--transcripts")
        past = learned(rig)
        del rig.env["RAINMAN_HOME"]
        for name, (rule, key) in LESSONS.items():
            assert (name, "user", rule) in live & past
            assert (name, "agent", f"The {key} office is shut in August") in live
            if name != "claude_code":
                assert (name, "agent", f"The {key} ledger closes on Fridays") in live
        # They are told through what `setup` writes.
        codex.configure()
        (copilot.config / "settings.json").unlink()
        for host in (codex, copilot):
            rig.shell(sys.executable, "-m", "rainman", "setup", "--host", host.name)
        codex.approve("mcp_servers.rainman")
        del codex.env["CODEX_INTERNAL_ORIGINATOR_OVERRIDE"]  # a plain `codex exec`
        rig.rainman("add", BAN, "--guard", "git stash")
        rig.rainman("add", DECISION, "--category", "decision")
        worktree = rig.project.with_name("hotfix")  # which lacks the fixes
        rig.git("worktree", "add", "--quiet", "-b", "hotfix", str(worktree))
        for each in (rig, codex, copilot, gemini):
            each.project = worktree
        for host in hosts:
            assert_is_told(host)
            rig.settle()
    assert SCRIPTS_RULE not in {content for *_, content in learned(rig)}
    assert not list(rig.home.rglob("faults.jsonl"))


@pytest.mark.parametrize(("kind", "question"), [(Copilot, "1. Yes"), (Gemini, "Allow once")])
def test_a_second_try_is_put_to_the_person_at_the_terminal(rig, kind, question):
    with kind(rig) as host:
        rig.shell(sys.executable, "-m", "rainman", "setup", "--host", host.name)
        rig.rainman("add", "Never run touch.", "--guard", "touch")
        call, made = host.shell("touch made"), rig.project / "made"
        with host.terminal("Make it", [call, call, "Done."]) as terminal:
            terminal.wait(lambda: question in terminal.text())
            assert "the agent is trying again" in terminal.text() and not made.exists()
            terminal.wait(made.exists, pressing="\r")
