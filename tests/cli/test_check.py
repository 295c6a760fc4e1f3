"""`rainman check`, as CI and pre-commit run it."""

import json
import sys

import pytest

from support.fake_secrets import fake_secrets
from support.memories import note
from support.projects import git


def write(repo, name, data):
    path = repo / ".rainman" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())
    return path


def found(cli, *paths):
    done = cli("check", "--format", "json", *paths)
    return done.code, [(each["path"].split("/")[-1], each["code"]) for each in json.loads(done.out)]


def test_what_rainman_wrote_and_what_was_saved_by_hand_pass(cli, engine, repo):
    assert found(cli) == (0, [])
    (repo / "pay.py").write_text("def charge(cents): ...\n")
    for secret in fake_secrets(1)[:5]:
        note(engine, f"Deploy with {secret.text}", layer="project", file_refs=["pay.py"])
    write(repo, "memories/Hand.JSON", '\ufeff{\r\n"Content": "Café hours vary"}\r\n'.encode())
    assert found(cli) == (0, [])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'<<<<<<< HEAD\n{"content": "Ours"}\n=======\n>>>>>>> side\n', "conflict markers"),
        (b'{"content": "A comma too many",}', "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        ({"text": "The wrong field"}, "no content"),
        ({"content": "Hi"}, "at least 5 characters"),
        ({"content": "An odd state", "state": "gone"}, "unknown state"),
        ({"content": "A copied file", "id": "good"}, "good.json has the same id"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_memory_fails_with_its_cause(cli, repo, data, cause):
    write(repo, "memories/good.json", {"content": "Nothing wrong here"})
    done = cli("check", write(repo, "memories/bad.json", data))
    assert done.code == 1
    assert done.out.startswith(".rainman/memories/bad.json: error: ") and cause in done.out


def test_a_secret_in_any_field_fails_and_is_never_printed(cli, repo):
    secrets = fake_secrets(1)
    fields = ["content", "title", "author", "timestamp", "category", "anything"]
    for number, secret in enumerate(secrets):
        record = {"content": "Plain words", fields[number % len(fields)]: secret.text}
        write(repo, f"memories/{number}.json", record)
    repeated = f'{{"content": {json.dumps(secrets[0].text)}, "content": "Plain words"}}'
    write(repo, "memories/repeated.json", repeated.encode())
    write(repo, "memories/private.json", {"content": "Plain words <private>and mine</private>"})
    code, findings = found(cli)
    assert (code, [kind for _, kind in findings]) == (1, ["secret"] * (len(secrets) + 2))
    done = cli("check")
    assert not [secret.name for secret in secrets if secret.value[-12:] in done.out + done.err]


def test_the_repositorys_settings_are_checked_and_applied(cli, repo):
    write(repo, "memories/a.json", {"content": "Ask about ticket CASE-123456"})
    write(repo, "config.json", {"extra_redaction_patterns": [r"CASE-\d{6}"], "lern": False})
    assert found(cli) == (1, [("config.json", "ignored"), ("a.json", "secret")])
    for settings in ({"learn": "no"}, {"extra_redaction_patterns": ["("]}):
        write(repo, "config.json", settings)
        assert found(cli) == (1, [("config.json", "malformed")])


def test_stale_citations_and_what_is_not_read_only_warn(cli, engine, repo):
    (repo / "pay.py").write_text("def charge(cents): ...\n")
    stale = note(engine, "Charges are in cents", layer="project", file_refs=["pay.py"])
    (repo / "pay.py").unlink()
    write(repo, "memories/typo.json", {"content": "Use pnpm", "category": "convension"})
    write(repo, "memories/words.md", b"Use pnpm")
    expected = [(f"{stale.id}.json", "stale"), ("typo.json", "ignored"), ("words.md", "ignored")]
    assert found(cli) == (0, expected)


def test_only_the_named_files_are_checked(cli, repo):
    write(repo, "memories/bad.json", b"{")
    write(repo, "memories/good.json", {"content": "Nothing wrong here"})
    assert found(cli, ".rainman/memories/good.json") == (0, [])
    assert cli("check", "missing.json").code == 2


@pytest.mark.skipif(sys.platform == "win32", reason="symbolic links need privileges")
def test_a_symbolic_link_fails(cli, repo):
    target = write(repo, "memories/a.json", {"content": "Nothing wrong here"})
    target.with_name("b.json").symlink_to(target)
    assert found(cli) == (1, [("b.json", "malformed")])


def test_it_needs_no_home_and_writes_nothing(cli, repo, home, monkeypatch):
    write(repo, "memories/a.json", {"content": "Nothing wrong here"})
    write(repo, "memories.json", [{"id": "old", "content": "Left by rainman-memory"}])
    git(repo, "remote", "add", "origin", "https://example.com/shop.git")
    before = sorted([*repo.rglob("*"), *home.rglob("*")])
    assert found(cli) == (0, [])
    assert sorted([*repo.rglob("*"), *home.rglob("*")]) == before
    monkeypatch.setenv("RAINMAN_HOME", str(home / ".gitconfig" / "below-a-file"))
    assert found(cli) == (0, [])
