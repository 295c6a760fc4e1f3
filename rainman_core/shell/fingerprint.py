"""One short name for an error, the same wherever and whenever it appears."""

from __future__ import annotations

import re

MAX_OUTPUT = 60_000  # of longer output, the two ends are read
MAX_LINE = 600

_MODULUS = 2**64 - 59  # a prime; hashlib would cost a hook more than all the rest
_ESCAPES = r"\x1b(?:\[[0-9;?]{0,40}[A-Za-z]|\][^\x07\x1b]{0,400}(?:\x07|\x1b\\))"
_FOLDERS = r"(?<![^\s'\"`(\[=<])(?:file://)?(?:[a-z]:|~|\.{1,2})?/(?:[^\s/'\"`()]{1,120}/){0,40}"
_SPACED_FOLDERS = r"(?<=['\"])(?:[a-z]:)?/(?:[^/'\"]{1,120}/){1,40}"
_FILE_FOLDERS = r"(?<![^\s'\"`(\[=<])(?:[\w.-]{1,80}/){1,30}(?=[\w.-]{1,80}\.[a-z]{1,5}\b(?!/))"
# Each is (a sign that it may apply, pattern): most lines then need few patterns compiled.
_VOLATILE = (
    ("/", _SPACED_FOLDERS),
    ("/", _FOLDERS),
    ("/", _FILE_FOLDERS),
    ("0x", r"\b0x[0-9a-f]{5,16}\b"),
    ("-", r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b\d{4}-\d\d-\d\d(?:t|\b)"),
    (":", r"(?<![\d.])\d\d?:\d\d:\d\d(?:[.,]\d{1,9})?(?:z|[+-]\d\d:?\d\d)?"),
    ("<", r"#(?:pid|reference)<[\d.]{1,60}>"),
    ("tmp", r"\btmp(?=[\w.-]{0,12}\d)[\w.-]{6,20}"),
)
_PLACE_IN_FILE = r"(\.[a-z]{1,5})(?::\[?\d{1,6}(?:[:,]\d{1,4})?|\(\d{1,6}(?:,\d{1,4})?\))"
_WORDS = r"\w+(?:[.-]\w+)*|[=!<>]=|[<>]|\[\]|-(?=\d)|(?<= )[-+*/%](?=:)|(?<=')[^\w\s']{1,3}(?=')"
_VOLATILE_NUMBERS = (
    r"\b(?:lines?|column|col|position|offset|char|pid|process|goroutine|thread|seed)[ :=]{1,2}\d+"
    r"|\b\d+(?:\.\d+)? ?(?:[mnµ]?s|secs?|seconds?|minutes?)\b"
    r"|\b(?=[a-f]{0,40}\d)(?!\d{1,9}\b)[0-9a-f]{7,64}\b"
    r"|(?<=:)(?:3[3-9]|[45]\d|6[0-5])\d{3}\b"  # a port that the system picked
)


def _strip_colours(text: str) -> str:
    return re.sub(_ESCAPES, "", text) if "\x1b" in text else text


def output_lines(output: str) -> list[str]:
    """The lines that say anything, without colours or indentation."""
    if len(output) > MAX_OUTPUT:
        output = f"{output[: MAX_OUTPUT // 2]}\n{output[-MAX_OUTPUT // 2 :]}"
    # Hooks that print JSON-escaped text leave "\n" spelled out.
    lines = _strip_colours(output).replace("\\n\\n", "\n").splitlines()
    return [text[:MAX_LINE] for line in lines if (text := line.strip())]


def normalize(line: str) -> str:
    """The words of `line` that stay the same from one occurrence of an error to the next."""
    text = _strip_colours(line[: 2 * MAX_LINE])[:MAX_LINE].lower()
    text = text.replace("\\\\", "/").replace("\\", "/")
    for quote in '‘’“”`"':
        text = text.replace(quote, "'")
    text = text.replace("command not found", "not found")  # sh and bash differ
    numbered = any(map(str.isdigit, text))
    for sign, pattern in _VOLATILE:
        if sign in text and (numbered or sign in ("/", "tmp")):
            text = re.sub(pattern, " ", text)
    if numbered:
        text = re.sub(_PLACE_IN_FILE, r"\1 ", text) if "." in text else text
        text = re.sub(_VOLATILE_NUMBERS, " ", text)
    return " ".join(re.findall(_WORDS, text))


def fingerprint(line: str) -> str:
    number = int.from_bytes(normalize(line).encode("utf-8", "replace"), "big")
    return f"{number % _MODULUS:016x}"
