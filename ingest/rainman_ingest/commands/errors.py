"""Find the lines of a tool's output, or of a prompt, that say what went wrong."""

from __future__ import annotations

import re

from rainman_ingest.commands import shapes
from rainman_ingest.commands.fingerprint import MAX_LINE, fingerprint, normalize, strip_colours

MAX_OUTPUT = 60_000  # of longer output, the two ends are read
MAX_ERRORS = 5
_MAX_CANDIDATES = 60

# These say nothing without the test or file that they came from.
_NEEDS_SUBJECT = ("assert", "expect", "error: expect", "failed: did not", "match (=)")
# These are one and the same error whichever file meets them first.
_ANY_FILE = ("find module", "no required module", "stub", "no such file", "not be resolved")


class ErrorLine:
    """One error. `text` is what to quote; `message` is the same without its place."""

    def __init__(self, message: str, rank: int, file: str = "", test: str = "") -> None:
        self.message = " ".join(message.split())
        self.rank = rank
        self.file = file.replace("\\", "/")
        self.test = test

    @property
    def subject(self) -> str:
        """The test or file that tells this error from others with the same words."""
        message = self.message.lower()
        kind = message.partition(":")[0].rpartition(".")[2]
        bare = " " not in message
        if self.test and (
            bare or self.file or message.startswith(_NEEDS_SUBJECT) or "assert" in kind
        ):
            return self.test
        if any(sign in message for sign in _ANY_FILE):
            return ""
        return self.file.rpartition("/")[2]

    @property
    def text(self) -> str:
        return f"{self.subject}: {self.message}" if self.subject else self.message

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.text)

    @property
    def key(self) -> str:
        return f"error:{self.fingerprint}"

    def __repr__(self) -> str:
        return f"ErrorLine({self.text!r})"


def find_errors(output: str, at_least: int = shapes.VERDICT) -> list[ErrorLine]:
    """The distinct errors in the output of a run that failed, the most telling first."""
    found = _Reader(output_lines(output), at_least).read()
    best = max((error.rank for error in found), default=0)
    distinct: dict[str, ErrorLine] = {}
    for error in found:
        if error.rank == best >= at_least and len(distinct) < MAX_ERRORS:
            distinct.setdefault(normalize(error.text), error)
    return list(distinct.values())


def pasted_errors(prompt: str) -> list[ErrorLine]:
    """Errors that a person pasted, on lines of their own or in the middle of a sentence."""
    lines = [line.lstrip("> ").strip("`") for line in output_lines(prompt)]
    found = find_errors("\n".join(lines), shapes.STATED)
    if found:
        return found
    for line in lines:
        if "Error" in line or "Exception" in line or "error" in line or "fatal: " in line:
            lines = re.findall(r"`([^`]{12,})`", line) + re.findall(r'"([^"]{12,})"', line)
            lines += re.findall(r"\b(?:[\w.]{1,80}(?:Error|Exception)|Error|fatal): .+", line)
            if found := find_errors("\n".join(lines[:1] or [""]), shapes.STATED):
                return found
    return []


def output_lines(output: str) -> list[str]:
    if len(output) > MAX_OUTPUT:
        output = f"{output[: MAX_OUTPUT // 2]}\n{output[-MAX_OUTPUT // 2 :]}"
    return [line.strip()[:MAX_LINE] for line in strip_colours(output).splitlines()]


def _match(line: str, signs: tuple[str, ...], pattern: str) -> dict[str, str] | None:
    for sign in signs:
        if sign in line:
            match = re.match(pattern, line)
            return match.groupdict("") if match else None
    return None


class _Reader:
    def __init__(self, lines: list[str], at_least: int) -> None:
        self.lines = [line for line in lines if line]
        self.at_least = at_least
        self.test = ""

    def read(self) -> list[ErrorLine]:
        found = []
        for index, line in enumerate(self.lines):
            if error := self._read_line(index, line):
                found.append(error)
                if len(found) == _MAX_CANDIDATES:
                    break
        return found or self._guess()

    def _read_line(self, index: int, line: str) -> ErrorLine | None:
        for signs, pattern in shapes.TEST_HEADINGS:
            if parts := _match(line, signs, pattern):
                self.test = parts["test"]
        if line.startswith("E ") and index and self.lines[index - 1].startswith("E "):
            return None
        for signs, rank, pattern in shapes.SHAPES:
            if parts := _match(line, signs, pattern):
                if rank < shapes.DIAGNOSIS and re.match(shapes.BOILERPLATE, parts["message"]):
                    return None
                test = parts.get("test", "").rpartition("::")[2] or self.test
                return ErrorLine(parts["message"], rank, parts.get("file", ""), test)
        return None

    def _guess(self) -> list[ErrorLine]:
        if self.at_least > shapes.LIKELY:
            return []
        for line in self.lines:
            lower = line.lower()
            if any(word in lower for word in shapes.TROUBLE) and not re.match(
                shapes.BOILERPLATE, line
            ):
                return [ErrorLine(line, shapes.LIKELY)]
        return []
