"""The structure of an agent's reply: blocks under headings."""

from __future__ import annotations

from typing import NamedTuple

from rainman_core.language.sentences import fenced_lines, is_bullet
from rainman_core.system.patterns import pattern

_HEADING = pattern(r"#{1,6}\s+(\S.{0,200})|\*\*([^*]{1,80})\*\*:?$")
_RULER = pattern(r"[-*_=━─]{3,}$")
_LINK = pattern(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,400}\)")
_CODE_OR_BOLD = pattern(r"(`[^`\n]{1,300}`)|\*\*")
_DECORATION = pattern(r"^[^\w`\"'(\[#.]{1,8}")


class Block(NamedTuple):
    """A paragraph, one list item with what is nested in it, a table or a piece of code."""

    heading: str
    text: str

    @property
    def is_prose(self) -> bool:
        return not self.text.lstrip().startswith(("```", "~~~", "|", ">"))


def blocks(reply: str) -> list[Block]:
    found: list[Block] = []
    heading = ""
    lines: list[str] = []

    def close() -> None:
        if lines:
            found.append(Block(heading, "\n".join(lines)))
            lines.clear()

    def keep_bare_heading() -> None:
        if heading and not (found and found[-1].heading == heading):
            found.append(Block(heading, ""))

    in_code = False
    for line, fenced in fenced_lines(reply):
        if fenced != in_code:
            close()
        in_code = fenced
        words = line.strip()
        if fenced:
            lines.append(line)
        elif not words or _RULER.match(words):
            close()
        elif title := _HEADING.match(words):
            close()
            keep_bare_heading()
            heading = _DECORATION.sub("", unmarked(title[1] or title[2])).rstrip(": #")
        else:
            if is_bullet(line) and not line[0].isspace():
                close()
            lines.append(line.rstrip())
    close()
    keep_bare_heading()
    return found


def unmarked(text: str) -> str:
    """The same words without bold marks and link targets."""
    return _CODE_OR_BOLD.sub(lambda found: found[1] or "", _LINK.sub(r"\1", text))
