"""Import and export."""

import json

import pytest

from support.projects import git, make_repository

RECORDS = [
    {
        "id": "a/1",
        "content": "Café closes early",
        "time": "2024-03-01T10:00:00Z",
        "files": ["a.py"],
    },
    {"id": 2, "content": "Café closes early", "category": "Decision", "timestamp": 1709287200000},
]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


def exported(cli):
    return {record["id"]: record for record in json.loads(cli("export").out)}


@pytest.mark.parametrize(
    "data",
    [
        LINES.encode(),
        LINES.rstrip().encode("utf-16"),
        LINES.encode("cp1252"),
        ("\ufeff\n" + LINES.replace("\n", "\r\n\r\n").replace('"content"', '"Content"')).encode(),
        json.dumps(RECORDS, indent=2).encode(),
        json.dumps(RECORDS).encode(),
    ],
    ids=["lines", "utf-16", "cp1252", "bom-crlf-case", "indented", "one-line"],
)
def test_import_keeps_ids_and_merges_nothing(cli, repo, data):
    cli("init")
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "Share")
    assert cli("import", "-", stdin=data).out == "Imported 2 of 2 memories\n"
    first, second = exported(cli)["a/1"], exported(cli)["2"]
    assert first["content"] == second["content"] == "Café closes early"
    assert first["timestamp"] == second["timestamp"] == 1709287200
    assert (first["file_refs"], second["category"]) == (["a.py"], "decision")
    assert (first["layer"], first["trust"]) == ("local", "team")
    assert cli("import", "-", stdin=data).out.startswith("Imported 0 of 2")
    assert git(repo, "status", "--porcelain") == ""


def test_bad_records_are_named_by_line_and_the_rest_arrive(cli):
    bad = [
        '{"content": "cut off',
        '{"content": "hi"}',
        "7",
        '{"content": "A date", "time": "1/2/24"}',
    ]
    bad.append('{"content": "Too deep", "x": ' + "[" * 5000 + "]" * 5000 + "}")
    done = cli("import", "-", stdin=("\n".join(bad) + "\n" + LINES).encode())
    assert done.code == 1 and len(exported(cli)) == 2
    for cause in (
        "line 1: not valid JSON",
        "line 2: a memory needs",
        "line 4: cannot read the time",
    ):
        assert cause in done.err


def test_a_large_array_on_one_line_is_read_whole(cli):
    records = [{"id": f"m{n}", "content": f"Memory {n} " + "padding " * 30} for n in range(900)]
    assert cli("import", "-", stdin=json.dumps(records).encode()).out.startswith("Imported 900 of")


def test_a_backup_restores_whole_with_mine_and_untrusted_without(cli, tmp_path, monkeypatch):
    cli("add", "-c", "convention", "-t", "style", "Write British English")
    cli("recall", "british")
    before = exported(cli)
    backup = cli("export").out.encode()
    monkeypatch.chdir(make_repository(tmp_path / "restored"))
    cli("import", "--mine", "-", stdin=backup)
    assert exported(cli) == before
    monkeypatch.chdir(make_repository(tmp_path / "stranger"))
    cli("import", "-", stdin=backup)
    assert [record["trust"] for record in exported(cli).values()] == ["team"]


def test_an_import_neither_demotes_the_users_rule_nor_speaks_with_its_voice(cli):
    cli("add", "--pin", "-c", "convention", "Write British English")
    backup = cli("export").out
    cli("import", "-", stdin=backup.encode())
    assert [(m["trust"], m["pinned"]) for m in exported(cli).values()] == [("user", True)]
    cli("import", "-", stdin=backup.replace("British", "pirate").encode())
    [rule] = exported(cli).values()
    assert (rule["trust"], rule["pinned"]) == ("team", False)
    assert rule["history"][0]["content"] == "Write British English"


def test_a_private_export_reaches_the_repository_without_its_past(cli, repo):
    past = {"history": [{"content": "An earlier quokka"}], "keys": ["session:quokka"]}
    record = {"id": "abc123", "content": "Refunds go through the ledger", "layer": "local"} | past
    assert cli("import", "--layer", "project", "-", stdin=json.dumps(record).encode()).code == 0
    written = (repo / ".rainman" / "memories" / "abc123.json").read_text()
    assert "ledger" in written and "quokka" not in written


def test_an_assumed_encoding_is_told_and_another_can_be_named(cli):
    data = '{"id": "1", "content": "Цены хранятся в копейках"}'.encode("cp1251")
    assert "read as Windows-1252" in cli("import", "-", stdin=data).err
    done = cli("import", "-", "--encoding", "windows-1251", stdin=data)
    assert (done.code, done.err) == (0, "")
    assert exported(cli)["1"]["content"] == "Цены хранятся в копейках"
    for name, said in [("utf-8", "not all utf-8"), ("klingon", "unknown"), ("hex", "unknown")]:
        done = cli("import", "-", "--encoding", name, stdin=data)
        assert done.code == 1 and said in done.err


def test_a_backup_restored_where_it_was_made_changes_nothing(cli, repo):
    (repo / "NOTES.md").write_text("# Money\n\nPrices are kept in cents and rounded per line.\n")
    cli("ingest", "--docs")
    cli("init")
    cli("add", "-c", "convention", "Write British English")
    backup = cli("export").out
    assert {(m["kind"], m["layer"]) for m in json.loads(backup)} == {
        ("reference", "local"),
        ("lesson", "project"),
    }
    assert cli("import", "--mine", "-", stdin=backup.encode()).out.startswith("Imported 0 of")
    assert cli("export").out == backup
