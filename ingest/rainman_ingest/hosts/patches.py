"""Edits given as patches: OpenAI's `apply_patch` format, and the hunks of a unified diff."""

from __future__ import annotations

_HEADINGS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ")
_MOVE = "*** Move to: "


class Change:
    def __init__(self, path: str, old: str = "", new: str = "", created: bool = False) -> None:
        self.path, self.old, self.new, self.created = path, old, new, created


def changes_in(patch: str) -> list[Change]:
    """A file that moves is two changes: the old name with no text, and then the new one."""
    sections: list[tuple[str, list[str]]] = []
    for line in patch.split("\n"):
        if line.startswith((*_HEADINGS, _MOVE)):
            sections.append((line, []))
        elif sections:
            sections[-1][1].append(line)
    return [
        Change(heading.partition(": ")[2].strip(), *sides(lines), heading.startswith(_HEADINGS[0]))
        for heading, lines in sections
    ]


def sides(lines: list[str]) -> tuple[str, str]:
    """The text before and after, each with the unchanged lines around it."""
    old, new = ([line[1:] for line in lines if line.startswith((sign, " "))] for sign in "-+")
    return "\n".join(old), "\n".join(new)
