import pytest

from rainman_core.search.emphasis import emphasis, is_stack_trace


@pytest.mark.parametrize(
    "text",
    [
        "java.io.IOException: closed\n\tat org.acme.Cart.add(Cart.java:7)",
        "java.net.BindException\r\n\r\n\tat sun.nio.ch.Net.bind0(Native Method)",
        'Traceback (most recent call last):\n  File "cart.py", line 7, in add',
        "TypeError: x is undefined\n    at add (/app/cart.js:7:12)",
        "System.Exception: no\n   at Shop.Cart.Add() in C:\\Cart.cs:line 7",
        "cart.rb:7:in 'add': no (RuntimeError)\n\tfrom shop.rb:3:in 'main'",
        "error[E0382]: use of moved value\n --> src/cart.rs:7:5",
    ],
)
def test_a_stack_trace_is_known_in_any_language(text):
    assert is_stack_trace(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "why does cart.py:7 fail",
        "The cart is slow\nat night, and only then",
        "The cart breaks on restart\njava.io.IOException\n\tat org.acme.Cart.add(Cart.java:7)",
    ],
)
def test_prose_is_no_stack_trace_even_if_it_quotes_one(text):
    assert not is_stack_trace(text)


def test_only_prose_stresses_its_opening():
    prose, trace = (
        emphasis("alpaca\nllama", is_prose=kind, damp_names=True) for kind in (True, False)
    )
    assert prose["alpaca"] > prose["llama"]
    assert trace["alpaca"] == trace["llama"]


def test_a_part_of_a_name_counts_for_less_than_a_word_but_a_chinese_word_does_not():
    weights = emphasis("llama alpaca.wool.dye 缓存会失效", is_prose=False, damp_names=True)
    assert weights["wool"] < weights["llama"] == weights["缓存"]
