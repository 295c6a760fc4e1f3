import json

import pytest

from rainman_core.engine import Engine
from rainman_core.lifecycle.account import account_of
from rainman_core.memory import Memory
from rainman_core.project.activity import SessionLog
from rainman_hooks.push.error_push import known_fixes
from support.projects import run_rainman
from support.troubles import GREEN, red


def ids(memories):
    return [memory.id for memory in memories]


@pytest.mark.parametrize(
    ("text", "command"),
    [
        (red(test="test_refund", line=99), "python -m pytest"),
        ("Traceback (most recent call last):\nKeyError: 'currency'", "python report.py"),
        ("FAILED tests/test_cart.py::test_total - KeyError: 'cu...", "pytest | tail -2"),
        ("Production logs:\n\nKeyError: 'currency'", ""),
        ("I get KeyError: 'currency' whenever I check out", ""),
    ],
)
def test_a_returning_error_gets_its_card(sessions, engine, text, command):
    card = sessions.fixed()
    assert ids(known_fixes(engine, text, command)) == [card.id]


@pytest.mark.parametrize(
    ("text", "command"),
    [
        (red("KeyError: 'discount'"), "pytest tests/test_cart.py"),
        (red("KeyError: 'currency_code'"), "pytest"),
        ("FAILED tests/test_cart.py::test_total - KeyError: 'di...", "pytest | tail -2"),
        ("FAILED tests/test_cart.py::test_total - KeyErr...", "pytest | tail -2"),
        (red(), "cat old.log missing.log"),
        ("I get KeyError: 'discount' in the currency code", ""),
        ("Should a missing currency raise KeyError?", ""),
    ],
)
def test_any_other_error_gets_nothing(sessions, engine, text, command):
    sessions.fixed()
    assert known_fixes(engine, text, command) == []


def test_an_error_that_shows_a_secret_still_finds_its_card(sessions, engine):
    error = "OperationalError: cannot reach postgres://shop:{}@{}/shop"
    password = "".join(reversed("9xq2Lw7vTk"))
    card = sessions.fixed(error.format(password, "db"))
    assert password not in card.content
    assert ids(known_fixes(engine, red(error.format(password, "db")), "pytest")) == [card.id]
    assert known_fixes(engine, red(error.format(password, "replica")), "pytest") == []


def test_a_note_that_quotes_the_error_is_found(engine):
    note = engine.add(Memory("On \"No module named 'lxml'\", install libxml2 first")).memory
    engine.add(Memory("A ModuleNotFoundError is often about lxml, or a module named badly"))
    error = "ModuleNotFoundError: No module named '{}'"
    assert ids(known_fixes(engine, error.format("lxml"), "pytest")) == [note.id]
    assert known_fixes(engine, error.format("yaml"), "pytest") == []


def test_piped_output_recalls_its_card_first(sessions, engine, repo):
    card = sessions.fixed()
    engine.add(Memory("Collecting the warnings summary of plugins slows the session down"))
    noise = "collecting plugins, session warnings summary\n" * 400
    done = run_rainman(repo, "recall", "-", "--format", "json", stdin=noise + red(line=7))
    assert json.loads(done.stdout)[0]["id"] == card.id


def meets_again(sessions, card, pushed=True):
    session = sessions.start().bash("pytest", red(), 1)
    if pushed:
        at_the_time = Engine(sessions.engine.project.root, clock=lambda: session.time)
        SessionLog(at_the_time.env, session.session_id).record("push", why="error", ids=[card.id])
        at_the_time.close()
    return session


def outcome(sessions, session, card):
    sessions.learn(session.reply("That is all."))
    sessions.learn(session, from_start=True)
    card = sessions.engine.get(card.id)
    at_the_time = Engine(sessions.engine.project.root, clock=lambda: session.time)
    week = account_of(at_the_time).week
    at_the_time.close()
    assert (week.helped, week.failed) == (card.helped, card.misled)
    return card.helped, card.misled, len(card.uses)


def test_a_pushed_fix_followed_by_success_gains_weight_once(sessions):
    card = sessions.fixed()
    session = meets_again(sessions, card).bash("pytest -v", red(), 1).edit("cart.py")
    assert outcome(sessions, session.bash("pytest", GREEN), card) == (1, 0, 1)


def test_a_pushed_fix_that_the_error_outlives_loses_weight_once(sessions):
    card = sessions.fixed()
    session = meets_again(sessions, card).edit("cart.py").bash("pytest", red(), 1)
    assert outcome(sessions, session, card) == (0, 1, 0)


def test_a_fix_gets_no_credit_when_another_one_was_needed(sessions):
    card = sessions.fixed()
    session = meets_again(sessions, card).edit("cart.py").bash("pytest", red(), 1)
    assert outcome(sessions, session.edit("db.py").bash("pytest", GREEN), card)[:2] == (0, 1)


def test_a_fix_that_was_not_pushed_or_not_tried_is_not_judged(sessions):
    card = sessions.fixed()
    session = meets_again(sessions, card, pushed=False).edit("cart.py").bash("pytest", GREEN)
    assert outcome(sessions, session, card)[:2] == (0, 0)
    assert outcome(sessions, meets_again(sessions, card), card)[:2] == (0, 0)


def test_advice_that_was_ignored_gets_no_credit(sessions):
    card = sessions.fixed()
    session = meets_again(sessions, card).bash("pip install money").bash("pytest", GREEN)
    assert outcome(sessions, session, card)[:2] == (0, 0)
