"""Markdown and reStructuredText, split at their headings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from rainman_core.system.patterns import pattern

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock

MARKDOWN = (".md", ".markdown", ".mdx")
SUFFIXES = (*MARKDOWN, ".rst")

_LONGEST_HEADING = 200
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
        items = _markdown(re.split(r"\r\n?|\n", text))
    else:
        items = list(_restructured(text.split("\n")))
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


def _markdown(lines: list[str]) -> list[tuple[int, str]]:
    """(level, heading) for a heading, and (0, line) for any other line."""
    items = [(0, line) for line in lines]
    tokens = _markdown_parser().parse("\n".join(lines))
    for index, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        if token.type == "html_block":
            items[start:end] = [(0, line.partition("-->")[2]) for line in lines[start:end]]
        elif token.type == "heading_open" and not token.level:
            title = tokens[index + 1].content
            # A whole paragraph above `---` is a heading to CommonMark, but not to its author.
            if len(title) <= _LONGEST_HEADING and "\n" not in title:
                items[start:end] = [(int(token.tag[1]), title), (0, "")][: end - start]
    return items


@cache
def _markdown_parser() -> MarkdownIt:
    """Blocks only. The only HTML is a comment, or `<context>` would hide the heading below it."""
    from markdown_it import MarkdownIt  # slow to import, and most runs read no document
    from markdown_it.rules_block import html_block

    def comment(state: StateBlock, line: int, end: int, silent: bool) -> bool:
        opens = state.src.startswith("<!--", state.bMarks[line] + state.tShift[line])
        return opens and html_block(state, line, end, silent)

    parser = MarkdownIt("commonmark").disable(["inline", "reference"])
    parser.block.ruler.at("html_block", comment, {"alt": ["paragraph", "blockquote"]})
    return parser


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
    starts_block = not above.strip() or _adornment(above) or above.startswith(".. _")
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
