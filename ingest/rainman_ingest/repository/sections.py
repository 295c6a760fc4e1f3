"""Markdown and reStructuredText, split at their headings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rainman_core.system.patterns import pattern

MARKDOWN = (".md", ".markdown", ".mdx")
SUFFIXES = (*MARKDOWN, ".rst")

_LONGEST_HEADING = 200
_ATX = pattern(r" {0,3}(#{1,6})(?:[ \t]+(.*))?")
_FENCE = pattern(r"[ \t]*(`{3,}(?=[^`]*$)|~{3,})")
_FRONT_MATTER = pattern(r"(---|\+\+\+)[ \t]*\n(?=\w)(.{0,5000}?)\n\1[ \t]*\n", re.DOTALL)
_TITLE_FIELD = pattern(r"^title ?[:=] ?[\"']?([^\"'\n]+)", re.MULTILINE)
_LINK = pattern(r"(!?)\[([^\[\]\n]{0,200})\]\([^()\s]{0,500}(?: \"[^\"\n]{0,200}\")?\)")
_NO_TEXT = pattern(
    r"^(?:\[[^\[\]\n]{1,200}\]: \S+|\.\. _[^:\n]{1,200}:.*|\.\. (?:currentmodule|module)::.*)$",
    re.MULTILINE,
)
_ADORNMENTS = frozenset("=-~^\"'`#*+_:.<>")


@dataclass(frozen=True)
class Section:
    headings: tuple[str, ...]  # from the document's title down; empty above the first heading
    text: str


def sections(path: str, text: str) -> Iterator[Section]:
    """Each heading's own text. A heading with none only appears in the path of those below it."""
    trail: list[tuple[int, str]] = []
    if path.lower().endswith(MARKDOWN):
        if front := _FRONT_MATTER.match(text):
            text = text[front.end() :]
            trail = [(0, title.strip()) for title in _TITLE_FIELD.findall(front[2])[:1]]
        items = _markdown(text.split("\n"))
    else:
        items = _restructured(text.split("\n"))
    lines: list[str] = []
    for level, line in [*items, (1, "")]:
        if not level:
            lines.append(line)
            continue
        body = re.sub(r"\n{3,}", "\n\n", _NO_TEXT.sub("", _unlinked("\n".join(lines)))).strip()
        if any(character.isalnum() for character in body):
            yield Section(tuple(dict.fromkeys(name for _, name in trail if name)), body)
        lines = []
        trail = [entry for entry in trail if entry[0] < level]
        trail.append((level, _unlinked(line).replace("`", "").strip("* \t")))


def passages(text: str, limit: int) -> Iterator[str]:
    """`text` in pieces of at most `limit` characters, cut between paragraphs where possible."""
    start = 0
    while len(text) - start > limit:
        cuts = (text.rfind(gap, start + limit // 3, start + limit) for gap in ("\n\n", "\n", " "))
        end = next((cut for cut in cuts if cut > 0), start + limit)
        yield text[start:end].strip()
        start = end
    yield text[start:].strip()


def _markdown(lines: list[str]) -> Iterator[tuple[int, str]]:
    """(level, heading) for a heading, and (0, line) for any other line."""
    fence, in_comment, underlined = "", False, False
    for number, line in enumerate(lines):
        marker = _FENCE.match(line[:_LONGEST_HEADING])
        if underlined:
            underlined = False
        elif fence:
            closes = line.strip().startswith(fence) and not line.strip().strip(fence[0])
            fence = "" if closes else fence
            yield 0, line
        elif in_comment or line.lstrip().startswith("<!--"):
            in_comment = "-->" not in line
            yield 0, line.partition("-->")[2]
        elif marker:
            fence = marker[1]
            yield 0, line
        elif len(line) <= _LONGEST_HEADING and (heading := _ATX.fullmatch(line)):
            yield len(heading[1]), re.sub(r" #+$", "", (heading[2] or "").strip())
        elif (rule := _underline(lines, number)) in ("=", "-") and line[0] not in "-*>|":
            underlined = True
            yield (1 if rule == "=" else 2), line
        else:
            yield 0, line


def _restructured(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Levels go by the order in which each style of adornment first appears."""
    levels: dict[tuple[str, bool], int] = {}
    number = 0
    while number < len(lines):
        over = _adornment(lines[number])
        overlined = bool(over) and _adornment("".join(lines[number + 2 : number + 3])) == over
        overlined = overlined and bool(lines[number + 1].strip())
        rule = over if overlined else _underline(lines, number)
        if rule:
            level = levels.setdefault((rule, overlined), len(levels) + 1)
            yield level, lines[number + overlined][:_LONGEST_HEADING]
            number += 2 + overlined
        else:
            yield 0, lines[number]
            number += 1


def _underline(lines: list[str], number: int) -> str:
    """The character that underlines this line, if the line can be a heading."""
    line = lines[number]
    if not line[:1].strip() or len(line) > _LONGEST_HEADING or number + 1 == len(lines):
        return ""
    above = lines[number - 1] if number else ""
    starts_block = not above.strip() or _adornment(above) or above.startswith((".. _", "#"))
    return _adornment(lines[number + 1]) if starts_block and not _adornment(line) else ""


def _adornment(line: str) -> str:
    line = line.rstrip()
    is_rule = len(line) >= 3 and line[0] in _ADORNMENTS and not line.strip(line[0])
    return line[0] if is_rule else ""


def _unlinked(text: str) -> str:
    """Links become their words, and images go. A badge is an image inside a link."""
    for _ in range(2):
        text = _LINK.sub(lambda link: "" if link[1] else link[2], text)
    return text
