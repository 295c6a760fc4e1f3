"""`rainman remote` and `rainman sync`, and the sync that hooks start."""

import json
import os
import shlex

import pytest
from filelock import FileLock

from rainman.doctor.connections import remotes
from rainman.doctor.stores import indexes
from rainman_core.memory import Memory
from rainman_core.project import notices
from rainman_core.project.project import Project
from rainman_core.sync.address import parse_address, workspace_name
from rainman_core.sync.syncing import sync_in_background
from rainman_core.system.errors import InvalidInput
from support.hooks import configure, payload_for, run_hook
from support.processes import settle, wait_until
from support.projects import git


def test_from_adding_a_remote_to_removing_it(cli, engine, device, place):
    assert "no memory leaves" in cli("remote", "show").out
    assert cli("sync").code == 1
    assert (
        f"rainman remote add {shlex.quote(str(place))} shop"
        in cli("remote", "add", place, "Shop").err
    )
    cli("add", "--layer", "project", "Refunds go through the ledger")
    assert "push 1" in cli("sync", "--dry-run").out and os.listdir(place.url) == []
    assert cli("sync").out == "Synced [team]: pulled 0, pushed 1, deleted 0\n"
    (shown,) = json.loads(cli("remote", "show", "--format", "json").out)
    assert (shown["workspace"], shown["failure"]) == ("shop", None) and shown["synced_at"]
    teammate = device("teammate").join(place, "team")
    teammate.add("Prices include tax in Europe")
    teammate.sync()
    assert json.loads(cli("sync", "--format", "json").out)[0]["pulled"] == 1
    assert any("agrees with the JSON (2 stored)" in str(found) for found in indexes(engine))
    assert "first run `rainman remote remove`" in cli("remote", "add", f"{place}2").err
    assert cli("remote", "remove").code == 0 and cli("sync").code == 1


@pytest.mark.parametrize(
    "arguments",
    [
        ["https://dev:opensesame@example.com/shop.git"],
        ["https://" + "opensesame" * 4 + "@example.com/shop.git"],
        ["dev:opensesame@example.com:shop.git"],
        ["az://box/path?sig=opensesame"],
        ["s3://box", "--token", "opensesame"],
    ],
)
def test_a_credential_is_not_taken_or_repeated(cli, arguments):
    done = cli("remote", "add", *arguments)
    assert done.code == 1 and "credential" in done.err and "opensesame" not in done.err


def test_an_agent_cannot_choose_where_memories_go(cli, place, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_CHILD_SESSION", "1")
    assert "only the user" in cli("remote", "add", place, "--personal").err


@pytest.mark.parametrize(
    ("url", "kind", "workspace"),
    [
        ("origin", "git", "dev-shop"),
        ("upstream", "git", "acme-shop"),
        ("git@example.com:acme/memories.git", "git", "dev-shop"),
        ("S3://box/memories/", "s3", "dev-shop"),
        ("https://acme.blob.core.windows.net/box", "azure", "dev-shop"),
        ("gs://box", "gcs", "dev-shop"),
        ("../share", "folder", "dev-shop"),
    ],
)
def test_a_url_gives_its_kind_and_clones_meet_in_one_workspace(
    repo, monkeypatch, url, kind, workspace
):
    monkeypatch.chdir(repo)
    with open(repo / ".git" / "config", "a") as config:
        config.write('[remote "origin"]\nurl = https://dev:opensesame@example.com/dev/shop.git\n')
        config.write('[remote "upstream"]\nurl = git@example.com:acme/shop\n')
    address = parse_address(url, Project(repo))
    assert (address.kind, workspace_name(None, address, Project(repo))) == (kind, workspace)
    assert "opensesame" not in address.url


@pytest.mark.parametrize("url", ["ext::sh -c true", "--upload-pack=true", "ftp://box", "notes", ""])
def test_what_is_no_safe_remote_is_refused(repo, monkeypatch, url):
    monkeypatch.chdir(repo)
    with pytest.raises(InvalidInput):
        parse_address(url, Project(repo))


def test_personal_memories_are_not_put_where_the_team_reads(cli, repo, place):
    git(repo, "remote", "add", "origin", "git@example.com:acme/shop.git")
    cli("remote", "add", place)
    for url in ("https://example.com/acme/shop", place):
        assert "the team could read" in cli("remote", "add", url, "--personal").err


def test_two_projects_do_not_fall_into_one_workspace(cli, place, tmp_path, monkeypatch):
    cli("remote", "add", place)
    (tmp_path / "blog").mkdir()
    monkeypatch.chdir(tmp_path / "blog")
    assert "a name of its own" in cli("remote", "add", place).err


def test_sessions_sync_in_the_background_and_no_hook_waits(cli, engine, device, place, home):
    cli("remote", "add", place, "shop", "--personal")
    desktop = device("desktop").join(place)
    desktop.add("Refunds go through the ledger")
    desktop.sync()
    configure(engine)
    engine.add(Memory("Prices include tax in Europe"))
    with FileLock(f"{place}/personal/projects/shop/head.json.lock"):  # so the push cannot end
        run_hook(engine.project.root, payload_for(engine.project.root, "SessionStart"))
        wait_until(lambda: engine.recall("refunds ledger", track=False))
        assert desktop.sync().pulled == 0
    settle(home)
    assert desktop.sync().pulled == 1


def test_a_background_failure_is_told_once(cli, engine, place):
    cli("remote", "add", place)
    os.rmdir(place.url)
    for _ in range(2):
        sync_in_background(engine)
    (notice,) = notices.take(engine.env)
    assert "offline" in notice and "Failed:" in cli("remote", "show").out
    assert [finding.status for finding in remotes(engine)] == ["warn"]
