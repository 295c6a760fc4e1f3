"""Find the lines of a tool's output, or of a prompt, that say what went wrong."""

from __future__ import annotations

import re

from rainman_core.shell import shapes
from rainman_core.shell.fingerprint import MAX_OUTPUT, fingerprint, normalize, output_lines

MAX_ERRORS = 5
_LINES_OF_A_QUESTION = 8
_LONGEST_REPORT = 3_000
_MOST_WINDOWS = 32
_MAX_CANDIDATES = 40
_DETAIL_LINES = 6
_START_OF_LINE = 100
_LAST_LINES, _FIRST_LINES = 40, 5

# These say nothing without the test that they came from.
_ASSERTIONS = ("assert", "expect", "not equal", "should", "did not raise", "match (=)")
# These are one and the same error whichever file meets them first.
_ANY_FILE = ("find module", "no required module", "stub", "no such file", "not be resolved")
# Where a message goes on to name the importer or the project file.
_ASIDES = (" imported from ", " [/", " [C:", " [D:")
_PASTE_SIGNS = (": ", "rror", "ERR", "FAIL", "●", "rejected]", "** (", "-->", "not recognized")


class ErrorLine:
    """One error. `text` is what to quote; `message` is the same without its place."""

    def __init__(self, message: str, rank: int, file: str = "", test: str = "") -> None:
        self.message = _tidy(message)
        self.rank = rank
        self.file = file.replace("\\", "/")
        self.test = _test_name(test)

    @property
    def cut_short(self) -> bool:
        """pytest trims its summary lines to the width of the terminal."""
        return self.message.endswith("...")

    @property
    def is_assertion(self) -> bool:
        opening = self.message.lower().removeprefix("error: ")
        return opening.startswith(_ASSERTIONS) or "assert" in opening.partition(" ")[0]

    @property
    def is_generic(self) -> bool:
        """It says that something failed, and at most what that was called: "Task lint failed"."""
        if self.test or self.file or self.rank == shapes.VERDICT:
            return False
        words = set(
            re.findall(r"[^\W\d][\w./:-]*", re.sub(shapes.ASIDE, " ", self.message.lower()))
        )
        words = {word.rstrip(".:") for word in words}
        return bool(words & shapes.FAILING_WORDS) and len(words - shapes.GENERIC_WORDS) <= 1

    @property
    def subject(self) -> str:
        """The test or file that tells this error from others with the same words."""
        vague = self.is_assertion or self.cut_short or " " not in self.message
        if self.test and (vague or self.file):
            return self.test
        if any(sign in self.message.lower() for sign in _ANY_FILE):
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
    lines = [line for line in output_lines(output) if not _is_start_up_warning(line)]
    found = [error for error in _Reader(lines).read() if not error.is_generic]
    if not found and at_least <= shapes.LIKELY:
        found = _guess(lines)
    best = max([at_least, *(error.rank for error in found)])
    found = [error for error in found if error.rank == best]
    # Tests that pass may log errors too.
    in_tests = [error for error in found if error.test]
    # Below a line that only calls itself an error, more such lines are its sequel or stock advice.
    found = in_tests or (found if best == shapes.DIAGNOSIS else found[:1])
    distinct: dict[str, ErrorLine] = {}
    for error in found:
        if len(distinct) < MAX_ERRORS:
            distinct.setdefault(normalize(error.text), error)
    return list(distinct.values())


def pasted_errors(prompt: str) -> list[ErrorLine]:
    """Errors that a person pasted, on lines of their own or inside a sentence.

    In a sentence, nothing may mark where the error ends, so its message can run on.
    """
    if not any(sign in prompt for sign in _PASTE_SIGNS):
        return []
    lines = [line.lstrip("> ").strip("`") for line in output_lines(prompt)]
    if found := find_errors("\n".join(lines), shapes.STATED):
        return found
    inline = rf"(?<![\w.])(?:{shapes.EXCEPTION}|error|fatal|panic)(?: ?\[?[A-Z]+\d+\]?)?: .+"
    quoted = [part for line in lines for part in line.split("`")[1::2]]
    told = [match[0] for line in lines if ": " in line and (match := re.search(inline, line))]
    return find_errors("\n".join(quoted), shapes.STATED) or find_errors(
        "\n".join(told), shapes.STATED
    )


def search_text(text: str) -> str:
    """What to search for: a question or a bug report as it is, and of a log only the errors."""
    is_log = text.count("\n") > _LINES_OF_A_QUESTION and not _is_report(text)
    errors = _errors_in_log(text) if is_log else []
    return "\n".join(error.text for error in errors) or text


def _is_report(text: str) -> bool:
    """It is short and opens with words. A log that does so is still searched with its errors."""
    title = text.lstrip().partition("\n")[0].split()
    is_prose = 2 * sum(map(str.isalpha, title)) >= max(len(title), 3) and title[0][0].isalnum()
    return is_prose and len(text) <= _LONGEST_REPORT


def errors_in_query(query: str) -> list[ErrorLine]:
    """The errors in a query, which may be a command's whole output."""
    return pasted_errors(query) or (_errors_in_log(query) if "\n" in query else [])


def _errors_in_log(log: str) -> list[ErrorLine]:
    """Of a long output only the two ends are read, so if they hold none, work back through it."""
    found = find_errors(log)
    ends = range(len(log), 0, -MAX_OUTPUT * 3 // 4) if len(log) > MAX_OUTPUT else range(0)
    for end in ends[:_MOST_WINDOWS]:
        found = found or find_errors(log[max(end - MAX_OUTPUT, 0) : end])
    return found


def failing_target(output: str) -> str:
    """The first test, test file or package that a runner lists as failed."""
    for line in output_lines(output):
        words = line.split()
        if words[0] in ("FAILED", "FAIL", "ERROR") and words[1:] and "." in words[1]:
            return words[1].replace("\\", "/").removeprefix("./")
    return ""


def _tidy(message: str) -> str:
    message = " ".join(message.split()).replace("AssertionError: assert ", "assert ")
    if "find module" in message:
        message = message.partition(" from '")[0]
    for aside in _ASIDES:
        head, found, _ = message.rpartition(aside)
        if found and (aside[1] != "[" or "proj" in message[len(head) :]):
            message = head
    return message


def _test_name(test: str) -> str:
    """Without its module and class, which a report and its summary spell differently."""
    name, bracket, case = test.strip().partition("[")
    if " " not in name:
        name = name.rpartition("::")[2].rpartition(".")[2]
    return name + bracket + case


def _match(line: str, signs: tuple[str, ...], pattern: str) -> dict[str, str] | None:
    for sign in signs:
        if sign in line or (sign[0] == "^" and line.startswith(sign[1:])):
            match = re.match(pattern, line)
            return match.groupdict("") if match else None
    return None


def _guess(lines: list[str]) -> list[ErrorLine]:
    """For a tool of no known shape: a line that points at a place, or sounds like trouble."""
    pairs = list(zip(lines, [*lines[1:], ""], strict=False))
    for line, following in pairs:
        if parts := _match(line, (":",), shapes.LOCATED):
            message = parts["message"] if " " in line else f"{parts['message']} {following}"
            return [ErrorLine(message, shapes.LIKELY, parts["file"])]
    # A long run stops soon after its fault, and its start is full of steps that went well.
    for line, following in pairs[-_LAST_LINES:] + pairs[:_FIRST_LINES]:
        if re.search(shapes.TROUBLE, line) and not re.match(shapes.BOILERPLATE, line):
            message = f"{line} {following}" if line.endswith(":") else line
            if not (error := ErrorLine(message.lstrip("⚠️┃│✗❌ "), shapes.LIKELY)).is_generic:
                return [error]
    return []


class _Reader:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.found: list[ErrorLine] = []
        self.test = ""  # the test whose report is being read
        self.in_traceback = False
        self.file = ""  # eslint names a file once, above its errors

    def read(self) -> list[ErrorLine]:
        for index, line in enumerate(self.lines):
            self._follow(line)
            error = self._raised_at(index) or self._error_at(index)
            if error and error.rank == shapes.LIKELY and line[0] in "✗❌":
                error = error if index >= len(self.lines) - _LAST_LINES else None  # or a heading
            # The first error in a test's report is its failure. The rest is detail and logs.
            if error and not any(
                error.test and (error.test, error.rank) == (seen.test, seen.rank)
                for seen in self.found
            ):
                self.found.append(error)
                if len(self.found) == _MAX_CANDIDATES:
                    break
        return self.found

    def _follow(self, line: str) -> None:
        for signs, pattern in shapes.TEST_HEADINGS:
            if parts := _match(line, signs, pattern):
                self.test = parts["test"]
        if line.startswith(("During handling of the above", "The above exception was")):
            del self.found[-1:]
        elif line.startswith(("--- PASS: ", "--- SKIP: ")):
            name = _test_name(line.split()[2])
            self.found = [error for error in self.found if error.test != name]
        elif line.startswith("(fail) "):
            self._close_report(line.removeprefix("(fail) "))
        elif line == "0 fail":  # what bun printed until now was only logged
            self.found = []
        elif line.startswith(("FAIL\t", "ok ", "# ")):
            self.test = ""
        elif line[0] == "/" or line[1:3] == ":\\":
            self.file = line

    def _close_report(self, timed: str) -> None:
        """bun names a test below its failure."""
        test = timed.rpartition(" [")[0] or timed
        if self.found and not self.found[-1].test:
            self.found[-1].test, self.found[-1].rank = test, shapes.DIAGNOSIS
        elif all(error.test != test for error in self.found):
            self.found.append(ErrorLine(f"(fail) {test}", shapes.VERDICT, test=test))

    def _raised_at(self, index: int) -> ErrorLine | None:
        line = self.lines[index]
        if line.startswith("Traceback (most recent"):
            self.in_traceback = True
        elif self.in_traceback and (line == "AssertionError" or re.match(shapes.RAISED, line)):
            self.in_traceback = False
            if line == "AssertionError":  # only its source line tells it from any other
                source = [
                    text for text in self.lines[max(0, index - 2) : index] if text.strip("^~")
                ]
                line += f": {source[-1]}" if source else ""
            message = _with_details(line, self.lines[index + 1 : index + 2])
            return ErrorLine(message, shapes.DIAGNOSIS, test=self.test)
        return None

    def _error_at(self, index: int) -> ErrorLine | None:
        line, following = self.lines[index], self.lines[index + 1 : index + 1 + _DETAIL_LINES]
        if line.startswith("E  "):
            if not self._is_telling_report_line(index):
                return None
            following = [text[1:] for text in following if text.startswith("E  ")]
        place = _match(following[0], ("--> ",), shapes.ARROW) if following else None
        if place and (stated := re.match(shapes.ABOVE_ARROW, line)):
            message = _with_details(stated["message"], following)
            return ErrorLine(message, shapes.DIAGNOSIS, place["file"])
        for signs, rank, pattern in shapes.SHAPES:
            parts = _match(line, signs, pattern)
            if parts is None:
                continue
            message = parts.get("message") or (following.pop(0) if following else "")
            unsure = shapes.VERDICT < rank < shapes.DIAGNOSIS or "message" not in parts
            unsure |= message.startswith("Error: ")
            if not message or message[0] == "●" or (unsure and _is_boilerplate(message)):
                return None
            if message.endswith("skipping"):  # Go prints a skip as it does a failure
                return None
            self.test = parts.get("test") or self.test
            file = self.file if "listed" in parts else parts.get("file", "")
            return ErrorLine(_with_details(message, following), rank, file, self.test)
        return None

    def _is_telling_report_line(self, index: int) -> bool:
        """The first of pytest's `E` lines, unless it quotes source, as for a syntax error."""
        start = index
        while start and index - start < _DETAIL_LINES and self.lines[start - 1][:2] in ("E", "E "):
            start -= 1
        if self.lines[start][1:].lstrip().startswith('File "'):
            return "Error: " in self.lines[index]
        return start == index


def _is_start_up_warning(line: str) -> bool:
    """A broken profile complains before every command, whether that then fails or not."""
    return any(sign in line[:_START_OF_LINE] for sign in shapes.START_UP_SIGNS)


def _is_boilerplate(message: str) -> bool:
    return re.match(shapes.BOILERPLATE, message) is not None


def _with_details(message: str, following: list[str]) -> str:
    for sign, labels in shapes.DETAILS:
        if sign in message:
            details = [
                next((line[line.find(label) :] for line in following if label in line), "")
                for label in labels
            ]
            return " ".join([message, *(detail.lstrip("^ ") for detail in details)])
    return f"{message} {following[0]}" if message.endswith(":") and following else message
