"""Input past a limit is refused by name. eval/limits.py shows that refusing is quick."""

import io
import json
import subprocess

import pytest

from rainman_core.lifecycle import json_stream
from rainman_core.lifecycle.importing import import_records
from rainman_core.project.settings import read_file
from rainman_core.store.memory_files import read_memory_file
from rainman_core.system.errors import InvalidInput, SettingsError
from rainman_hooks import main
from rainman_ingest.repository.git import Git
from rainman_ingest.repository.log import read_commits
from rainman_ingest.transcripts.past_sessions import learn_past_sessions
from rainman_mcp.bounded_input import MAX_REQUEST_BYTES, TOO_LARGE, BoundedInput
from support.projects import needs_git
from support.transcript import Transcript

DEEP = '{"content": ' * 100_000
SOUND = '{"content": "Use tabs"}\n'


def imported(engine, text):
    return import_records(engine, io.BytesIO(text.encode()))


@pytest.mark.parametrize("size", [100_001, 900_000])
def test_an_import_goes_on_after_a_record_that_is_too_large(engine, monkeypatch, size):
    monkeypatch.setattr(json_stream, "MAX_RECORD_CHARS", 100_000)
    report = imported(engine, json.dumps({"content": "a" * size}) + f"\n{DEEP}\n{SOUND}")
    assert report.stored == 1
    assert report.refused[0] == "line 1: the record is over 4 MB"
    assert report.refused[1].startswith("line 2: not valid JSON (too deeply nested")


@pytest.mark.parametrize("line", ["a log line\n", "{broken\n", "1,"])
def test_an_import_of_some_other_kind_of_file_stops_early(engine, line):
    report = imported(engine, line * 50_000)
    assert report.read == 1_001
    assert report.refused[-1].endswith("1,000 bad records in a row; reading stopped here")


def test_an_export_on_one_line_is_read_wherever_a_chunk_ends(monkeypatch):
    records = [{"content": "é\\語" * n, "pinned": False, "at": -1.5e-7} for n in range(40)]
    for size in range(3, 40):
        monkeypatch.setattr(json_stream, "_CHUNK_CHARS", size)
        found = json_stream.read_values(io.BytesIO(json.dumps(records).encode()))
        assert [value for _, value in found] == records


@pytest.mark.parametrize(
    ("text", "cause"),
    [(" " * (1 << 20) + "{}", "1 MB"), (DEEP[:90_000], "not valid JSON")],
    ids=["large", "deep"],
)
def test_settings_and_shared_files_are_refused_by_cause(tmp_path, text, cause):
    path = tmp_path / "file.json"
    path.write_text(text)
    with pytest.raises(SettingsError, match=cause):
        read_file(str(path))
    with pytest.raises(InvalidInput, match=cause):
        read_memory_file(str(path))


@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        (b" " * 200_001, "64 MB"),
        (b"[" * 200_000, "nested too deeply"),
        (b"[]", "not a JSON object"),
    ],
    ids=["large", "deep", "list"],
)
def test_a_hook_names_what_is_wrong_with_a_payload(monkeypatch, payload, cause):
    monkeypatch.setattr(main, "MAX_PAYLOAD_BYTES", 200_000)
    with pytest.raises(OSError, match=cause):
        main._parse(payload)


@pytest.mark.parametrize("order", [("jsonrpc", "id", "params"), ("params", "jsonrpc", "id")])
def test_an_overlong_mcp_request_keeps_only_its_id(order):
    fields = {"jsonrpc": "2.0", "id": 7, "params": {"text": "a" * MAX_REQUEST_BYTES, "id": "b"}}
    sent = json.dumps({name: fields[name] for name in order}) + "\n" + SOUND
    lines = BoundedInput(io.BytesIO(sent.encode()))
    assert json.loads(lines.readline()) == {"jsonrpc": "2.0", "id": 7, "method": TOO_LARGE}
    assert [lines.readline(), lines.readline()] == [SOUND, ""]


@needs_git
def test_a_huge_commit_message_is_cut_between_lines(repo):
    message = "Fix the café\n\n" + "Une ligne répétée.\n" * 50_000
    command = ["git", "commit", "--quiet", "--allow-empty", "--file=-"]
    subprocess.run(command, cwd=repo, input=message.encode(), check=True)
    git = Git(str(repo))
    (commit,) = read_commits(git, [git.commit()])
    assert commit.subject == "Fix the café"
    assert set(commit.body.strip().split("\n")) == {"Une ligne répétée."}
    assert 90_000 < len(commit.body.encode()) <= 100_000


def test_a_prompt_of_many_blocks_is_bounded_as_a_whole():
    (prompt,) = Transcript().user([{"type": "text", "text": "A line.\n" * 5_000}] * 5).events()
    assert len(prompt.text) <= 60_010


def test_a_notes_description_is_not_repeated_at_any_length(engine, tmp_path):
    path = tmp_path / "note.md"
    path.write_text(f"---\ndescription: {'long ' * 9_000}\n---\nRelease billing on Mondays.\n")
    learn_past_sessions(engine, [path])
    (note,) = engine.select()
    assert note.content.endswith("Release billing on Mondays.")
