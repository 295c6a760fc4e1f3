"""Cut a long reply into passages that each hold one matter."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from rainman_core.language.markdown import Block, blocks
from rainman_core.language.sentences import is_bullet
from rainman_ingest.repository import sections

LONGEST = 1_500
_SHORT = 500
_MOST = 10


class Passage(NamedTuple):
    headings: list[str]
    text: str


def passages(reply: str) -> list[Passage]:
    """The whole reply, cut between sections, then between paragraphs. Short sections share one."""
    return join(blocks(reply))


def join(parts: list[Block]) -> list[Passage]:
    found: list[Passage] = []
    for heading, section in groupby(parts, key=lambda block: block.heading):
        pieces = (piece for block in section for piece in sections.passages(block.text, LONGEST))
        for body in list(_packed(pieces)) or [""]:
            passage = Passage([heading], f"## {heading}\n{body}") if heading else Passage([], body)
            if found and _belong_together(found[-1].text, passage.text):
                headings, text = found.pop()
                passage = Passage(headings + passage.headings, f"{text}\n\n{passage.text}")
            found.append(passage)
    return found


def ends(parts: list[Passage]) -> list[Passage]:
    """Of a very long text, the point comes first or last."""
    half = _MOST // 2
    return parts if len(parts) <= 2 * half else parts[:half] + parts[-half:]


def _belong_together(first: str, second: str) -> bool:
    shorter = min(len(first), len(second))
    return len(first) + len(second) <= LONGEST + (_SHORT if shorter < _SHORT // 2 else 0)


def _packed(pieces: Iterator[str]) -> Iterator[str]:
    text = ""
    for piece in pieces:
        if text and len(text) + len(piece) > LONGEST:
            yield text
            text = ""
        gap = "\n" if is_bullet(piece) else "\n\n"
        text = f"{text}{gap}{piece}" if text else piece
    if text:
        yield text
