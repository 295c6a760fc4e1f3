"""Every front end recalls in the same way."""

from rainman import Rainman
from rainman_core import service
from rainman_core.memory import Memory
from rainman_core.shell.errors import errors_in_query

ERROR = "ModuleNotFoundError: No module named 'wcwidth'"


def test_the_python_api_finds_a_fix_by_its_errors_fingerprint(engine, repo):
    engine.put(
        [
            Memory(
                "Run the bootstrap script first",
                id="fix",
                keys=[each.key for each in errors_in_query(ERROR)],
            )
        ]
    )
    assert engine.recall(ERROR) == []  # they share no word
    assert [hit.memory.id for hit in Rainman(repo).recall(ERROR)] == ["fix"]


def card(engine, name, error):
    (line,) = errors_in_query(error)
    parts = {"error": line.text, "message": line.message, "fix": "a change"}
    text = f"`pytest` failed: {line.text}\nFix: a change"
    engine.put([Memory(text, id=name, form="card", keys=[line.key], metadata={"card": parts})])


def found(engine, query, limit=5, **options):
    return [hit.memory.id for hit in service.recall(engine, query, limit, **options)]


def test_an_error_does_not_bring_the_fix_for_a_different_error(engine, cli):
    card(engine, "yaml", "ModuleNotFoundError: No module named 'yaml'")
    assert cli("recall", "-", stdin=f"collecting\n{ERROR}\n".encode()).out == "No memories found.\n"
    assert found(engine, "tests fail", error=ERROR) == []
    assert engine.get("yaml").recall_count == 0
    assert found(engine, "no module named") == ["yaml"]  # asked in plain words
    card(engine, "wcwidth", ERROR)
    assert found(engine, ERROR) == found(engine, f"I get {ERROR} again") == ["wcwidth"]


def test_cards_for_other_errors_do_not_take_the_place_of_a_note(engine):
    for name in ("yaml", "toml", "rich"):
        card(engine, name, f"ModuleNotFoundError: No module named '{name}'")
    engine.put([Memory("A module is named in pyproject, and then installed", id="note")])
    assert engine.recall(ERROR, 1, track=False)[0].memory.form == "card"
    assert found(engine, ERROR, 1) == ["note"]


def test_a_bug_report_that_quotes_an_error_is_searched_by_its_words_too(engine):
    engine.put([Memory("Coupons are applied twice at checkout", id="coupon")])
    trace = "Traceback (most recent call last):\n" + '  File "a.py", line 1, in f\n    f()\n' * 5
    log = f"{trace}KeyError: 'total'\n"
    assert found(engine, f"Checkout fails with a coupon\n{log}") == ["coupon"]
    assert found(engine, f"$ ./checkout --coupon\n{log}") == []
