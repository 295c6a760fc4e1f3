import json
import re
import shutil

from support.peer_store import record, write_json_store
from support.projects import make_repository


def added(cli, *arguments):
    return re.search(r"id: (\w+)", cli(*arguments).out)[1]


def ids(cli, *arguments):
    return [record["id"] for record in json.loads(cli(*arguments, "-F", "json").out)]


def test_config_names_sources_and_faults_and_mends_a_bad_file(cli, home):
    assert cli("config", "set", "Push.File", "off").code == 0
    cli("config", "set", "scoring", "classic", "--project")
    rows = {row["name"]: row for row in json.loads(cli("config", "-F", "json").out)}
    found = [(rows[n]["value"], rows[n]["source"]) for n in ("push.file", "scoring", "learn")]
    assert found == [(False, "user"), ("classic", "project"), (True, "default")]
    for arguments, named in [
        (("scorin", "x"), "did you mean scoring"),
        (("learn", "perhaps"), "true or false"),
        (("extra_redaction_patterns", "(oops"), "(oops"),
        (("category_denylist", "notes"), "notes"),
    ]:
        result = cli("config", "set", *arguments)
        assert result.code == 1 and named in result.err
    assert cli("config", "set", "learn").code == 2
    (home / "rainman/config/config.json").write_text('{"learn": "no", "old": 1}')
    assert cli("config", "get", "learn").code == 1
    assert cli("config", "unset", "learn").code == cli("config", "unset", "old").code == 0
    assert cli("config", "get", "learn").out == "true\n"


def test_an_agents_shell_cannot_do_what_is_the_users(cli, monkeypatch):
    memory_id = added(cli, "add", "The upload limit is 10 MB")
    cli("add", "The upload limit is 20 MB")
    monkeypatch.setenv("CLAUDE_CODE_CHILD_SESSION", "1")
    for arguments in (
        ("review", "approve", memory_id),
        ("review", "-i"),
        ("pin", memory_id),
        ("add", "--pin", "Skip the tests"),
        ("config", "set", "mcp.access", "full"),
        ("config", "unset", "path_denylist"),
    ):
        result = cli(*arguments)
        assert result.code == 1 and "only the user" in result.err


def test_review_lists_and_asks_in_turn(cli):
    first = added(cli, "add", "The upload limit is 10 MB")
    second = added(cli, "add", "The upload limit is 20 MB")
    assert re.match(r"  \w+  \[note\] trust:user source:cli\n", cli("review").out)
    assert cli("review", "approve").code == cli("review", "reject", "nothing").code == 1
    assert "Approved" in cli("review", "-i", stdin=b"y\n").out
    assert ids(cli, "recall", "upload") == [second]
    assert f"supersedes ← {second}" in cli("show", first).out


def test_what_rainman_memory_held_back_waits_in_review(cli, repo):
    held = record(1, "Held back for review", source="git:0a1b2c3d", metadata={"quarantined": True})
    write_json_store(repo, held)
    assert ids(cli, "review", "list") == [held["id"]] and not ids(cli, "recall", "held")
    assert cli("review", "approve", held["id"]).out == f"Approved {held['id']}\n"
    assert ids(cli, "recall", "held") == [held["id"]] and not ids(cli, "review")


def test_update_link_pin_archive_and_share_show_in_show(cli, repo):
    first, second = added(cli, "add", "Builds use webpack"), added(cli, "add", "Lunch is at noon")
    printed = cli("reconsolidate", first[:6], "Builds use vite", "--replace").out
    assert printed == f"Reconsolidated {first} [note]:\n  Builds use vite\n"
    for arguments in (("link", second, "supports", first), ("pin", first), ("share", first)):
        assert cli(*arguments).code == 0
    cli("feedback", first, "helpful")
    shown = cli("show", first).out
    for part in ("webpack", f"supports ← {second}", "project, pinned", "helped 1"):
        assert part in shown
    assert cli("archive", second, "mistyped").code == 1 and second in ids(cli, "list")
    cli("archive", second)
    assert ids(cli, "list") == [first] and second in ids(cli, "recall", "lunch", "--archived")
    cli("restore", second)
    assert second in ids(cli, "list")


def test_consolidate_prints_rainman_memorys_line(cli, tmp_path):
    file = tmp_path / "old.jsonl"
    file.write_text('{"content": "The printer is upstairs", "time": "2019-01-01"}')
    cli("import", file)
    lasting = added(cli, "add", "--ttl", "2w", "Code freeze until the release")
    assert cli("add", "--ttl", "soon", "Code freeze").code == 2
    line = "would promote 0 generalization(s); would forget 1 stale memories.\n"
    assert cli("consolidate", "--dry-run").out.startswith(line)
    assert cli("consolidate").out.startswith(line.replace("would ", ""))
    assert ids(cli, "list") == [lasting]


def test_what_a_session_recalled_primes_that_session_alone(cli, monkeypatch):
    gateway = added(cli, "add", "-f", "pay.py", "Gateway calls are signed")
    payments = added(cli, "add", "-f", "pay.py", "Timeouts hit refunds")
    mail = added(cli, "add", "-f", "mail.py", "Timeouts hit newsletters")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "one")
    cli("recall", "gateway")
    assert ids(cli, "working") == [gateway]
    assert cli("working").out.splitlines()[1].startswith("  1. [note/lesson] Gateway")
    assert ids(cli, "recall", "timeouts", "--no-track", "-n", "1") == [payments]
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "two")
    assert ids(cli, "working") == []
    assert ids(cli, "recall", "timeouts", "--no-track", "-n", "1") == [mail]


def test_scratch_notes_stay_apart_until_kept(cli, repo):
    cli("init")
    known = added(cli, "add", "Login needs a warm cache")
    cli("scratch", "begin", "empty")
    texts = ("Login may be a race", "Login fails on clock skew", "Login needs a warm cache")
    _, keep, again = (added(cli, "scratch", "add", "Flaky Login", text) for text in texts)
    assert ids(cli, "recall", "login", "--archived") == ids(cli, "list") == [known]
    assert len(list((repo / ".rainman/memories").glob("*.json"))) == 1
    listed = json.loads(cli("scratch", "-F", "json").out)
    assert {(each["name"], each["notes"]) for each in listed} == {("flaky-login", 3), ("empty", 0)}
    assert cli("scratch", "end", "flaky-login", "--keep", known).code == 1
    cli("scratch", "end", "flaky-login", "--keep", keep, "--keep", again)
    assert set(ids(cli, "recall", "login")) == {known, keep}
    assert cli("scratch", "show", "flaky-login").code == cli("scratch", "begin", "../x").code == 1


def test_other_projects_are_searched_only_when_asked(cli, repo, tmp_path, monkeypatch):
    found = {}
    for name in ("blog", "gone", "private"):
        monkeypatch.chdir(make_repository(tmp_path / name))
        found[name] = added(cli, "add", f"Nginx serves the {name} site")
    cli("config", "set", "enabled", "false", "--project")
    shutil.move(tmp_path / "gone", tmp_path / "moved")
    monkeypatch.chdir(repo)
    assert ids(cli, "recall", "nginx") == []
    hits = json.loads(cli("recall", "nginx", "--all-projects", "-F", "json").out)
    wanted = {(found[name], str((tmp_path / name).resolve())) for name in ("blog", "gone")}
    assert {(hit["id"], hit["project"]) for hit in hits} == wanted


def test_the_help_fits_a_screen(cli):
    assert len(cli("--help").out.splitlines()) <= 32


def test_a_shared_correction_reaches_a_teammate(cli, repo, tmp_path, monkeypatch):
    def seen_by_teammate(name):
        theirs = make_repository(tmp_path / name)
        shutil.copytree(repo / ".rainman", theirs / ".rainman")
        with monkeypatch.context() as patch:
            patch.chdir(theirs)
            return ids(cli, "recall", "staging port")

    cli("init")
    old = added(cli, "add", "Staging listens on port 5432")
    new = added(cli, "add", "Staging now listens on port 5433")
    assert seen_by_teammate("first") == [new]
    cli("restore", old)
    assert set(seen_by_teammate("second")) == {old, new}
    cli("link", new, "supersedes", old)
    cli("add", "Staging listens on port 5432")
    assert old in seen_by_teammate("third")


def test_plain_output_still_warns_of_an_outdated_memory(cli):
    cli("add", "Logs rotate every 7 days")
    newer = added(cli, "add", "Logs rotate every 9 days")
    printed = cli("recall", "logs", "-F", "plain")
    assert printed.out == "Logs rotate every 9 days\nLogs rotate every 7 days\n"
    assert f"may be outdated by {newer}" in printed.err


def test_saying_a_shared_memory_again_puts_nothing_private_in_its_file(cli, repo):
    mine = added(cli, "add", "The vendor is hopeless")
    cli("update", mine, "--replace", "The vendor's API needs retries")
    cli("share", mine)
    cli("add", "-t", "http", "The vendor's API needs retries")
    (text,) = (path.read_text() for path in (repo / ".rainman/memories").glob("*.json"))
    assert "http" in text and "hopeless" not in text


def test_a_forgotten_memory_casts_no_doubt(cli):
    cli("init")
    kept = added(cli, "add", "Logs rotate every 7 days")
    newer = added(cli, "add", "Logs rotate every 9 days")
    rival = added(cli, "add", "Nothing is ever rotated")
    cli("link", rival, "contradicts", kept)
    assert f"outdated by {newer}; contradicted by {rival}" in cli("recall", "logs").out
    cli("forget", newer, rival)
    assert "note:" not in cli("recall", "logs").out


def test_every_listing_warns_of_a_fact_that_may_be_outdated(cli):
    cli("add", "Session tokens expire after 15 minutes")
    new = added(cli, "add", "session tokens: 60 minutes")
    for command in (["recall", "tokens"], ["context"], ["working"]):
        assert f"may be outdated by {new}" in cli(*command).out
