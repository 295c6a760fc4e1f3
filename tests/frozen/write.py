"""Writes a fixture of every stored format, through the real command and hook processes.

    PYTHONPATH=tests .venv/bin/python tests/frozen/write.py tests/frozen/v2

A released fixture is never written again: a new format version gets a new folder. The age key in
it is made for the fixture, and guards nothing else.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pyrage

from support.frozen import ORIGIN, PLACEHOLDER, relocate
from support.hooks import payload_for, run_hook
from support.projects import git, make_repository, run_rainman
from support.transcript import Transcript

KEPT = ["home/data", "home/config", "shop/.rainman", "remotes", "answers"]
KEPT_FILES = ["shop/pay.py", "session.jsonl", "age-key.txt"]


class Device:
    def __init__(self, root, home, clone, author):
        self.env = {"RAINMAN_HOME": str(root / home), "RAINMAN_FOREGROUND": "1"}
        self.env["RAINMAN_AUTHOR"] = author
        self.folder = make_repository(root / clone)
        git(self.folder, "remote", "add", "origin", ORIGIN)

    def __call__(self, *arguments):
        done = run_rainman(self.folder, *arguments, env=self.env)
        assert done.returncode == 0, (arguments, done.stderr)
        return done.stdout

    def add(self, text, *options):
        return json.loads(self("add", text, "--format", "json", *options))["id"]

    def hook(self, event, **fields):
        return run_hook(self.folder, payload_for(self.folder, event, **fields), self.env)


def work_a_session(me, path):
    session = Transcript(session_id="s1")
    session.user("Fix the cart. Always use pnpm here. Don't commit until I have seen the diff.")
    session.bash("npm install", 'npm error Unsupported URL Type "workspace:": workspace:*', 1)
    session.bash("pnpm install", "Done in 2.1s").edit("pay.py", "float", "int")
    session.reply("The root cause was that charge() took floats. It now takes whole cents.")
    session.user("From now on, write release notes in French.").reply("Understood.").compact()
    fields = {"transcript_path": str(session.write(path))}
    me.hook("Stop", **fields)
    assert me.hook("SessionStart", source="compact", **fields).context


def settle_in(me, root):
    (me.folder / "pay.py").write_text('"""Charges a card."""\n\n\ndef charge(cents): ...\n')
    git(me.folder, "add", "-A")
    git(me.folder, "commit", "-qm", "Charge in cents, because floats drift")
    me("config", "set", "ingest.background", "false")
    me("config", "set", "sync.background", "false")
    me("config", "set", "path_denylist", "vendor/", "--project")
    me("pause", "--project")
    me("resume")
    me("ingest")
    work_a_session(me, root / "session.jsonl")
    me("init")
    (me.folder / ".rainman" / "config.json").write_text('{"push.file": false}\n')
    me("remote", "add", root / "remotes" / "plain")
    (root / "age-key.txt").write_text(f"{pyrage.x25519.Identity.generate()}\n")
    key = ("--identity", root / "age-key.txt")
    me("remote", "add", root / "remotes" / "encrypted", "--personal", *key)


def remember_and_forget(me):
    local = ("--layer", "local")
    me.add("Answer in British English", "--global", "-c", "convention")
    doomed = [me.add("The old VPN is called Heron", "--global"), me.add("Ask Ops about Osprey")]
    old = me.add("Staging listens on port 5432", *local)
    me("link", me.add("Die Bühne hört auf 5433 🎭", "-t", "staging", *local), "supersedes", old)
    revised = me.add("Retries need an idempotency key", "-c", "solution", "-f", "pay.py", *local)
    me("update", revised, "Use the order id")
    me("feedback", revised, "helpful")
    me("archive", me.add("The sale runs for ever", "--ttl", "200y", *local))
    me("scratch", "add", "flaky-login", "Only fails when the cache is cold")
    me("sync")
    rules = json.loads(me("list", "-c", "convention", "--format", "json"))
    me("forget", *doomed, *(rule["id"] for rule in rules if "French" in rule["content"]))


def share(me):
    """After `forget`, which rewrites the journals, so that every sort of entry is left in them."""
    moved = me.add("Money is in cents", "-c", "convention", "-f", "pay.py", "--layer", "local")
    twin = me.add("Refunds go through the ledger", "--layer", "local")
    me.add("Refunds go through the ledger", "--layer", "project")
    me("share", moved, twin)
    me("pin", moved)
    me("consolidate")


def live(root):
    me = Device(root, "home", "shop", "dev")
    teammate = Device(root, "other-home", "other-shop", "teammate")
    settle_in(me, root)
    remember_and_forget(me)
    share(me)
    teammate("remote", "add", root / "remotes" / "plain")
    teammate.add("Invoices are numbered without gaps", "--layer", "project")
    teammate("sync")
    me("sync")
    teammate.add("Deploys stop on Fridays", "--layer", "project")  # waits on the remote
    teammate("sync")
    me("recall", "idempotency key")  # these two wait in the use logs
    me("recall", "British English")
    (root / "answers").mkdir()
    for command in ("export", "log"):
        text = me(command, "--format", "json")
        (root / "answers" / f"{command}.json").write_text(text, "utf-8")
    shutil.copy(me.folder / ".git" / "rainman-id", root / "answers")


def main(target):
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary).resolve()
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(HOME=str(root), PATH=path, GIT_CONFIG_NOSYSTEM="1")
        (root / ".gitconfig").write_text(
            "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n"
        )
        live(root)
        relocate(root, str(root), PLACEHOLDER)
        target.mkdir()
        for name in KEPT:
            shutil.copytree(root / name, target / name, ignore=shutil.ignore_patterns("*lock"))
        for name in KEPT_FILES:
            shutil.copy(root / name, target / name)
    leaks = [p for p in target.rglob("*") if p.is_file() and root.name.encode() in p.read_bytes()]
    assert not leaks, f"these name the folder that they were written in: {leaks}"


if __name__ == "__main__":
    main(Path(sys.argv[1]))
