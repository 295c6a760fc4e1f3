"""Whichever way a secret comes in, no file that Rainman writes holds it."""

import json
import os
from pathlib import Path

import pytest

from rainman import Rainman
from rainman_core.lifecycle.importing import import_records
from rainman_ingest.repository.refresh import ingest
from rainman_mcp.server import build
from support.fake_secrets import Maker, fake_secrets
from support.hooks import fire
from support.mcp_client import connect
from support.projects import files_holding, git
from support.transcript import Transcript

SECRETS = fake_secrets(11)
KEY_URL_AND_PEM = [secret for secret in SECRETS if secret.name in ("anthropic", "url", "pem-rsa")]
HARMLESS = (
    "Commit 3f2a9c1d8e7b6a5f4e3d2c1b0a9f8e7d6c5b4a39 for 123e4567-e89b-12d3-a456-426614174000 "
    "changed src/auth/password_reset.py: the password must be hashed before it is stored"
)


def leaks(repo, said=""):
    folders = (Path(os.environ["RAINMAN_HOME"]), repo / ".rainman")
    written = [path.read_bytes() for top in folders for path in top.rglob("*") if path.is_file()]
    everything = b"\n".join([*written, said.encode()]).lower()
    return [secret.name for secret in SECRETS if secret.value.lower().encode() in everything]


def test_through_prompts_commands_and_output(engine, repo, tmp_path):
    session = Transcript(engine.project.root)
    for n, secret in enumerate(SECRETS):
        session.user(f"Remember that service {n} is reached with {secret.text}\nDon't rotate it.")
        session.bash(f"./deploy.sh {n} {secret.text}", f"RuntimeError: bad {secret.text}", 1)
        session.edit(f"src/service{n}.py", "old", secret.text)
        session.bash(f"./deploy.sh {n} {secret.text}", "ok")
        session.reply(f"The root cause was that service {n} had an outdated {secret.text}")
    path = str(session.write(tmp_path / "s1.jsonl"))
    unread = fire(engine, "SessionStart", source="compact", transcript_path=path).context
    fire(engine, "SessionEnd", transcript_path=path)
    read = fire(engine, "SessionStart", source="compact", transcript_path=path).context
    assert "deploy.sh" in unread and len(list(engine.select())) >= len(SECRETS)
    assert leaks(repo, unread + read) == []


def test_through_payloads_where_there_is_no_transcript(engine, repo):
    for secret in SECRETS[::6]:
        fire(engine, "UserPromptSubmit", prompt=f"Always sign in with {secret.text}")
        failure = {"tool_input": {"command": f"make {secret.text}"}, "error": secret.text}
        fire(engine, "PostToolUseFailure", tool_name="Bash", **failure)
    assert any("[REDACTED]" in memory.content for memory in engine.select())
    assert leaks(repo) == []


def test_through_the_mcp_server(repo, monkeypatch):
    monkeypatch.chdir(repo)
    with connect(build()) as server:
        said = [
            server.text("remember", content=f"Sign in with {secret.text}", tags=[secret.text])
            for secret in KEY_URL_AND_PEM
        ]
        server("recall", query=SECRETS[0].text, error=SECRETS[1].text)
        said.append(server.text("recall", query="sign in", limit=50))
    assert "[REDACTED]" in said[-1] and leaks(repo, "\n".join(said)) == []


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_through_add_import_and_commits_in_every_field(engine, repo, tmp_path):
    memory = Rainman(repo)
    for n, secret in enumerate(SECRETS):
        layer = ("local", "global", "project")[n % 3]
        padding = "word " * 996 if n % 4 == 0 else ""  # the cut falls inside the secret
        memory.add(f"{padding}Note {n}: {secret.text}", tags=[secret.text], layer=layer)
    records = [
        dict.fromkeys(("id", "title", "author", "source", "extra"), secret.text)
        | {"content": f"Imported {secret.text}", "metadata": {secret.text: [secret.text]}}
        for secret in SECRETS
    ]
    (tmp_path / "in.json").write_text(json.dumps(records))
    with (tmp_path / "in.json").open("rb") as stream:
        assert import_records(engine, stream).stored == len(SECRETS)
    paragraphs = [f"-m{secret.text}" for secret in KEY_URL_AND_PEM + SECRETS[1:20]]
    git(repo, "commit", "--allow-empty", "-m", "Fix login", *paragraphs)
    assert ingest(engine, "git", limit=5, depth=1).written
    assert leaks(repo) == []
    assert memory.add(HARMLESS).content == HARMLESS


def test_a_value_known_to_be_secret_is_masked_wherever_the_session_shows_it(engine, repo, tmp_path):
    value = f"otter{Maker(1).digits(4)}"
    session, path = Transcript(engine.project.root), str(tmp_path / "s1.jsonl")

    def deploy(error):
        session.bash(f"./deploy.sh {value}", f"{error}: no route to {value}", 1).edit("deploy.sh")
        session.bash(f"./deploy.sh {value}", "ok").reply("Deployed.").write(Path(path))

    session.user(f"Never deploy without {value} from now on.")
    deploy("RuntimeError")
    fire(engine, "Stop", transcript_path=path)
    assert files_holding(value)

    session.user(f"By the way, my password is {value}").reply("I see.").write(Path(path))
    unread = fire(engine, "SessionStart", source="compact", transcript_path=path).context
    assert "deploy.sh" in unread and value not in unread
    fire(engine, "Stop", transcript_path=path)
    assert files_holding(value) == []

    session.user("Again, please.")
    deploy("OSError")
    fire(engine, "SessionEnd", transcript_path=path)
    assert files_holding("OSError") and files_holding(value) == []
