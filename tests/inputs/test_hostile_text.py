"""What fuzzing and eval/growth.py found in text. How long it takes is measured there, not here."""

import pytest

from rainman.setup.jsonc import JsonDocument
from rainman_core.redaction import Redactor

TOKEN = "ghp_" + "Zx81kQw7Lm3Tt9Rb2Vn6Yc4Hs0Pd5Jf8Ga1E"
KEY_BODY = "bWFkZSB1cCBmb3IgYSB0ZXN0" * 2


@pytest.mark.parametrize("stray", ["\x1b", "\x1b[", "\x1b[1;", "\x9b"])
def test_an_escape_that_was_cut_short_does_not_hide_the_next_word(stray):
    assert Redactor().text(f"a{stray} {TOKEN}").endswith(" [REDACTED]")


@pytest.mark.parametrize(
    "headers",
    [
        "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A1B2C3D\n\n",
        " Proc-Type: 4,ENCRYPTED DEK-Info: AES-128-CBC,0A1B2C3D ",
        "\nVersion: GnuPG v2\nComment: made on a laptop\n\n",
        " Version: GnuPG v2 ",
    ],
)
def test_a_key_block_with_headers_and_no_end_is_masked(headers):
    assert Redactor().text(f"-----BEGIN RSA PRIVATE KEY-----{headers}{KEY_BODY}") == "[REDACTED]"


def test_headers_with_no_key_after_them_do_not_stall_redaction():
    text = "---begin private key---" + ("comment:" + " " * 60) * 5
    assert Redactor().text(text * 20) == text * 20


@pytest.mark.parametrize("text", ["{,}", '{"a": [ , ]}', "{/* none */,}"])
def test_a_comma_that_follows_nothing_is_not_a_trailing_one(text):
    with pytest.raises(ValueError, match="Expecting"):
        JsonDocument(text)
