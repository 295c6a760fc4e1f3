"""A question that is only about a time gets the work of that period."""

import json
import time
from datetime import datetime

import pytest

from rainman import Rainman
from rainman_core import service
from rainman_core.memory import Memory
from rainman_core.search.history import period_asked
from rainman_mcp import tools
from rainman_mcp.tool import Call

NOW = datetime(2026, 1, 14, 15, 30)  # a Wednesday


@pytest.mark.parametrize(
    ("question", "start", "end"),
    [
        ("What did we do yesterday?", "2026-01-13", "2026-01-14"),
        ("yesterday", "2026-01-13", "2026-01-14"),
        ("what have I done today", "2026-01-14", "2026-01-15"),
        ("what happened the day before yesterday", "2026-01-12", "2026-01-13"),
        ("what were we working on 3 days ago?", "2026-01-11", "2026-01-12"),
        ("What did we do last night", "2026-01-13 18:00", "2026-01-14 06:00"),
        ("what did we work on last week", "2026-01-05", "2026-01-12"),
        ("Recap this week, please", "2026-01-12", None),
        ("what changed in the last week", "2026-01-07 15:30", None),
        ("summarise the past two days", "2026-01-12 15:30", None),
        ("last 6 hours", "2026-01-14 09:30", None),
        ("What’s happened lately?", "2026-01-07 15:30", None),
        ("what did we do on Friday", "2026-01-09", "2026-01-10"),
        ("what did we get done since Monday", "2026-01-12", None),
        ("what did we do last month", "2025-12-01", "2026-01-01"),
        ("what did we do in March", "2025-03-01", "2025-04-01"),
        ("what happened in December 2024", "2024-12-01", "2025-01-01"),
    ],
)
def test_the_period_of_a_question(question, start, end):
    wanted = tuple(each and datetime.fromisoformat(each).timestamp() for each in (start, end))
    assert period_asked(question, NOW.timestamp()) == wanted


@pytest.mark.parametrize(
    "question",
    [
        "What broke yesterday?",
        "deploy on Friday",
        "what did we do",
        "March",
        "昨日 yesterday",
        "what did we do yesterday and on Monday",
    ],
)
def test_a_question_with_a_subject_or_without_one_time_is_matched_by_words(question):
    assert period_asked(question, NOW.timestamp()) is None


def episode(name, session, at, **fields):
    keys = [f"session:{session}"]
    return Memory(f"About {name}", id=name, kind="episode", keys=keys, timestamp=at, **fields)


@pytest.fixture
def worked(engine, clock):
    clock.advance(seconds=time.time() - clock())
    start, end = period_asked("yesterday", clock())
    engine.put(
        [
            episode("earlier", "s0", start - 2 * 86_400),
            episode("refunds", "s1", start + 100, file_refs=["pay.py"]),
            episode("report", "s1", start + 150, file_refs=["a.py", "b.py"], importance=0.1),
            episode("thanks", "s1", start + 200),
            episode("theory", "s2", start + 300, file_refs=["a.py"], provisional=True),
            episode("login", "s2", start + 400),
            episode("today", "s3", end),
            Memory("Yesterday we did a lot of work", id="lesson", timestamp=start + 500),
        ]
    )
    return engine


def test_every_front_end_gives_one_episode_for_each_session_newest_first(worked, cli, repo):
    question, wanted = "What did we do yesterday?", ["login", "refunds"]
    assert [each["id"] for each in json.loads(cli("recall", question, "-F", "json").out)] == wanted
    assert [hit.memory.id for hit in Rainman(repo).recall(question)] == wanted
    reply = tools.recall(Call(worked, True, {"query": question}))
    assert [each["id"] for each in reply.data["memories"]] == wanted
    assert worked.get("login").recall_count == 0


def test_a_period_needs_no_words(worked, cli):
    assert cli("recall", "--since", "49h", "-n", "2", "-F", "plain").out.splitlines() == [
        "About today",
        "About login",
    ]
    assert "Yesterday we did" in cli("recall", "--since", "49h", "-k", "lesson", "--explain").out
    assert cli("recall", "--since", "49h", "rollback").out == "No memories found.\n"
    assert cli("recall").code == cli("recall", "-k", "episode").code == 2


def test_a_period_without_episodes_gives_its_lessons_and_an_empty_one_nothing(engine):
    engine.add(Memory("Yesterday the cache was cold", id="cache"))
    assert [hit.memory.id for hit in service.recall(engine, "what happened today")] == ["cache"]
    assert service.recall(engine, "what happened yesterday") == []
    assert service.recall(engine, "", as_of=engine.now() + 1) == []
