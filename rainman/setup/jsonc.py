"""Editing JSON with comments in place, so that every byte but ours stays as its owner left it."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

Keys = Sequence[str | int]

_STRING = r'"(?:[^"\\\n]|\\.)*"?'
_COMMENT = r"//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z)"
_STRING_OR_COMMENT = re.compile(f"{_STRING}|{_COMMENT}")
_STRING_OR_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*,|,(?=\s*[\]}}])")
_TOKEN = re.compile(rf'{_STRING}|[\[\]{{}}]|[^\s\[\]{{}},:"]+')


@dataclass
class _Node:
    start: int  # of the key, in an object
    value_start: int
    end: int
    children: list[tuple[str | int, "_Node"]] = field(default_factory=list)


class JsonDocument:
    """Raises ValueError for text that is not a JSON object. `strict` allows no comments."""

    def __init__(self, text: str, *, strict: bool = False) -> None:
        if strict and text.strip():
            json.loads(text)
        self._load(text if _blank(_STRING_OR_COMMENT, text).strip() else text + "{}\n")

    def _load(self, text: str) -> None:
        self.text = text
        self._uncommented = _blank(_STRING_OR_COMMENT, text)
        self._plain = _blank(_STRING_OR_TRAILING_COMMA, self._uncommented)
        self.data: dict[str, Any] = json.loads(self._plain)
        if not isinstance(self.data, dict):
            raise ValueError("it does not hold a JSON object")

    def set(self, keys: Keys, value: object) -> None:
        """Replace or add a value in a container that exists. A list's length appends to it."""
        parent = self._find(keys[:-1])
        if old := dict(parent.children).get(keys[-1]):
            text = self._format(value, self._indent_at(old.start))
            self._splice((old.value_start, old.end, text))
            return
        label = f"{json.dumps(keys[-1])}: " if isinstance(keys[-1], str) else ""
        # After any comment that follows the last member, which belongs to that member.
        at = len(self.text[: parent.end - 1].rstrip())
        if not parent.children:
            outer = self._indent_at(parent.start)
            indent = outer + self._step()
            closing = "" if "\n" in self.text[at : parent.end] else self._newline() + outer
            member = self._newline() + indent + label + self._format(value, indent)
            self._splice((at, at, member + closing))
            return
        last = parent.children[-1][1]
        indent = self._indent_at(last.start)
        if "\n" in self.text[parent.value_start : parent.end]:
            member = self._newline() + indent + label + self._format(value, indent)
        else:
            member = f" {label}{json.dumps(value, ensure_ascii=False)}"
        if self._comma_after(last, parent) >= 0:
            self._splice((at, at, f"{member},"))
        else:
            self._splice((last.end, last.end, ","), (at, at, member))

    def delete(self, keys: Keys) -> None:
        parent = self._find(keys[:-1])
        node = dict(parent.children)[keys[-1]]
        start, end = len(self.text[: node.start].rstrip()), node.end
        comma = self._comma_after(node, parent)
        if self.text[start - 1] != self._uncommented[start - 1] and "\n" in self.text[start:end]:
            # What follows must not join the line of a comment that precedes.
            rest = self.text[max(end, comma + 1) :].lstrip(" \t")
            start = start if rest.startswith(("\r", "\n")) else node.start
        cuts = [(start, end, "")]
        if comma < 0 and len(parent.children) > 1:
            comma = self._comma_after(parent.children[-2][1], parent)
        self._splice(*cuts, *([(comma, comma + 1, "")] if comma >= 0 else []))

    def has_comments(self, keys: Keys) -> bool:
        node = self._find(keys)
        span = slice(node.start, node.end) if keys else slice(None)
        return self.text[span] != self._uncommented[span]

    def _find(self, keys: Keys) -> _Node:
        tokens = _TOKEN.finditer(self._plain)
        node = _parse(next(tokens), tokens)
        for key in keys:
            node = dict(node.children)[key]
        return node

    def _comma_after(self, node: _Node, parent: _Node) -> int:
        gap = self._uncommented[node.end : parent.end]
        return node.end + gap.index(",") if gap.lstrip().startswith(",") else -1

    def _splice(self, *edits: tuple[int, int, str]) -> None:
        text = self.text
        for start, end, replacement in sorted(edits, key=lambda edit: edit[0])[::-1]:
            text = text[:start] + replacement + text[end:]
        self._load(text)

    def _format(self, value: object, indent: str) -> str:
        text = json.dumps(value, indent=self._step(), ensure_ascii=False)
        return text.replace("\n", self._newline() + indent)

    def _indent_at(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _step(self) -> str:
        members = self._find(()).children
        return (self._indent_at(members[0][1].start) if members else "") or "  "

    def _newline(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"


def _blank(pattern: re.Pattern[str], text: str) -> str:
    """Turn what `pattern` finds outside strings into spaces, keeping every position."""

    def blank(match: re.Match[str]) -> str:
        found = match[0]
        is_open_comment = found.startswith("/*") and not found[2:].endswith("*/")
        is_kept = found[0] in '"[{' or is_open_comment
        return found if is_kept else re.sub(r"[^\r\n]", " ", found)

    return pattern.sub(blank, text)


def _parse(first: re.Match[str], tokens: Iterator[re.Match[str]]) -> _Node:
    """Where each value lies, in text that is known to be valid."""
    node = _Node(first.start(), first.start(), first.end())
    if first[0] in ("{", "["):
        while (token := next(tokens))[0] not in ("}", "]"):
            if first[0] == "{":
                child = _parse(next(tokens), tokens)
                child.start = token.start()
                node.children.append((json.loads(token[0]), child))
            else:
                node.children.append((len(node.children), _parse(token, tokens)))
        node.end = token.end()
    return node
