import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rainman_core.text.terms import MAX_TERM_LENGTH, terms


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("connections", "connected"),
        ("retries", "retrying"),
        ("migration", "migrating"),
        ("added", "add"),
        ("broken", "breaks"),
        ("Café", "cafe"),
        ("cafe\u0301", "CAFE"),
        ("Straße", "strasse"),
        ("Łódź", "lodz"),
        ("ＤＮＳ", "dns"),
        ("ошибками", "Ошибка"),
        ("новый", "новая"),
        ("НАСТРОЙКОЙ", "настройки"),
        ("getUserById", "get_user_by_id"),
        ("src\\app.py", "src/app.py"),
        ("the server’s", "server"),
    ],
)
def test_two_spellings_give_the_same_terms(one, other):
    assert terms(one) == terms(other) != []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("getUserById", ["getuserbyid", "get", "user", "id"]),
        ("HTTPServer", ["httpserver", "http", "server"]),
        ("db-02", ["db02", "db", "02"]),
        ("prod-db-02", ["prod-db-02", "db02", "prod", "db", "02"]),
        ("src/app.py", ["src/app.py", "app.py", "src", "app", "py"]),
        ("C++ and C#", ["c++", "c", "c#", "c"]),
        ("rm -rf", ["rm", "rf"]),
        ("pre-commit", ["precommit", "pre", "commit"]),
        ("DNS over TLS", ["dns", "tls"]),
        ("数据库timeout", ["数据", "据库", "timeout"]),
        ("it isn't what we don’t do", []),
    ],
)
def test_identifiers_are_kept_whole_and_in_parts(text, expected):
    assert terms(text) == expected


def test_packages_are_dropped_from_a_stack_frame_and_kept_elsewhere():
    assert "acm" not in terms("at org.acme.shop.Cart.add(Cart.java:7)")
    assert "cart.add" in terms("at org.acme.shop.Cart.add(Cart.java:7)")
    assert "sqlalchemi" in terms("sqlalchemy.orm.exc.DetachedInstanceError")


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text(st.characters() | st.sampled_from("\"'-./_ aB\ud800\u00a8\u0301")))
def test_any_text_gives_terms_that_can_be_stored_and_quoted(text):
    for term in terms(text):
        assert term.split() == [term]
        assert '"' not in term
        assert len(term) <= 3 * MAX_TERM_LENGTH  # folding can lengthen a letter
        term.encode()
