import json
import os

import pytest

from eval import learning
from eval.support.closing_replies import closing_replies, search
from eval.support.labels import LABELS, Label, content_hash, read_verdicts, sessions
from eval.support.sandbox import throwaway_home


def label(*answer):
    return Label("shop-1/1", "cause", "", [], "Why did it hang?", list(answer))


@pytest.mark.parametrize(
    ("text", "answered"),
    [
        ("The `POOL`\n  size is 64, so writers were blocked.", True),
        ("pool size 64: a deadlock", True),
        ("The pool size is 64.", False),
        ("pool size 640, blocked", False),
        ("pool size 64, unblocked", False),
    ],
)
def test_an_answer_needs_a_term_of_every_group(text, answered):
    check = label(["pool size", "`pool` size"], ["64"], ["block", "deadlock"])
    assert check.is_answered_by(text) is answered


def test_an_answer_spread_over_two_hits_does_not_count():
    assert not learning.Result(label(["pool"], ["lock"]), ["the pool", "a lock"]).answered


def test_the_baseline_indexes_only_closing_replies(tmp_path):
    turns = [
        ("user", "Why does it hang?"),
        ("assistant", "Let me look at the pool."),
        ("assistant", [{"type": "tool_use"}]),
        ("user", [{"type": "tool_result", "content": "size = 1"}]),
        ("assistant", "The pool has one connection."),
        ("user", "And the cache?"),
        ("assistant", "The cache is fine."),
    ]
    lines = [
        json.dumps({"uuid": str(number), "type": role, "message": {"content": content}})
        for number, (role, content) in enumerate(turns)
    ]
    transcript = tmp_path / "shop-1.jsonl"
    transcript.write_text("\n".join([*lines, '{"cut off']))
    replies = list(closing_replies(transcript))
    assert replies == ["The pool has one connection.", "The cache is fine."]
    assert search(replies, ['How many "connections"?'], 5) == [replies[:1]]


def test_a_reworded_lesson_is_unjudged_and_a_withdrawn_one_unscored(tmp_path, capsys):
    path = tmp_path / "verdicts.jsonl"
    rows = [
        {"id": name, "hash": content_hash("as judged"), "keep": name != "junk"}
        for name in ("good", "junk", "reworded", "withdrawn")
    ]
    path.write_text("\n".join(map(json.dumps, rows)))
    lessons = [row | {"form": "rule", "state": "active"} for row in rows]
    lessons[2]["hash"] = content_hash("in other words")
    lessons[3]["state"] = "superseded"
    learning.report_lessons(lessons, read_verdicts(path))
    report = " ".join(capsys.readouterr().out.split())
    assert "all 1/2 (50%) 1 " in report
    assert "Not scored: 1 superseded" in report


def test_a_missing_transcript_stops_the_run(tmp_path):
    with pytest.raises(SystemExit, match="is missing"):
        sessions(tmp_path, "dev")


def test_every_label_file_has_a_source_in_its_split():
    sources = json.loads((LABELS / "sources.json").read_text())
    labelled = {(path.parent.name, path.name) for path in LABELS.glob("*/*.jsonl")}
    assert labelled
    assert labelled <= {(source["split"], source["file"]) for source in sources}


def test_the_throwaway_home_hides_the_environment_and_restores_it(monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "elsewhere")
    with throwaway_home() as home:
        assert "CLAUDE_CONFIG_DIR" not in os.environ
        assert os.environ["HOME"] == str(home)
    assert os.environ["CLAUDE_CONFIG_DIR"] == "elsewhere"
    assert not home.exists()
