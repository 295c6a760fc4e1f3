"""Parsers of plain text, which take the fuzzer's bytes as they are."""

import json
from contextlib import suppress
from itertools import pairwise

from eval.support.fuzzing.draw import COMMANDS, OUTPUTS, PRIVATE, PROMPTS, REPLIES, SECRET
from rainman.setup.jsonc import JsonDocument
from rainman_core.language.quotes import rule_quotes
from rainman_core.language.replies import left_to_do, proposal
from rainman_core.redaction import Redactor
from rainman_core.shell import errors, runs, shell, verdict
from rainman_core.shell.fingerprint import fingerprint
from rainman_core.system.files import decode
from rainman_ingest.repository import sections
from rainman_ingest.repository.outline import outline
from rainman_ingest.timeline.standalone import standalone_commands

_REDACTOR = Redactor()
_SUFFIXES = ("py", "ts", "go", "rs", "java", "h", "cs")
_SOURCES = (
    '"""Totals."""\nclass Cart:\n    def total(self):\n        """Adds."""\n__all__ = ["Cart"]\n',
    "/** Totals. */\nexport class Cart {\n  total() { return `a${b}` }\n}\nexport { a as b }\n",
    "// Package cart adds.\npackage cart\nfunc (c *Cart) Total() {}\nconst (\n\tA = 1\n)\n",
    '//! Totals.\npub struct Cart;\nimpl Cart {\n    pub fn total() { r#"a"# }\n}\n',
    "package a;\n/** {@link B} */\npublic class Cart<T> { public int total() { return 'a'; } }\n",
    "#pragma once\nnamespace a { class Cart { public: int total(); }; }\ntypedef int B;\n",
    '/// <summary>Totals.</summary>\npublic record Cart(int A) { public string B => @"a"; }\n',
)
_DOCUMENT = "---\ntitle: A\n---\n# B\n\n[c](d) text\n```\n# e\n```\nF\n===\n<!-- g -->\n.. _h: i\n"


def shell_command(data: bytes) -> None:
    command = decode(data)
    for name in ("Bash", "PowerShell"):
        steps = shell.split(command, name == "PowerShell")
        assert all(step.words and 0 <= step.start <= step.end <= len(command) for step in steps)
        assert all(a.end <= b.start for a, b in pairwise(steps))
        found = runs.parse(command, name)
        assert all(run.role in runs.ROLES and run.covers(run) and run.key for run in found)
        list(standalone_commands(command, found, name, "/shop"))
        assert verdict.judge(command, OUTPUTS[1], True, name).status != verdict.PASSED
    # Whatever follows it, a command that opens by printing secrets is known for one.
    assert _REDACTOR.prints_sensitive_file(f"cat .env\n{command}")


def error_lines(data: bytes) -> None:
    output = decode(data)
    found = errors.find_errors(output)
    assert len(found) <= errors.MAX_ERRORS
    assert len({error.key for error in found}) == len(found)
    assert all(error.message and "\n" not in error.text for error in found)
    # An error is the same error from Windows, and indented in a report.
    for again in (output.replace("\n", "\r\n"), "  " + output.replace("\n", "\n  ")):
        assert "\x1b" in output or [e.key for e in errors.find_errors(again)] == [
            error.key for error in found
        ]
    assert len(fingerprint(output)) == 16
    errors.errors_in_query(output), errors.failing_target(output)
    assert verdict.has_failed("pytest", output) == (
        verdict.judge("pytest", output).status == verdict.FAILED
    )


def redaction(data: bytes) -> None:
    text = decode(data)
    once = _REDACTOR.text(text)
    assert _REDACTOR.text(once) == once
    assert "\x1b" not in once and "\0" not in once
    middle = len(text) // 2
    planted = SECRET[:4] + SECRET[:3:-1]  # no seed holds this, so the fuzzer cannot copy it
    assert planted[4:] not in _REDACTOR.text(f"{text[:middle]} {planted} {text[middle:]}")
    assert PRIVATE not in _REDACTOR.text(f"{text}\n<private>{PRIVATE}</private>") or PRIVATE in once


def language(data: bytes) -> None:
    """Rainman quotes, so each word of what it keeps was said."""
    text = decode(data)
    said = "".join(filter(str.isalnum, text))
    quotes = [quote.sentence for quote in rule_quotes(text)]
    for quoted in (*quotes, *left_to_do(text), proposal(text)):
        letters = iter(said)
        assert all(char in letters for char in quoted if char.isalnum()), quoted


def source_file(data: bytes) -> None:
    text = decode(data[1:])
    found = outline(f"cart.{_SUFFIXES[sum(data[:1]) % len(_SUFFIXES)]}", text)
    assert len(found.purpose) <= 900 and len(set(found.names)) == len(found.names) <= 60
    assert all(name and part in text for name in found.names for part in name.split("."))


def document(data: bytes) -> None:
    for name in ("guide.md", "guide.rst"):
        for section in sections.sections(name, decode(data)):
            assert section.text and all(0 < len(each) <= 5_000 for each in section.headings)
            pieces = list(sections.passages(section.text, 40))
            assert max(map(len, pieces)) <= 40
            assert "".join("".join(pieces).split()) == "".join(section.text.split())


def host_settings(data: bytes) -> None:
    """`setup` edits another program's file, and may change nothing in it but its own entry."""
    with suppress(UnicodeDecodeError):
        text = data.decode()
        try:
            edited = JsonDocument(text)
        except (ValueError, RecursionError):
            return
        before = edited.data
        if isinstance(before, dict) and "rainman" not in before:
            edited.set(("rainman",), {"a": [1]})
            assert repr(JsonDocument(edited.text).data) == repr(before | {"rainman": {"a": [1]}})
            edited.delete(("rainman",))
            assert repr(JsonDocument(edited.text).data) == repr(before)


SEEDS = {
    shell_command: COMMANDS,
    error_lines: OUTPUTS,
    redaction: (*COMMANDS, *PROMPTS, 'DB_PASSWORD="a1b2c3d4"', "postgres://me:s3cret@db/shop"),
    language: (*PROMPTS, *REPLIES),
    source_file: tuple(chr(number) + source for number, source in enumerate(_SOURCES)),
    document: (_DOCUMENT, *REPLIES),
    host_settings: ('// a\n{"a": [1, {"b": "//"},], /* c */\n}', json.dumps({"a": {}}, indent=2)),
}
