"""Every later release must open v1-encrypted/, which is v1/home after `rainman encrypt`."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from support.frozen import ORIGIN
from support.projects import git

CLEAR, FIXTURE = (Path(__file__).with_name(name) for name in ("v1", "v1-encrypted"))


@pytest.fixture(autouse=True)
def restored(home, repo, monkeypatch):
    shutil.copytree(FIXTURE / "home", home / "rainman")
    shutil.copytree(CLEAR / "shop", repo, dirs_exist_ok=True)
    git(repo, "remote", "add", "origin", ORIGIN)
    monkeypatch.setenv("RAINMAN_KEY", (FIXTURE / "key.txt").read_text())


def test_it_gives_the_same_records_and_takes_new_ones(cli):
    found = {record["id"]: record for record in json.loads(cli("export").out)}
    expected = json.loads((CLEAR / "answers" / "export.json").read_bytes())
    assert len(found) == len(expected)
    assert all(found[record["id"]].items() >= record.items() for record in expected)
    assert "flaky-login" in cli("scratch").out
    assert cli("add", "Written by a later release", "--layer", "local").code == 0
    assert "later release" in cli("recall", "release").out


def test_decrypted_its_state_logs_and_ledgers_are_those_of_version_1(cli, home, tmp_path):
    def rows(path):
        with closing(sqlite3.connect(shutil.copy(path, tmp_path / "copy"))) as database:
            return sorted(database.iterdump())

    assert cli("decrypt").code == 0
    for path in filter(Path.is_file, (CLEAR / "home").rglob("*")):
        now = home / "rainman" / path.relative_to(CLEAR / "home")
        if path.suffix == ".sqlite":
            assert rows(now) == rows(path)
        elif path.name != "memories.jsonl" and path.parent.name != "scratch":  # written anew
            assert now.read_bytes() == path.read_bytes()
