"""An edit changes what it means to, and taking it back restores the file byte for byte."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rainman.setup.jsonc import JsonDocument

ENTRY = {"command": "C:\\Zoë O'Neil\\rainman", "args": ["serve"]}
TEXTS = st.text('a"\\/*,]}ë', max_size=4)
VALUES = st.recursive(
    st.none() | st.integers() | TEXTS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXTS, inner, max_size=2),
    max_leaves=4,
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.dictionaries(TEXTS, VALUES, max_size=3), st.sampled_from([None, 2, "\t"]), st.booleans())
def test_adding_then_deleting_restores_any_json(data, indent, is_crlf):
    original = json.dumps(data, indent=indent).replace("\n", "\r\n" if is_crlf else "\n")
    document = JsonDocument(original)
    document.set(["rainman"], ENTRY)
    assert json.loads(document.text) == {**data, "rainman": ENTRY}
    document.delete(["rainman"])
    assert document.text == original if data else json.loads(document.text) == {}
    for key in list(data):
        document.delete([key])
        del data[key]
        assert json.loads(document.text) == data


@pytest.mark.parametrize(
    "original",
    [
        '// top\n{\n  "a": 1 // about a\n}\n',
        '{\n\t"a": "http://x/*y*/", // about a\n\t// "b": 2,\n}',
        '{ "a": [1, 2,], /* , } */ }',
        '{\r\n    /* none yet */\r\n    "a": 1\r\n    // end\r\n}\r\n',
        "{\n  // none yet\n}\n",
    ],
)
def test_comments_and_trailing_commas_survive(original):
    document = JsonDocument(original)
    before = document.data
    document.set(["rainman"], ENTRY)
    assert JsonDocument(document.text).data == {**before, "rainman": ENTRY}
    assert document.text.count("\r\n") in (0, document.text.count("\n"))
    document.delete(["rainman"])
    assert document.text == original


def test_deleting_after_a_line_comment_does_not_comment_out_what_follows():
    document = JsonDocument('{ // first\n "rainman": 1, "b": 2 }')
    document.delete(["rainman"])
    assert document.data == {"b": 2} and "// first" in document.text


@pytest.mark.parametrize("text", ["{", "[]", '{"a": 1} x', '{"a": 1} /* open', '{"a" 1}', '{"a'])
def test_text_that_is_no_object_is_refused(text):
    with pytest.raises(ValueError):
        JsonDocument(text)
