"""The line with which the agent passes on what the user wants to last.

    Noted: Write tests as tables. ("can't these be table driven") [all projects]

Models vary the markdown, the quotation marks and the label's language, so reading is forgiving.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from rainman_core.language.sentences import fenced_lines, is_bullet
from rainman_core.system.patterns import pattern

LONGEST_NOTE = 400
_LONGEST_LINE = 1_500
_MOST_NOTES = 8

_LABEL = pattern(
    r"(?:(?<![^\W_])(?:noted|notiert|anotado|noté|annotato|genoteerd|отмечено)|已[记記][录錄下]|記録)"
    r"[*_`]{0,3} ?(?:[(\[]([^()\[\]]{1,300})[)\]][*_`]{0,3} ?)?[:：]",
    re.IGNORECASE,
)
_TAG = pattern(
    r"\[ ?(fact|all projects|this session|(?:in|folder:?) [^\[\]]{1,120}"
    r"|(?:replaces|withdraws)\b(?:[^\[\]]|\[[^\[\]]{0,80}\]){0,400}) ?\]",
    re.IGNORECASE,
)
_MARKS = "\"“”„‟«»‹›「」『』'‘’‚＂"
_OPENING = pattern(rf"(?:(?<![A-Za-z0-9])\(|（)[ *_]{{0,3}}(?:\w{{1,10}}: )?[{_MARKS}]")
_BARE_OPENING = pattern(r"[—–-] [\"“„«「]|(?<=[.。]) ?[\"“„«「]")
_DECORATION = " *_`"
_OMISSION = pattern(rf"\.{{3}}|…|[{_MARKS}] ?(?:[,;/+、]|and) ?[{_MARKS}]")


class Note(NamedTuple):
    sentence: str
    quotation: tuple[str, ...]  # its parts, if the agent left words out
    scope: str = ""  # "all projects", "this session", or "" for this project
    folder: str = ""
    ends: str = ""  # the earlier rule, in any words or by its id
    withdraws: bool = False  # no new rule takes that one's place
    is_fact: bool = False  # it tells how things are, and gives no order


def notes_in(reply: str) -> list[Note]:
    if not _LABEL.search(reply):
        return []
    return [note for note in map(_note, _passages(reply)) if note][:_MOST_NOTES]


def without_notes(reply: str) -> str:
    if not _LABEL.search(reply):
        return reply
    lines = (
        line[: label.start()].rstrip(_DECORATION) if label and notes_in(line) else line
        for line in reply.split("\n")
        for label in [_LABEL.search(line)]
    )
    return "\n".join(lines).rstrip()


def _passages(reply: str) -> Iterator[str]:
    """The text after each label, with the label's own tag moved to its end."""
    lines = [
        "" if fenced else line.strip()[-_LONGEST_LINE:] for line, fenced in fenced_lines(reply)
    ]
    is_listing = False
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        before, *parts = _LABEL.split(line)
        if is_listing and line and not parts:
            yield before.partition(" ")[2] if is_bullet(line) else before
            is_listing = is_bullet(line)
        elif line:
            is_listing = bool(parts) and not parts[-1].strip(_DECORATION)
        if parts and (_OPENING.match(following) or _TAG.match(following)):
            parts[-1] += f" {following}"
        for tag, text in zip(parts[::2], parts[1::2], strict=True):
            yield f"{text} [{tag}]" if tag and _TAG.match(f"[{tag}]") else text


def _note(passage: str) -> Note | None:
    tags, text = _TAG.findall(passage), _TAG.sub("", passage)
    openings = list(_OPENING.finditer(text)) or list(_BARE_OPENING.finditer(text))
    if not openings:
        return None
    sentence = text[: openings[-1].start()].strip(" *_—–-")
    sentence = sentence.removeprefix("`").lstrip() if sentence.count("`") % 2 else sentence
    quoted = text[openings[-1].end() :]
    quoted = quoted[: max(map(quoted.rfind, _MARKS))] if set(quoted) & set(_MARKS) else ""
    parts = tuple(part for part in _OMISSION.split(quoted) if any(map(str.isalnum, part)))
    if not (parts and 0 < len(sentence) <= LONGEST_NOTE):
        return None
    note = Note(sentence, parts)
    for tag in tags:
        word, _, rest = tag.replace(":", " ", 1).partition(" ")
        word, rest = word.lower(), rest.strip(_DECORATION + _MARKS)
        if word == "fact":
            note = note._replace(is_fact=True)
        elif word in ("all", "this"):
            note = note._replace(scope=tag.strip().lower())
        elif word in ("in", "folder"):
            note = note._replace(folder=rest.removeprefix("./").rstrip("/"))
        else:
            note = note._replace(ends=rest or sentence, withdraws=word == "withdraws")
    return note
