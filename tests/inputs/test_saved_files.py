"""Files as people save them give the clean result, or a message that names the cause."""

import io
import json
import unicodedata
from pathlib import Path

import pytest

from rainman_core.lifecycle.json_stream import read_values
from rainman_core.redaction import Redactor
from rainman_core.system.errors import InvalidInput, SettingsError
from rainman_ingest.repository.sections import sections
from rainman_ingest.transcripts.past_sessions import learn_past_sessions
from support.transcript import Transcript

RECORDS = [{"content": "Use tabs", "history": [{"content": "Use spaces"}]}, {"content": "Use pnpm"}]


def user_settings(engine):
    Path(engine.dirs.config).mkdir(parents=True, exist_ok=True)
    return Path(engine.dirs.config, "config.json")


@pytest.mark.parametrize("above", ["// my backup\n", "```json\n"])
def test_a_line_above_an_indented_export_costs_no_record(above):
    text = above + json.dumps(RECORDS, indent=2)
    (line, refusal), *rest = read_values(io.BytesIO(text.encode()))
    assert (line, type(refusal)) == (1, InvalidInput)
    assert [value for _, value in rest] == RECORDS


def test_front_matter_may_have_spaces_after_its_dashes(engine, tmp_path):
    text = "---  \ntitle: Guide\nname: Deploys\n--- \nRelease the billing service on Mondays.\n"
    (section,) = sections("guide.md", text)
    assert section.headings == ("Guide",)
    (tmp_path / "note.md").write_text(text)
    learn_past_sessions(engine, [tmp_path / "note.md"])
    assert [(note.title, note.content) for note in engine.select()] == [("Deploys", section.text)]


def test_a_choice_in_settings_may_have_another_case(engine):
    user_settings(engine).write_text('{"scoring": " Classic"}')
    assert engine.settings["scoring"] == "classic"


def test_settings_that_cannot_be_read_are_named(engine):
    user_settings(engine).mkdir()
    with pytest.raises(SettingsError, match=r"cannot read .*config\.json"):
        engine.settings["learn"]


@pytest.mark.parametrize(("listed", "met"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_a_denied_path_is_denied_however_its_accents_are_spelled(listed, met):
    redactor = Redactor(path_denylist=[unicodedata.normalize(listed, "café/")])
    assert redactor.is_sensitive_path(unicodedata.normalize(met, "src/café/menu.py"))


def test_a_secret_pasted_with_no_break_spaces_is_masked():
    pasted = "The password is\xa0Tr0ub4dor&3\xa0for now"
    assert Redactor().text(pasted) == "The password is\xa0[REDACTED]\xa0for now"


def test_a_damaged_line_of_a_named_transcript_is_reported(engine, repo, tmp_path):
    session = Transcript(cwd=repo).user("From now on always use pnpm.").reply("Done.")
    path = tmp_path / "session.jsonl"
    path.write_bytes(session.to_bytes() + b'\r\n{"type": "user",}\n[]\n')
    found = learn_past_sessions(engine, [path])
    assert found.lessons == 1
    assert found.skipped == [f"{path}: line 4 and 1 more: not a JSON object, or over 12 MB"]


def test_an_import_says_when_it_takes_a_category_for_a_note(cli, repo):
    records = [{"content": f"Fact {name!r}", "Category": name} for name in ("bug", " Note", None)]
    (repo / "in.json").write_text(json.dumps(records))
    assert "1 were read as notes: a category is one of failure," in cli("import", "in.json").err
