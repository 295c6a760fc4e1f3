"""Private spans and control characters go before any matching."""

import pytest

from rainman_core.redaction import Redactor, has_private
from support.fake_secrets import fake_secrets

redact = Redactor().text


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <private>b\nc</private> d", "a  d"),
        ("a<PRIVATE>b</Private>c<private >d</private>e", "ace"),
        ("a <private>b", "a "),
        ("a<private>b<private>c</private>d</private>e", "ae"),
        ("a<pri\x1b[0mvate>b</private>c", "ac"),
        ("a<pri<private>b</private>vate>c", "a"),
    ],
)
def test_private_spans_are_removed(text, kept):
    assert has_private(text)
    assert redact(text) == kept


@pytest.mark.parametrize("text", ["private int x;", "List<PrivateKey>", "a </private> b"])
def test_other_uses_of_the_word_are_not_private(text):
    assert not has_private(text)
    assert redact(text) == text


def test_escapes_and_controls_are_stripped():
    text = "\x1b[1;31mred\x1b[0m\x1b]0;title\x07\x00\x7f\x85\u202e\r\n\tnaïve 👩\u200d💻\ud800"
    assert redact(text) == "red\n\tnaïve 👩\u200d💻?"


@pytest.mark.parametrize("splitter", ["\x1b[32m", "\x00", "\u200b", "<private>x</private>"])
def test_a_split_secret_is_still_found(splitter):
    secret = fake_secrets(1)[0].value
    assert redact(secret[:4] + splitter + secret[4:]) == "[REDACTED]"
