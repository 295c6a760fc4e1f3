"""Users' patterns are applied, and a bad one is named rather than obeyed."""

import re

import pytest

from rainman_core.redaction import Redactor
from rainman_core.system.errors import InvalidInput


def test_the_whole_match_is_masked():
    redactor = Redactor([r"ACME-(\d+)", r"(?i)(?:[a-z]+\.)+corp"])
    assert redactor.text("ACME-12 on DB.eu.corp") == "[REDACTED] on [REDACTED]"


@pytest.mark.parametrize("pattern", ["[A-Z]{4,}", "[A-Z]*"])
def test_masks_and_empty_matches_are_left_alone(pattern):
    assert Redactor([pattern]).text("a [REDACTED] b CODE") == "a [REDACTED] b [REDACTED]"


@pytest.mark.parametrize("pattern", ["(open", "(?R)", "((a{999}){999}){999}", "(?x)a b"])
def test_a_bad_pattern_is_named(pattern):
    with pytest.raises(InvalidInput, match=re.escape(pattern)):
        Redactor([pattern])


def test_a_catastrophic_pattern_refuses_the_text_instead_of_hanging():
    with pytest.raises(InvalidInput, match="takes too long"):
        Redactor(["(a|aa)+$"]).text("a" * 200 + "!")
