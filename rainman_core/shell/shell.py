"""Split a Bash or PowerShell command line into simple commands.

Not `shlex`: it knows nothing of heredocs, substitutions or PowerShell, and gives up at a stray
quote. Nothing is expanded here, and broken input yields whatever could be read.
"""

from __future__ import annotations

_MAX_COMMAND = 200_000
_TOKENS_PER_STEP = 25

_SPECIAL = frozenset(" \t\r\n;&|<>()'\"`\\$@")
_ESCAPABLE = frozenset(" \t;&|<>()'\"`\\$*?!#[]{}")
_CLOSERS = {"(": ")", "{": "}"}
_NOWHERE = ("/dev/null", "/dev/stderr", "/dev/stdout", "$null", "nul")


class Step:
    """One simple command, and the operator that follows it ("" at the end)."""

    def __init__(self, start: int, depth: int) -> None:
        self.words: list[str] = []
        self.writes: list[str] = []  # where output is redirected
        self.reads: list[str] = []  # where input is redirected from
        self.substitutions: list[str] = []  # the commands in its `$(...)` and backticks
        self.silenced = False  # some output goes to a file or nowhere
        self.heredoc = ""
        self.then = ""
        self.depth = depth  # how many subshells are open around it
        self.shallowest = depth  # the fewest that were open since the step before it
        self.start = self.end = start


def split(command: str, powershell: bool = False, max_steps: int = 200) -> list[Step]:
    return _Scanner(command[:_MAX_COMMAND], powershell).scan(max_steps)


class _Scanner:
    def __init__(self, text: str, powershell: bool) -> None:
        self.text = text
        self.powershell = powershell
        self.escape = "`" if powershell else "\\"
        self.at = 0
        self.depth = 0
        self.steps: list[Step] = []
        self.step = Step(0, 0)
        self.awaited: list[tuple[str, Step]] = []  # heredocs whose bodies start on the next line

    def scan(self, max_steps: int) -> list[Step]:
        text = self.text
        for _ in range(max_steps * _TOKENS_PER_STEP):
            if self.at >= len(text) or len(self.steps) == max_steps:
                break
            char = text[self.at]
            if char in " \t\r":
                self.at += 1
            elif text.startswith((self.escape + "\n", self.escape + "\r\n"), self.at):
                self.at = self._find("\n", self.at) + 1
            elif char == "#":
                self.at = self._find("\n", self.at)
            elif char in "<>" or text.startswith(("&>", "1>", "2>", "*>"), self.at):
                self._redirect()
            elif char in ";&|\n()":
                self._operator(char)
            else:
                if not self.step.words:
                    self.step.start = self.at
                self.step.words.append(self._word())
                self.step.end = self.at
        self._finish("")
        if self.steps and self.steps[-1].then == ";":
            self.steps[-1].then = ""
        return self.steps

    def _find(self, needle: str, start: int) -> int:
        found = self.text.find(needle, start)
        return len(self.text) if found < 0 else found

    def _finish(self, operator: str) -> None:
        before = self.step
        if not self.step.words and (self.step.reads or self.step.writes):
            self.step.words = [":"]  # a redirection on its own, or after a closing parenthesis
        if self.step.words:
            self.step.then = operator
            self.steps.append(self.step)
        elif self.steps and operator and self.steps[-1].then == "":
            self.steps[-1].then = operator  # it follows a closing parenthesis
        self.step = Step(self.at, self.depth)
        self.step.shallowest = min(self.depth, before.depth if before.words else before.shallowest)

    def _operator(self, char: str) -> None:
        pair = self.text[self.at : self.at + 2]
        if pair in ("&&", "||", "|&"):
            self.at += 2
            self._finish("|" if pair == "|&" else pair)
            return
        if char == "(" and self.text[self.at - 1 : self.at] == "=" and not self.powershell:
            self.at = self._find(")", self.at) + 1  # an array's items are no command
            return
        self.at += 1
        if char == ")" and not self.depth and self.steps and self.steps[-1].then == ";":
            self.step.words = []  # nor is a pattern of `case`
        if char in "()":
            self.depth = max(0, self.depth + (1 if char == "(" else -1))
            self._finish("")
        elif char == "\n":
            self._finish(";")
            self._skip_heredocs()
        elif char != "&" or self.step.words:  # a leading & is PowerShell's call operator
            self._finish(char)

    def _redirect(self) -> None:
        start = self.at
        self.at += 1
        while self.at < min(len(self.text), start + 4) and self.text[self.at] in "<>&":
            self.at += 1
        operator = self.text[start : self.at]
        self.at += operator == "<<" and self.text.startswith("-", self.at)
        while self.text.startswith(" ", self.at):
            self.at += 1
        target = self._word()
        if operator == "<<":
            self.awaited.append((target, self.step))
        elif operator == "<" and target:
            self.step.reads.append(target)
        elif operator.endswith(">"):
            self.step.silenced = True
            if target and target.lower() not in _NOWHERE:
                self.step.writes.append(target)

    def _skip_heredocs(self) -> None:
        for delimiter, step in self.awaited:
            start = end = self.at
            while self.at < len(self.text):
                line_end = self._find("\n", self.at)
                line, self.at = self.text[self.at : line_end], line_end + 1
                if line.strip() == delimiter:
                    break
                end = line_end
            step.heredoc = self.text[start:end]
        self.awaited = []

    def _word(self) -> str:
        text, parts = self.text, []
        while self.at < len(text):
            start = self.at
            while self.at < len(text) and text[self.at] not in _SPECIAL:
                self.at += 1
            parts.append(text[start : self.at])
            if self.at == len(text) or text[self.at] in " \t\r\n;&|<>()":
                break
            parts.append(self._special(text[self.at]))
        return "".join(parts)

    def _special(self, char: str) -> str:
        start, following = self.at, self.text[self.at + 1 : self.at + 2]
        if char == self.escape and following in _ESCAPABLE:
            self.at += 2
            return following
        if char == '"':
            return self._double_quoted()
        if char == "'":
            return self._until(char, start + 1)
        if char == "`" and not self.powershell:
            self.step.substitutions.append(self._until(char, start + 1))
            return self.step.substitutions[-1]
        if char == "@" and self.powershell and following in ("'", '"'):
            return self._until(f"\n{following}@", start + 2)
        if char in "$@" and following in _CLOSERS:
            self._skip_group()
            return self.text[start : self.at]
        self.at += 1
        return char

    def _until(self, closer: str, start: int) -> str:
        end = self._find(closer, start)
        self.at = min(len(self.text), end + len(closer))
        return self.text[start:end]

    def _double_quoted(self) -> str:
        text, start = self.text, self.at + 1
        self.at = start
        while self.at < len(text) and text[self.at] != '"':
            if text.startswith("$(", self.at):
                self._skip_group()
            else:
                self.at += 2 if text[self.at] == self.escape else 1
        inside = text[start : self.at]
        self.at = min(len(text), self.at + 1)
        return inside.replace(self.escape + '"', '"')

    def _skip_group(self) -> None:
        """Pass over `$(...)` or `${...}`, and any heredoc in it, such as a commit message."""
        text, opener, depth = self.text, self.text[self.at + 1], 1
        self.at = start = self.at + 2
        while self.at < len(text) and depth:
            if text.startswith("<<", self.at):
                end = self._find("\n", self.at)
                delimiter = text[self.at + 2 : end].strip("-'\" \r")
                self.at = self._find("\n" + delimiter, end) if delimiter.isidentifier() else end
                continue
            depth += (text[self.at] == opener) - (text[self.at] == _CLOSERS[opener])
            self.at += 1
        if opener == "(" and not text.startswith("(", start):  # `$((...))` is arithmetic
            self.step.substitutions.append(text[start : self.at - (not depth)])
