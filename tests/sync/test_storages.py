"""Each kind of remote, against the real thing."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from rainman_core.sync.credentials import open_bucket
from rainman_core.system.errors import Offline, SyncError
from support import servers
from support.devices import all_texts
from support.git_host import git_host
from support.projects import files_holding, git, make_repository

every_kind = pytest.mark.parametrize("place", ["folder", "git", "s3", "azure"], indirect=True)
in_a_bucket = pytest.mark.parametrize("place", ["s3", "azure"], indirect=True)


@every_kind
def test_adds_edits_and_forgetting_cross_any_remote(mine, place):
    laptop, desktop = mine
    kept = laptop.add("Invoices are numbered per shop")
    doomed = laptop.add("The quokka ledger is reconciled by hand")
    laptop.sync()
    assert desktop.sync().pulled == 2
    laptop.edit(kept, "Invoices are numbered per country")
    desktop.edit(kept, "Invoices are numbered per year")
    assert b"quokka" in place.contents()
    desktop.forget(doomed)
    for each in (laptop, desktop, laptop):
        each.sync()
    assert laptop.texts() == desktop.texts() == ["Invoices are numbered per year"]
    assert "Invoices are numbered per country" in all_texts(laptop.memories()[kept])
    assert b"quokka" not in place.contents()
    assert files_holding("quokka", laptop.home, desktop.home) == []


@every_kind
def test_of_writers_that_read_the_same_head_only_one_replaces_it(place):
    def publish(number):
        storage = place.storage()
        storage.read_head()
        all_have_read.wait()
        return storage.publish(f"{round_name} {number}".encode(), {}, [])

    if place.kind == "folder":
        os.mkdir(place.url)
    all_have_read = threading.Barrier(3, timeout=60)
    for round_name in ("created", "replaced"):
        with ThreadPoolExecutor(3) as pool:
            won = list(pool.map(publish, range(3)))
        assert sorted(won) == [False, False, True]
        assert place.storage().read_head() == f"{round_name} {won.index(True)}".encode()


@pytest.mark.parametrize("place", ["git"], indirect=True)
def test_a_git_remote_touches_no_branch_index_or_file_of_the_users(device, place, monkeypatch):
    first = device("first")
    make_repository(first.repo)
    git(first.repo, "remote", "add", "origin", place)
    git(first.repo, "push", "-q", "origin", "main")
    first.join("origin", "team").add("Refunds go through the ledger")
    git(first.repo, "add", ".")
    before = {p: p.read_bytes() for p in first.repo.rglob("*") if p.is_file()}
    with monkeypatch.context() as in_a_git_hook:
        in_a_git_hook.setenv("GIT_INDEX_FILE", str(first.repo / ".git" / "index"))
        in_a_git_hook.setenv("GIT_OBJECT_DIRECTORY", str(first.repo / ".git" / "objects"))
        assert first.sync().pushed == 1
    assert {p: p.read_bytes() for p in first.repo.rglob("*") if p.is_file()} == before
    refs = git(place.url, "for-each-ref", "--format=%(refname)").split()
    assert refs == ["refs/heads/main", "refs/rainman/team/shop"]
    git(place.url, "fsck", "--strict")


@pytest.mark.parametrize("place", ["git"], indirect=True)
def test_a_git_cache_that_a_kill_left_locked_is_made_again(team):
    first, second = team
    first.add("Refunds go through the ledger")
    for each in team:
        each.sync()
    first.add("Prices include tax in Europe")
    first.sync()
    for mirror in second.home.glob("cache/sync/*"):
        (mirror / "shallow.lock").touch()
    assert second.sync().pulled == 1


@pytest.mark.parametrize("place", ["git"], indirect=True)
def test_a_git_host_is_reached_with_gits_own_credentials(device, place, home):
    with git_host(place.url, "dev", "opensesame") as url:
        first, second = device("first").join(url, "team"), device("second")
        make_repository(second.repo)
        second.join(url, "team")
        first.add("Refunds go through the ledger")
        with pytest.raises(SyncError, match="could not read Username"):
            first.sync()
        (home / ".git-credentials").write_text(url.replace("://", "://dev:opensesame@") + "\n")
        git(home, "config", "--global", "credential.helper", "store")
        first.sync()
        git(home, "config", "--global", "--unset", "credential.helper")
        git(second.repo, "config", "credential.helper", "store")
        assert second.sync().pulled == 1
    assert files_holding("opensesame", first.home, first.repo) == []


@pytest.mark.parametrize("kind", ["folder", "git", "s3", "azure"])
def test_offline_it_says_so_and_loses_nothing(device, tmp_path, monkeypatch, kind):
    if kind == "git":
        git(tmp_path, "--version")  # which skips the test where there is none
    (port,) = servers.free_ports(1)
    urls = {"folder": tmp_path / "share", "git": f"http://127.0.0.1:{port}/shop.git"}
    if kind not in urls:
        for name, value in servers.client_environment(kind, port).items():
            monkeypatch.setenv(name, value)
    laptop = device("laptop").join(urls.get(kind, f"{kind}://{servers.BUCKET}"))
    if kind == "folder":
        urls["folder"].rmdir()
    laptop.add("Refunds go through the ledger")
    with pytest.raises(Offline, match="Nothing is lost"):
        laptop.sync()
    assert laptop.texts() == ["Refunds go through the ledger"]
    if kind == "folder":
        urls["folder"].mkdir()
        assert laptop.sync().pushed == 1


@in_a_bucket
def test_a_refused_credential_is_named_and_never_shown_or_stored(mine, place, monkeypatch):
    laptop, _ = mine
    wrong = "d3JvbmctYnV0LXNlY3JldA=="
    for name in ("AWS_SECRET_ACCESS_KEY", "AZURE_STORAGE_CONNECTION_STRING"):
        if name in os.environ:
            value = os.environ[name].replace(servers.AZURE_KEY, wrong)
            monkeypatch.setenv(name, value.replace(servers.S3_SECRET, wrong))
    with pytest.raises(SyncError, match="credentials were refused") as refusal:
        laptop.sync()
    for secret in (wrong, servers.S3_KEY):
        assert secret not in str(refusal.value)
        assert files_holding(secret, laptop.home, laptop.repo) == []


@pytest.mark.parametrize("place", ["s3"], indirect=True)
def test_an_aws_profile_is_used_as_by_the_aws_command(mine, home, monkeypatch):
    laptop, _ = mine
    (home / ".aws").mkdir()
    keys = f"aws_access_key_id = {servers.S3_KEY}\naws_secret_access_key = {servers.S3_SECRET}"
    (home / ".aws" / "credentials").write_text(f"[shop]\n{keys}\n")
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    laptop.add("Refunds go through the ledger")
    with pytest.raises(SyncError, match="no AWS credentials"):
        laptop.sync()
    monkeypatch.setenv("AWS_PROFILE", "shop")
    assert laptop.sync().pushed == 1


@pytest.mark.parametrize(
    "url",
    [
        "az://box",
        "https://acct.blob.core.windows.net/box",
        "abfss://box@acct.dfs.core.windows.net",
    ],
)
def test_every_azure_url_keeps_its_whole_path_beside_a_connection_string(url, monkeypatch):
    login = "AccountName=acct;AccountKey=bWFkZS11cA==;BlobEndpoint=http://127.0.0.1:9/acct"
    monkeypatch.setenv("AZURE_STORAGE_CONNECTION_STRING", login)
    assert open_bucket("azure", f"{url}/ours/team/shop").prefix == "ours/team/shop"


@pytest.mark.parametrize("place", ["git"], indirect=True)
def test_a_users_default_hash_does_not_keep_them_from_a_git_remote(place, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    storage = place.storage()
    assert storage.read_head() is None and storage.publish(b"head", {}, [])
